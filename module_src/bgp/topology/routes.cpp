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
  /// It is still on the node whose block it is.
  bool own = false;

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
  Spread(const Cluster& cluster, const Graph& graph, const Sieve* sieve, size_t connected, size_t ways)
      : cluster_(cluster),
        graph_(graph),
        sieve_(sieve),
        missing_(connected),
        ways_(ways),
        reached_(graph.vertices.size()) {}

  void start(const Route& route) {
    mark(route.at);
    queue_.push_back(route);
  }

  /// Starts with what an outside router sends over one of a vertex's links.
  void start_outside(uint32_t index, const Link& link) {
    if (sieve_ == nullptr || sieve_->lenient || passes(link.ours, Passage::Way::import, link, index)) {
      start({index, learnt_over(link.is_internal(), link.they_are_client)});
    }
  }

  /// `inward` is the spread of whatever an outside router has.
  void run(const Spread* inward) {
    for (bool outside = false; !queue_.empty() && !is_complete(); queue_.pop_front()) {
      const Route& route = queue_.front();
      const Vertex& vertex = graph_.vertices[route.at];
      const auto leaves = [&](const Link& link) {
        return exports(route, link) && passes(link.ours, way_out(route), link, nowhere);
      };
      if (!outside && inward != nullptr && std::ranges::any_of(vertex.outside, leaves)) {
        outside = true;
        take_in(*inward);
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

  /// Where the route was rejected on its way to a node that lacks it. Failing that, anywhere.
  [[nodiscard]] std::set<Stop> stops() const {
    std::set<Stop> all;
    std::set<Stop> decisive;
    for (const auto& [to, stop] : stops_) {
      all.insert(stop);
      if (to != nowhere && !has_reached(to)) {
        decisive.insert(stop);
      }
    }
    return decisive.empty() ? all : decisive;
  }

 private:
  static constexpr uint32_t nowhere = UINT32_MAX;

  static Passage::Way way_out(const Route& route) {
    return route.own ? Passage::Way::export_own : Passage::Way::export_learnt;
  }

  bool passes(const Peer* peer, Passage::Way way, const Link& link, uint32_t to) {
    if (sieve_ == nullptr || peer == nullptr) {
      return true;
    }
    const Rejection& rejection = cluster_.filters.of_pool(peer->filters, sieve_->pool, {way, link.is_internal()});
    if (rejection.share < (sieve_->lenient ? Rejection::Share::all : Rejection::Share::some)) {
      return true;
    }
    stops_.push_back({to, {peer->name, rejection.filter}});
    return false;
  }

  void take_in(const Spread& inward) {
    for (uint32_t index = 0; index < reached_.size(); ++index) {
      if (inward.has_reached(index)) {
        mark(index);
      }
    }
    stops_.insert(stops_.end(), inward.stops_.begin(), inward.stops_.end());
  }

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
      if (graph_.meshes(cluster_, route.at, to)) {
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
    if (!passes(link.ours, way_out(route), link, link.to) ||
        !passes(link.theirs, Passage::Way::import, link, link.to)) {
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
  const Sieve* sieve_;
  size_t missing_;
  size_t ways_;
  std::vector<uint8_t> reached_;
  std::map<uint32_t, std::vector<Route>> followed_;
  std::deque<Route> queue_;
  /// With the vertex that the route was for.
  std::vector<std::pair<uint32_t, Stop>> stops_;
};

bool lacks_anyway(const Sieve* sieve, NodeId origin, NodeId listener) {
  if (sieve == nullptr || sieve->anyway == nullptr) {
    return false;
  }
  const auto found = sieve->anyway->lacking.find(origin);
  return found != sieve->anyway->lacking.end() && found->second[listener];
}

}  // namespace

std::optional<Partition> find_partition(const Cluster& cluster, const Graph& graph, const Sieve* sieve) {
  std::vector<uint32_t> connected;
  for (uint32_t index = 0; index < graph.vertices.size(); ++index) {
    if (!graph.vertices[index].is_isolated()) {
      connected.push_back(index);
    }
  }
  if (!cluster.mesh_mistakes_as && graph.displaced.empty() &&
      std::ranges::all_of(connected, [&](uint32_t index) { return graph.vertices[index].in_mesh; })) {
    return std::nullopt;
  }

  Spread inward(cluster, graph, sieve, connected.size(), ways_per_node);
  for (const uint32_t index : connected) {
    for (const Link& link : graph.vertices[index].outside) {
      inward.start_outside(index, link);
    }
  }
  inward.run(nullptr);

  const auto spread_from = [&](uint32_t origin, size_t ways) {
    Spread spread(cluster, graph, sieve, connected.size(), ways);
    spread.start({.at = origin, .own = true});
    spread.run(&inward);
    return spread;
  };
  std::optional<Partition> partition;
  std::vector<bool> affected(graph.vertices.size());
  for (const uint32_t origin : connected) {
    const NodeId unheard = graph.vertices[origin].node;
    if ((sieve != nullptr && !std::ranges::binary_search(sieve->origins, unheard)) ||
        spread_from(origin, 1).is_complete()) {
      continue;
    }
    const Spread spread = spread_from(origin, ways_per_node);
    for (const uint32_t index : connected) {
      const NodeId deaf = graph.vertices[index].node;
      if (spread.has_reached(index) || lacks_anyway(sieve, unheard, deaf)) {
        continue;
      }
      affected[origin] = affected[index] = true;
      if (!partition) {
        partition = {.deaf = deaf, .unheard = unheard};
      }
      const auto [entry, is_new] = partition->lacking.try_emplace(unheard, cluster.nodes.size());
      entry->second[deaf] = true;
      if (is_new) {
        partition->stops.merge(spread.stops());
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
