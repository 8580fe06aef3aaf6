#include "datastore/policy_names.hpp"

namespace tortie {
namespace {

constexpr std::string_view default_tier_prefix = "default.";

}  // namespace

bool is_tiered(const Kind& kind) { return kind.name.ends_with("NetworkPolicy") && !contains(kind.name, "Kubernetes"); }

void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded) {
  if (!is_tiered(kind)) {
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
  if (is_tiered(kind)) {
    resource["metadata"]["labels"].emplace("projectcalico.org/tier", "default");
  }
}

std::optional<Stored> find_stored(Datastore& store, const Ref& ref) {
  auto stored = store.get(ref);
  if (stored || !is_tiered(*ref.kind)) {
    return stored;
  }
  Ref other = ref;
  other.name = ref.name.starts_with(default_tier_prefix) ? ref.name.substr(default_tier_prefix.size())
                                                         : std::string(default_tier_prefix) + ref.name;
  return is_valid_name(other.name) ? store.get(other) : std::nullopt;
}

}  // namespace tortie
