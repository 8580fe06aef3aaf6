#pragma once

#include <optional>
#include <vector>

#include "inventory/inventory.hpp"

// The variables that take Calico's own fields, where Kubespray has no word for them.
// Each reader throws `invalid_argument` for a value of another shape.

namespace tortie {

/// The IPPool definitions in calico_config_pools. Nothing while it is unset, so that the default pools count.
std::optional<std::vector<Json>> listed_pools(const Value& pools);

/// Whether Kubespray's variables describe the pools. Never throws for calico_config_pools' shape.
bool uses_default_pools(const Inventory& inventory);

/// The fields in calico_config_felix or calico_config_bgp, as a dict.
Json free_fields(const Value& fields);

/// What calico_peering_mesh says of the mesh, or else calico_config_bgp, so that the two roles don't take turns.
std::optional<bool> chosen_mesh(const Inventory& inventory);

/// All that Calico would refuse in the three variables, whatever the cluster holds.
Strings free_settings_problems(const Inventory& inventory);

}  // namespace tortie
