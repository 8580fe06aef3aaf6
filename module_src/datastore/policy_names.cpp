#include "datastore/policy_names.hpp"

#include "calico/kinds/tier.hpp"

namespace tortie {
namespace {

constexpr std::string_view default_tier_prefix = "default.";

}  // namespace

void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded) {
  if (!kind.storage.is_tiered) {
    return;
  }
  const std::string name = text_at(resource, {"metadata", "name"});
  if (!recorded.empty()) {
    resource["metadata"]["name"] = recorded;
  } else if (tier_of(resource) == default_tier && name.starts_with(default_tier_prefix)) {
    resource["metadata"]["name"] = name.substr(default_tier_prefix.size());
  }
}

void add_tier_label(const Kind& kind, Json& resource) {
  if (kind.storage.is_tiered) {
    resource["metadata"]["labels"].emplace(tier_label, default_tier);
  }
}

std::optional<Ref> behind_default_tier(const Ref& ref) {
  if (!ref.kind->storage.is_tiered || contains(ref.name, ".")) {
    return std::nullopt;
  }
  return Ref{ref.kind, std::string(default_tier_prefix) + ref.name, ref.in_namespace};
}

Ref shown_ref(const Kind& kind, const Json& resource) {
  return {&kind, text_at(resource, {"metadata", "name"}),
          kind.namespaced ? text_at(resource, {"metadata", "namespace"}) : ""};
}

Ref stored_ref(const Kind& kind, const Stored& stored) {
  Ref ref = shown_ref(kind, stored.resource);
  if (kind.storage.etcd_prefix.empty()) {
    ref.name = stored.key.substr(stored.key.rfind('/') + 1);
  }
  return ref;
}

std::optional<Ref> other_spelling(const Ref& ref) {
  if (!ref.name.starts_with(default_tier_prefix)) {
    return behind_default_tier(ref);
  }
  const Ref bare{ref.kind, ref.name.substr(default_tier_prefix.size()), ref.in_namespace};
  return behind_default_tier(bare) ? std::optional(bare) : std::nullopt;
}

bool spellings_are_one(Datastore& store) { return store.version() < Version{3, 32, 0} && !store.is_native(); }

bool answers_to(Datastore& store, const Stored& stored, const Ref& ref) {
  return text_at(stored.resource, {"metadata", "name"}) == ref.name || spellings_are_one(store);
}

StoredName name_to_create(Datastore& store, const Ref& ref, const Json& resource) {
  if (!ref.kind->storage.is_tiered) {
    return {ref.name};
  }
  const bool is_prefixed = tier_of(resource) == default_tier && spellings_are_one(store);
  const std::optional<Version> version = store.version();
  return {is_prefixed ? behind_default_tier(ref).value_or(ref).name : ref.name,
          !version || *version >= Version{3, 29, 4} ? ref.name : ""};
}

std::string name_to_record(const Kind& kind, const std::string& stored_name, const Json& resource) {
  const std::string& name = text_at(resource, {"metadata", "name"});
  return kind.storage.is_tiered && name != stored_name && tier_of(resource) != default_tier ? name : "";
}

std::optional<Stored> find_stored(Datastore& store, const Ref& ref) {
  auto stored = store.get(ref);
  if (stored || !ref.kind->storage.is_tiered || !ref.name.starts_with(default_tier_prefix)) {
    return stored;
  }
  const Ref bare{ref.kind, ref.name.substr(default_tier_prefix.size()), ref.in_namespace};
  return is_valid_name(bare.name) ? store.get(bare) : std::nullopt;
}

}  // namespace tortie
