#pragma once

#include "bgp/topology/topology.hpp"

namespace tortie::topology {

/// The routes of one pool that would reach every node, were it not for BGPFilters.
struct Withheld {
  const RoutedPool* pool = nullptr;
  /// False where it depends on which blocks a node has, or a default route to a router may do instead.
  bool certain = false;
  /// The nodes that can have pods in the pool, and whose routes are withheld.
  NodeSet origins;
  /// Among the sample.
  Partition partition;
};

std::vector<Withheld> find_withheld(const Topology& topology, const Graph& graph);

/// The finding for that, without its family.
Finding describe_withheld(const Topology& topology, const Withheld& withheld);

/// Advertised service ranges that the filters keep from every outside router, without their family.
Findings check_service_filters(const Topology& topology, int family);

/// Who lacks whose pod routes in one address family, for whatever reason.
class MissingRoutes {
 public:
  MissingRoutes(const Topology& topology, int family);

  /// The nodes whose routes `listener` never learns, or for some pool certainly doesn't.
  [[nodiscard]] NodeSet of(NodeId listener) const;

 private:
  [[nodiscard]] bool is_cut(const Partition& partition, NodeId listener, NodeId origin) const;

  const Topology& topology_;
  int family_;
  std::vector<Withheld> withheld_;
  /// By class.
  std::vector<bool> isolated_;
};

}  // namespace tortie::topology
