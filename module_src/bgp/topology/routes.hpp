#pragma once

#include <set>

#include "bgp/topology/graph.hpp"

namespace tortie::topology {

/// Where a filter rejected a route, by the names of the BGPPeer and the BGPFilter.
struct Stop {
  std::string peer;
  std::string filter;

  auto operator<=>(const Stop&) const = default;
};

struct Partition {
  /// Every node that lacks another's routes, or whose routes another lacks.
  NodeSet nodes;
  /// For example, `deaf` never learns the routes of `unheard`.
  NodeId deaf = 0;
  NodeId unheard = 0;
  /// For each node whose routes don't reach all, and by NodeId, who lacks them.
  std::map<NodeId, std::vector<bool>> lacking;
  /// With a sieve.
  std::set<Stop> stops;
};

/// Has the filters applied to the blocks of one pool.
struct Sieve {
  /// An index into Filters::pools.
  size_t pool = 0;
  /// Whether a route still passes where only some blocks are rejected, or only on their import from a router.
  bool lenient = false;
  /// The nodes whose routes to follow.
  NodeSet origins;
  /// What is lacking without the filters too, and so is left out.
  const Partition* anyway = nullptr;
};

/// Follows each node's routes by BIRD's rules for reflection and loops. Isolated nodes are left out, filters count only
/// with a sieve, and outside routers are trusted to pass every route to each other and back.
std::optional<Partition> find_partition(const Cluster& cluster, const Graph& graph, const Sieve* sieve = nullptr);

}  // namespace tortie::topology
