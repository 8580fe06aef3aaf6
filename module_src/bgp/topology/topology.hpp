#pragma once

#include "bgp/topology/classes.hpp"
#include "bgp/topology/finding.hpp"
#include "bgp/topology/graph.hpp"

namespace tortie::topology {

/// A cluster's BGP topology. The work grows with the number of nodes, and with the square of the number of classes.
struct Topology {
  explicit Topology(Resources resources);

  const Cluster cluster;
  Peerings peerings;
  const Classes classes;
  /// The peerings within the classes' sample.
  const Peerings sampled;
  /// The sample's graphs, for IPv4 and IPv6.
  const std::array<Graph, 2> graphs;
};

/// Faults that single Nodes and BGPPeers have.
Findings check_objects(Topology& topology);
/// Faults in the way that routes travel.
Findings check_routing(const Topology& topology);
/// Counts of nodes and sessions.
Json summarise(const Topology& topology);
/// Mermaid text.
std::string draw(const Topology& topology);

}  // namespace tortie::topology
