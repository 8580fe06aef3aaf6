#pragma once

#include "datastore/datastore.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// What the inventory asks of the Node of the host whose task it is.
struct WantedReflector {
  bool present = true;
  std::string node;
  /// A merge patch that makes the Node a reflector, or an ordinary node.
  Json definition;
};

/// Throws `invalid_argument` for a reflector without a valid cluster ID.
WantedReflector wanted_reflector(const Inventory& inventory);

/// A note on the topic "leaving", by which reflectors that are removed together know of each other.
Json leaving_note(const WantedReflector& wanted, bool is_leaving);

/// Throws `invalid_argument` when the removal of this reflector, and of all others that are leaving, would cost other
/// nodes their routes. Warns when it costs only its own.
void check_reflector_removal(const Inventory& inventory, const WantedReflector& wanted, Datastore& store,
                             Journal& journal);

}  // namespace tortie
