#pragma once

#include <set>

#include "inventory/peering_state.hpp"

// What the roles keep or add, so that their own writes cut no node off.

namespace tortie {

/// Those of `obsolete` without which nodes would lose routes, and those nodes. The nodes in `with_routers` need a
/// session also where pods do without BGP, for what their routers carry.
struct NeededPeers {
  Strings peers;
  Strings nodes;
};
NeededPeers needed_peers(const PeeringState& state, const Strings& obsolete,
                         const std::set<std::string>& with_routers = {});

/// Whether any node loses routes once these merge patches are written.
bool cuts_nodes_off(const PeeringState& state, const std::vector<Json>& definitions);

/// Whether promoting these reflectors costs routes that the migration's temporary peering would keep.
bool needs_bridge(const PeeringState& state, const std::vector<Json>& promotions);

}  // namespace tortie
