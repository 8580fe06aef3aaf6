#include "datastore/installation.hpp"

#include <fmt/format.h>

#include "calico/values/version.hpp"

namespace tortie {

std::optional<std::string> Installation::outside(std::string_view minimum, std::string_view below,
                                                 std::string_view endpoint) const {
  const auto lowest = parse_version(trim(minimum));
  const auto beyond = parse_version(trim(below));
  if (!is_running() || (!lowest && !beyond)) {
    return std::nullopt;
  }
  const auto running = parse_version(version);
  if (!running) {
    return fmt::format(
        "Calico in {} reports the version {}, which cannot be compared. Run a released calico-node, or omit minimum "
        "and below.",
        endpoint, quote(version));
  }
  if (lowest && *running < *lowest) {
    return fmt::format("Calico in {} is {}, older than the minimum {}. Upgrade Calico first.", endpoint,
                       excerpt(version), minimum);
  }
  if (beyond && *running >= *beyond) {
    return fmt::format("Calico in {} is {}, but must be below {}. Use a playbook that supports this release.", endpoint,
                       excerpt(version), below);
  }
  return std::nullopt;
}

Installation read_installation(Datastore& store) {
  const Ref ref{&kinds::cluster_information, "default"};
  try {
    const auto stored = store.get(ref);
    const Json spec = stored ? dig(stored->resource, {"spec"}) : Json();
    return {.is_recorded = stored.has_value(),
            .version = text_at(spec, {"calicoVersion"}),
            .cluster_type = split(text_at(spec, {"clusterType"}), ','),
            .datastore_ready = dig(spec, {"datastoreReady"}) == true};
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
}

}  // namespace tortie
