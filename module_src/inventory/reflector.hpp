#pragma once

#include "datastore/datastore.hpp"
#include "inventory/inventory.hpp"
#include "inventory/peering_state.hpp"

namespace tortie {

/// What the inventory asks of a reflector's Node.
struct WantedReflector {
  bool present = true;
  std::string node;
  /// A merge patch that makes the Node a reflector, or an ordinary node.
  Json definition;
};

/// Throws `invalid_argument` for a reflector without a valid cluster ID.
WantedReflector wanted_reflector(const Inventory& inventory, const std::string& host);
/// For the host whose task it is.
WantedReflector wanted_reflector(const Inventory& inventory);

/// Whether the role runs on the controller, in place of every host of calico_rr.
bool acts_for_all_reflectors(const Inventory& inventory);

/// Whether this host's reflector serves a group, and the batch leaves other reflectors out.
bool promotes_some_groups(const Inventory& inventory);
/// Whether the batch's reflectors may leave the mesh only with the migration's temporary peering.
bool batch_needs_bridge(const Inventory& inventory, PeeringState state);

/// A note on the topic "leaving", by which reflectors that are removed together know of each other.
Json leaving_note(const WantedReflector& wanted, bool is_leaving);

/// Throws `invalid_argument` when the removal of these reflectors, and of all others that are announced, would cost
/// other nodes their routes. Warns when it costs only their own.
void check_reflector_removal(const Inventory& inventory, const std::vector<WantedReflector>& leaving, Datastore& store,
                             Journal& journal);

}  // namespace tortie
