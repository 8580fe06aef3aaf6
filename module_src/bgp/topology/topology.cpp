#include "bgp/topology/topology.hpp"

#include <algorithm>
#include <set>

namespace tortie::topology {
namespace {

size_t count_mesh_sessions(const Cluster& cluster, int family) {
  size_t members = 0;
  std::set<Address> addresses;
  for (const NodeId id : cluster.everyone()) {
    if (const auto& address = cluster.nodes[id].address(family); address && cluster.in_mesh(id)) {
      ++members;
      addresses.insert(*address);
    }
  }
  return members == 0 ? 0 : members * (addresses.size() - 1);
}

/// How many sessions of `node` the sampled one towards `peer` stands for. One for each class does.
size_t stands_for(const Classes& classes, NodeId node, NodeId peer) {
  const NodeSet& members = classes.like(peer);
  if (members.front() == node) {
    return members.size() - 1;
  }
  return members.front() == peer ? members.size() : 0;
}

}  // namespace

Topology::Topology(Resources resources)
    : cluster(std::move(resources)),
      peerings(cluster, cluster.everyone()),
      classes(cluster, peerings),
      sampled(cluster, classes.sample()),
      graphs{Graph(cluster, sampled, classes.sample(), 4), Graph(cluster, sampled, classes.sample(), 6)},
      partitions{find_partition(cluster, graphs[0]), find_partition(cluster, graphs[1])} {}

Survey::Survey(Resources resources) : topology(std::move(resources)), findings(check_objects(topology)) {
  std::ranges::move(check_routing(topology), std::back_inserter(findings));
}

Json summarise(const Topology& topology) {
  const Cluster& cluster = topology.cluster;
  std::map<int, size_t> sessions;
  for (const int family : families) {
    sessions[family] = count_mesh_sessions(cluster, family);
  }
  size_t bgp_nodes = 0;
  for (const NodeSet& members : topology.classes.all()) {
    bgp_nodes += members.size();
    for (const Session& session : topology.sampled.node_sessions(members.front())) {
      sessions[session.address.family] += members.size() * stands_for(topology.classes, members.front(), *session.peer);
    }
  }
  Strings reflectors;
  std::set<Address> routers;
  for (const NodeId id : cluster.everyone()) {
    if (cluster.nodes[id].is_reflector()) {
      reflectors.push_back(cluster.nodes[id].name);
    }
    for (const Session& session : topology.peerings.outside_sessions(id)) {
      ++sessions[session.address.family];
      routers.insert(session.address);
    }
  }
  return {
      {"nodes", cluster.nodes.size()},         {"bgp_nodes", bgp_nodes},         {"mesh", cluster.mesh},
      {"as_number", cluster.as_number},        {"route_reflectors", reflectors}, {"outside_routers", routers.size()},
      {"sessions", sessions[4] + sessions[6]}, {"ipv4_sessions", sessions[4]},   {"ipv6_sessions", sessions[6]}};
}

}  // namespace tortie::topology
