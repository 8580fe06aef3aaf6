#include "datastore/policy_names.hpp"

#include "calico/values/version.hpp"

namespace tortie {
namespace {

constexpr std::string_view default_tier_prefix = "default.";

}  // namespace

void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded) {
  if (!kind.storage.is_tiered) {
    return;
  }
  const std::string name = text_at(resource, {"metadata", "name"});
  const std::string& tier = text_at(resource, {"spec", "tier"});
  if (!recorded.empty()) {
    resource["metadata"]["name"] = recorded;
  } else if ((tier.empty() || tier == "default") && name.starts_with(default_tier_prefix)) {
    resource["metadata"]["name"] = name.substr(default_tier_prefix.size());
  }
}

void add_tier_label(const Kind& kind, Json& resource) {
  if (kind.storage.is_tiered) {
    resource["metadata"]["labels"].emplace("projectcalico.org/tier", "default");
  }
}

std::optional<Ref> behind_default_tier(const Ref& ref) {
  if (!ref.kind->storage.is_tiered || contains(ref.name, ".")) {
    return std::nullopt;
  }
  return Ref{ref.kind, std::string(default_tier_prefix) + ref.name, ref.in_namespace};
}

StoredName name_to_create(Datastore& store, const Ref& ref) {
  if (!ref.kind->storage.is_tiered) {
    return {ref.name};
  }
  const auto information = store.get({&kinds::cluster_information, "default"});
  const auto version =
      information ? parse_version(text_at(information->resource, {"spec", "calicoVersion"})) : std::nullopt;
  if (!version) {
    throw Error(ErrorKind::version,
                "the name that a policy is stored by depends on Calico's release, and the cluster records none. Let "
                "calico-node start first.");
  }
  if (*version >= Version{3, 32, 0}) {
    return {ref.name};
  }
  return {behind_default_tier(ref).value_or(ref).name, *version >= Version{3, 29, 4} ? ref.name : ""};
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
