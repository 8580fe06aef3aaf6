#pragma once

#include "bgp/topology/classes.hpp"
#include "bgp/topology/finding.hpp"
#include "bgp/topology/routes.hpp"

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
  /// Of those graphs.
  const std::array<std::optional<Partition>, 2> partitions;

  [[nodiscard]] const Graph& graph(int family) const { return graphs.at(family == 4 ? 0 : 1); }
  [[nodiscard]] const std::optional<Partition>& partition(int family) const {
    return partitions.at(family == 4 ? 0 : 1);
  }
};

/// A topology with all its findings.
struct Survey {
  explicit Survey(Resources resources);

  Topology topology;
  Findings findings;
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
