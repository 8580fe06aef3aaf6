#include "bgp/topology/routes.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace tortie::topology {
namespace {

/// Calico turns on "add paths", so a route spreads along every way, not only the best. This bounds the ways that are
/// followed through one node, which a contrived cluster could make exponential.
constexpr size_t ways_per_node = 16;

/// A route as one node holds it.
struct Route {
  /// Where it may go next: anywhere, anywhere but reflected, or only to clients and other ASes.
  enum class Learnt { own_or_external, from_client, from_non_client };
  uint32_t at = 0;
  Learnt learnt = Learnt::own_or_external;
  std::set<std::string_view> cluster_list;
  std::set<uint32_t> as_path;

  [[nodiscard]] bool goes_wherever(const Route& other) const {
    return learnt <= other.learnt && std::ranges::includes(other.cluster_list, cluster_list) &&
           std::ranges::includes(other.as_path, as_path);
  }
};

Route::Learnt learnt_over(bool internal, bool from_client) {
  if (!internal) {
    return Route::Learnt::own_or_external;
  }
  return from_client ? Route::Learnt::from_client : Route::Learnt::from_non_client;
}

/// The spread of one origin's routes.
class Spread {
 public:
  /// With `ways` 1, only the first route to reach a node goes on: that is quick, and in a sound cluster enough.
  Spread(const Cluster& cluster, const Graph& graph, size_t connected, size_t ways)
      : cluster_(cluster), graph_(graph), missing_(connected), ways_(ways), reached_(graph.vertices.size()) {}

  void start(const Route& route) {
    mark(route.at);
    queue_.push_back(route);
  }

  /// `from_outside` are the vertices that get whatever an outside router has.
  void run(const std::vector<uint32_t>& from_outside) {
    for (bool outside = false; !queue_.empty() && !is_complete(); queue_.pop_front()) {
      const Route& route = queue_.front();
      const Vertex& vertex = graph_.vertices[route.at];
      if (!outside && std::ranges::any_of(vertex.outside, [&](const Link& link) { return exports(route, link); })) {
        outside = true;
        for (const uint32_t index : from_outside) {
          mark(index);
        }
      }
      for (const Link& link : vertex.links) {
        send(route, link);
      }
      if (vertex.in_mesh) {
        send_to_mesh(route);
      }
    }
  }

  [[nodiscard]] bool is_complete() const { return missing_ == 0; }
  [[nodiscard]] bool has_reached(uint32_t index) const { return reached_[index] != 0; }

 private:
  [[nodiscard]] const Node& node_at(uint32_t index) const { return cluster_.nodes[graph_.vertices[index].node]; }

  void mark(uint32_t index) {
    missing_ -= has_reached(index) ? 0 : 1;
    reached_[index] = 1;
  }

  /// BIRD's bgp_import_control. BIRD looks for its cluster ID only on the sessions of its clients.
  [[nodiscard]] bool exports(const Route& route, const Link& link) const {
    if (link.they_are_client) {
      return !route.cluster_list.contains(node_at(route.at).cluster_id);
    }
    return !link.is_internal() || route.learnt != Route::Learnt::from_non_client;
  }

  void send_to_mesh(const Route& route) {
    const uint32_t own_as = node_at(route.at).as_number;
    for (const uint32_t to : graph_.mesh) {
      if (to != route.at && cluster_.mesh_fits(graph_.vertices[route.at].node, graph_.vertices[to].node)) {
        send(route, {.to = to, .own_as = own_as, .their_as = node_at(to).as_number});
      }
    }
  }

  void send(const Route& route, const Link& link) {
    if ((ways_ == 1 && has_reached(link.to)) || !exports(route, link) ||
        (route.as_path.contains(link.their_as) && !link.they_allow_own_as)) {
      return;
    }
    Route next{link.to, learnt_over(link.is_internal(), link.we_are_client), {}, route.as_path};
    if (link.is_internal()) {
      next.cluster_list = route.cluster_list;
      if (route.learnt != Route::Learnt::own_or_external) {
        next.cluster_list.insert(node_at(route.at).cluster_id);
      }
    } else {
      next.as_path.insert(link.own_as);
    }
    if (link.we_are_client && next.cluster_list.contains(node_at(link.to).cluster_id)) {
      return;
    }
    mark(link.to);
    if (ways_ == 1 || is_a_new_way(next)) {
      queue_.push_back(std::move(next));
    }
  }

  bool is_a_new_way(const Route& route) {
    std::vector<Route>& known = followed_[route.at];
    if (known.size() == ways_ ||
        std::ranges::any_of(known, [&](const Route& old) { return old.goes_wherever(route); })) {
      return false;
    }
    known.push_back(route);
    return true;
  }

  const Cluster& cluster_;
  const Graph& graph_;
  size_t missing_;
  size_t ways_;
  std::vector<uint8_t> reached_;
  std::map<uint32_t, std::vector<Route>> followed_;
  std::deque<Route> queue_;
};

}  // namespace

std::optional<Partition> find_partition(const Cluster& cluster, const Graph& graph) {
  std::vector<uint32_t> connected;
  for (uint32_t index = 0; index < graph.vertices.size(); ++index) {
    if (!graph.vertices[index].is_isolated()) {
      connected.push_back(index);
    }
  }
  if (!cluster.mesh_mistakes_as &&
      std::ranges::all_of(connected, [&](uint32_t index) { return graph.vertices[index].in_mesh; })) {
    return std::nullopt;
  }

  Spread inward(cluster, graph, connected.size(), ways_per_node);
  for (const uint32_t index : connected) {
    for (const Link& link : graph.vertices[index].outside) {
      inward.start({index, learnt_over(link.is_internal(), link.they_are_client)});
    }
  }
  inward.run({});
  std::vector<uint32_t> from_outside;
  std::ranges::copy_if(connected, std::back_inserter(from_outside),
                       [&](uint32_t index) { return inward.has_reached(index); });

  const auto spread_from = [&](uint32_t origin, size_t ways) {
    Spread spread(cluster, graph, connected.size(), ways);
    spread.start({origin});
    spread.run(from_outside);
    return spread;
  };
  std::optional<Partition> partition;
  std::vector<bool> affected(graph.vertices.size());
  for (const uint32_t origin : connected) {
    if (spread_from(origin, 1).is_complete()) {
      continue;
    }
    const Spread spread = spread_from(origin, ways_per_node);
    for (const uint32_t index : connected) {
      if (!spread.has_reached(index)) {
        affected[origin] = affected[index] = true;
        if (!partition) {
          partition = {.deaf = graph.vertices[index].node, .unheard = graph.vertices[origin].node};
        }
        std::vector<bool>& lacking = partition->lacking[graph.vertices[origin].node];
        lacking.resize(cluster.nodes.size());
        lacking[graph.vertices[index].node] = true;
      }
    }
  }
  for (const uint32_t index : connected) {
    if (affected[index]) {
      partition->nodes.push_back(graph.vertices[index].node);
    }
  }
  return partition;
}

}  // namespace tortie::topology
