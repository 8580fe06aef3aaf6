#pragma once

#include "bgp/topology/cluster.hpp"

namespace tortie::topology {

// When a cluster ID restarts a session, both ends wait 2 s and connect at once. BIRD takes the second connection for a
// restart of its peer and drops both, again and again. So a BGPPeer holds the far ends in another form for a moment:
// deleting it restarts those alone, and the near end then connects while they still wait.

/// Those BGPPeers for a Node of `after` whose cluster ID has just changed. None where no session would collide, or
/// where they could restart one that goes on otherwise.
std::vector<Json> stagger_for(const Cluster& after, const std::string& node);

/// How long after the change to delete them.
double stagger_seconds_for(const Cluster& after, const std::string& node, const Resources& resources);

/// Their names, for removing what a run that was cut short has left.
Strings stagger_names();

}  // namespace tortie::topology
