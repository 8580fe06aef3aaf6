#include "bgp/topology/filtered.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tortie::topology {
namespace {

std::optional<Withheld> withheld_from(const Topology& topology, const Graph& graph, size_t pool, const NodeSet& holders,
                                      bool certain) {
  const Cluster& cluster = topology.cluster;
  NodeSet addressed;
  std::ranges::copy_if(holders, std::back_inserter(addressed),
                       [&](NodeId id) { return cluster.nodes[id].address(graph.family).has_value(); });
  const auto& anyway = topology.partition(graph.family);
  const Sieve sieve{pool, certain, topology.classes.widen(addressed), anyway ? &*anyway : nullptr};
  auto partition = find_partition(cluster, graph, &sieve);
  if (!partition) {
    return std::nullopt;
  }
  std::erase_if(addressed, [&](NodeId id) { return !partition->lacking.contains(topology.classes.like(id).front()); });
  return Withheld{&cluster.filters.pools[pool], certain, std::move(addressed), std::move(*partition)};
}

/// The filters and then the peerings, and a phrase that names them.
std::pair<std::vector<Ref>, std::string> blame(const std::set<Stop>& stops) {
  std::set<std::string> filters;
  std::set<std::string> peers;
  for (const Stop& stop : stops) {
    filters.insert(stop.filter);
    peers.insert(stop.peer);
  }
  std::vector<Ref> objects;
  for (const auto& [kind, names] : {std::pair(&kinds::bgp_filter, &filters), std::pair(&kinds::bgp_peer, &peers)}) {
    for (const std::string& name : *names) {
      objects.push_back({kind, name});
    }
  }
  return {std::move(objects), fmt::format("BGPFilter {}, on BGPPeer {}", listing({filters.begin(), filters.end()}),
                                          listing({peers.begin(), peers.end()}))};
}

/// Nothing if the range, or any single service's route in it, can be exported.
std::optional<Stop> stop_of_services(const Filters& filters, const Peer& peer, bool internal, const Network& range) {
  Rejection rejection;
  for (const int length : {range.address.family == 4 ? 32 : 128, range.prefix}) {
    for (const auto way : {Passage::Way::export_learnt, Passage::Way::export_own}) {
      rejection = filters.judge(peer.filters, {range, length}, {way, internal});
      if (rejection.share != Rejection::Share::all) {
        return std::nullopt;
      }
    }
  }
  return Stop{peer.name, rejection.filter};
}

}  // namespace

std::vector<Withheld> find_withheld(const Topology& topology, const Graph& graph) {
  const Filters& filters = topology.cluster.filters;
  std::vector<Withheld> found;
  Selection selection(topology.cluster, topology.cluster.everyone());
  for (size_t number = 0; number < filters.pools.size(); ++number) {
    const RoutedPool& pool = filters.pools[number];
    if (!filters.affects(number) || pool.blocks.range.address.family != graph.family) {
      continue;
    }
    const NodeSet& holders = pool.node_selector.empty() ? selection.members() : selection.matching(pool.node_selector);
    if (auto doubtful = withheld_from(topology, graph, number, holders, false)) {
      found.push_back(withheld_from(topology, graph, number, holders, true).value_or(std::move(*doubtful)));
    }
  }
  return found;
}

Finding describe_withheld(const Topology& topology, const Withheld& withheld) {
  const Cluster& cluster = topology.cluster;
  const Partition& partition = withheld.partition;
  const NodeId unheard = *std::ranges::find_if(withheld.origins, [&](NodeId id) {
    return topology.classes.number_of(id) == topology.classes.number_of(partition.unheard);
  });
  const NodeId deaf = partition.deaf == unheard ? partition.unheard : partition.deaf;
  const Strings names = cluster.names(withheld.origins);
  const Prefixes& blocks = withheld.pool->blocks;
  auto [objects, cause] = blame(partition.stops);
  objects.push_back({&kinds::ip_pool, withheld.pool->name});
  return {Code::filtered_routes, withheld.certain ? Severity::error : Severity::warning, names,
          fmt::format("The routes to the pods of {} in IPPool {} {} withheld by {}: for one, {} {} those of {}.{} "
                      "Accept the /{} blocks of {} before the rule that rejects them.",
                      listing(names), withheld.pool->name, withheld.certain ? "are" : "may be", cause,
                      cluster.nodes[deaf].name, withheld.certain ? "never learns" : "may not learn",
                      cluster.nodes[unheard].name,
                      withheld.certain ? ""
                                       : " That is harmless if they have none of the rejected blocks, or a default "
                                         "route to a router serves instead.",
                      blocks.length, blocks.range.text()),
          std::move(objects)};
}

Findings check_service_filters(const Topology& topology, int family) {
  const Cluster& cluster = topology.cluster;
  if (cluster.filters.services.empty()) {
    return {};
  }
  std::set<std::pair<const Peer*, bool>> outlets;
  for (const NodeId id : cluster.everyone()) {
    for (const Session& session : topology.peerings.outside_sessions(id)) {
      if (session.address.family == family) {
        outlets.emplace(session.source, session.is_internal());
      }
    }
  }
  Findings findings;
  for (const Network& range : cluster.filters.services) {
    std::set<Stop> stops;
    const auto is_stopped = [&](const auto& outlet) {
      const auto stop = stop_of_services(cluster.filters, *outlet.first, outlet.second, range);
      if (stop) {
        stops.insert(*stop);
      }
      return stop.has_value();
    };
    if (range.address.family == family && !outlets.empty() && std::ranges::all_of(outlets, is_stopped)) {
      auto [objects, cause] = blame(stops);
      findings.push_back({Code::filtered_services,
                          Severity::warning,
                          {},
                          fmt::format("BGPConfiguration advertises the service range {}, but no router learns any of "
                                      "it: it is rejected by {}. Accept it before the rule that rejects it.",
                                      range.text(), cause),
                          std::move(objects)});
    }
  }
  return findings;
}

MissingRoutes::MissingRoutes(const Topology& topology, int family)
    : topology_(topology),
      family_(family),
      withheld_(find_withheld(topology, topology.graph(family))),
      isolated_(topology.classes.all().size()) {
  std::erase_if(withheld_, [](const Withheld& withheld) { return !withheld.certain; });
  for (const Vertex& vertex : topology.graph(family).vertices) {
    isolated_[topology.classes.number_of(vertex.node)] = vertex.is_isolated();
  }
}

bool MissingRoutes::is_cut(const Partition& partition, NodeId listener, NodeId origin) const {
  const Classes& classes = topology_.classes;
  const auto found = partition.lacking.find(classes.like(origin).front());
  const bool alike = classes.number_of(listener) == classes.number_of(origin);
  return found != partition.lacking.end() && found->second[classes.like(listener)[alike ? 1 : 0]];
}

NodeSet MissingRoutes::of(NodeId listener) const {
  const Cluster& cluster = topology_.cluster;
  const auto& partition = topology_.partition(family_);
  NodeSet origins = cluster.everyone();
  std::erase_if(origins, [&](NodeId origin) {
    if (origin == listener || !cluster.nodes[origin].address(family_) || !cluster.nodes[listener].address(family_)) {
      return true;
    }
    const auto withholds = [&](const Withheld& withheld) {
      return std::ranges::binary_search(withheld.origins, origin) && is_cut(withheld.partition, listener, origin);
    };
    return !isolated_[topology_.classes.number_of(listener)] && !isolated_[topology_.classes.number_of(origin)] &&
           !(partition && is_cut(*partition, listener, origin)) && std::ranges::none_of(withheld_, withholds);
  });
  return origins;
}

}  // namespace tortie::topology
