#pragma once

#include "bgp/topology/graph.hpp"

namespace tortie::topology {

struct Partition {
  /// Every node that lacks another's routes, or whose routes another lacks.
  NodeSet nodes;
  /// For example, `deaf` never learns the routes of `unheard`.
  NodeId deaf = 0;
  NodeId unheard = 0;
  /// For each node whose routes don't reach all, and by NodeId, who lacks them.
  std::map<NodeId, std::vector<bool>> lacking;
};

/// Follows each node's routes by BIRD's rules for reflection and loops. Isolated nodes are left out, filters are not
/// read, and outside routers are trusted to pass every route to each other and back.
std::optional<Partition> find_partition(const Cluster& cluster, const Graph& graph);

}  // namespace tortie::topology
