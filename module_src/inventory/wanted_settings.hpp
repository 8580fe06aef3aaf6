#pragma once

#include "datastore/datastore.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// The definitions of the Felix settings, the pools and the BGP settings that an inventory asks for, fitted to what
/// `store` holds. Without a store the cluster is new. Throws `invalid_argument` for settings that can't be written.
Json wanted_settings(const Inventory& inventory, Datastore* store, Journal& journal);

}  // namespace tortie
