#include "bgp/topology/classes.hpp"

#include <algorithm>
#include <set>

namespace tortie::topology {
namespace {

/// All that sets a node's place in the topology.
struct Likeness {
  bool ipv4 = false;
  bool ipv6 = false;
  std::string cluster_id;
  uint16_t port = 0;
  /// 0 where its value makes no difference.
  uint32_t as_number = 0;
  /// Where the mesh depends on it: whether it has an AS of its own, and whether that is the cluster's.
  std::pair<bool, bool> as_source;
  std::vector<size_t> involvement;
  /// The family of each session with an outside router, whether it is internal, and the effect of its filters.
  /// Which router doesn't matter.
  std::set<std::tuple<int, bool, size_t>> outside;
  /// Set for a node that is like no other.
  std::optional<NodeId> only;

  auto operator<=>(const Likeness&) const = default;
};

bool shares_an_address(const Cluster& cluster, const Node& node) {
  return std::ranges::any_of(
      families, [&](int family) { return node.address(family) && cluster.holders(*node.address(family)).size() > 1; });
}

}  // namespace

Classes::Classes(const Cluster& cluster, const Peerings& peerings) : numbers_(cluster.nodes.size()) {
  std::map<uint32_t, size_t> nodes_in_as;
  for (const Node& node : cluster.nodes) {
    ++nodes_in_as[node.as_number];
  }

  std::map<Likeness, size_t> known;
  for (const NodeId id : cluster.everyone()) {
    const Node& node = cluster.nodes[id];
    if (!node.has_address()) {
      continue;
    }
    Likeness likeness{node.ipv4.has_value(), node.ipv6.has_value(), node.cluster_id, node.port};
    likeness.involvement = peerings.involvement(id);
    // Nodes that each have an AS to themselves are alike, and so are those that peer with no other node.
    const bool meets_nodes = cluster.in_mesh(id) || !likeness.involvement.empty();
    if (meets_nodes && (nodes_in_as[node.as_number] > 1 || peerings.states(node.as_number))) {
      likeness.as_number = node.as_number;
    }
    if (cluster.mesh_mistakes_as && cluster.in_mesh(id)) {
      likeness.as_source = {node.has_own_as, node.as_number == cluster.as_number};
    }
    for (const Session& session : peerings.outside_sessions(id)) {
      likeness.outside.emplace(session.address.family, session.is_internal(),
                               cluster.filters.effect_of(session.source->filters));
    }
    if (peerings.is_addressed(id) || shares_an_address(cluster, node)) {
      likeness.only = id;
    }
    numbers_[id] = known.try_emplace(std::move(likeness), classes_.size()).first->second;
    classes_.resize(known.size());
    classes_[numbers_[id]].push_back(id);
  }
}

NodeSet Classes::sample() const {
  NodeSet chosen;
  for (const NodeSet& members : classes_) {
    std::copy_n(members.begin(), std::min<size_t>(members.size(), 2), std::back_inserter(chosen));
  }
  std::ranges::sort(chosen);
  return chosen;
}

NodeSet Classes::widen(const NodeSet& nodes) const {
  std::set<size_t> numbers;
  for (const NodeId id : nodes) {
    numbers.insert(numbers_[id]);
  }
  NodeSet wide;
  for (const size_t number : numbers) {
    std::ranges::copy(classes_[number], std::back_inserter(wide));
  }
  std::ranges::sort(wide);
  return wide;
}

}  // namespace tortie::topology
