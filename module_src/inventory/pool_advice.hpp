#pragma once

#include "bgp/topology/resources.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// Whether the inventory's backend runs no BGP while a pool that it asks for may need it.
bool may_lack_bgp(const Inventory& inventory);

/// Where the pools that the inventory asks for can't serve its backend or its hosts. `live` has what is known of the
/// cluster's pools, FelixConfigurations and release.
Strings pool_advice(const Inventory& inventory, const topology::Resources& live);

}  // namespace tortie
