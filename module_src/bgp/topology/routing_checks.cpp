#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bgp/topology/filtered.hpp"
#include "bgp/topology/topology.hpp"

namespace tortie::topology {
namespace {

/// A finding in one address family.
struct Fault {
  Finding finding;
  /// The nodes that it gives as examples.
  NodeSet witnesses;
};

/// The checks of one address family. They examine the sample, and report whole classes.
class RoutingChecks {
 public:
  RoutingChecks(const Topology& topology, const Graph& graph)
      : topology_(topology), cluster_(topology.cluster), graph_(graph) {}

  std::vector<Fault> run() && {
    check_isolation();
    check_cluster_ids(check_partition());
    check_redundancy();
    check_misfits();
    check_filters();
    return std::move(faults_);
  }

 private:
  [[nodiscard]] Strings all_like(const NodeSet& sampled) const {
    return cluster_.names(topology_.classes.widen(sampled));
  }
  [[nodiscard]] const Node& node_at(uint32_t index) const { return cluster_.nodes[graph_.vertices[index].node]; }

  [[nodiscard]] Routing other_routing() const { return cluster_.routing(graph_.family == 4 ? 6 : 4); }

  void report(Finding finding, NodeSet witnesses = {}) {
    finding.families = {graph_.family};
    faults_.push_back({std::move(finding), std::move(witnesses)});
  }

  /// Where Felix programs the pools' routes, pods reach each other without BGP.
  [[nodiscard]] Severity lost_routes() const {
    const Routing routing = cluster_.routing(graph_.family);
    return (routing == Routing::no_pools ? other_routing() : routing) == Routing::felix ? Severity::warning
                                                                                        : Severity::error;
  }

  /// How bad it is to have no session. Nothing where BGP isn't meant to be used.
  [[nodiscard]] std::optional<Severity> isolation() const {
    const Routing routing = cluster_.routing(graph_.family);
    if (graph_.vertices.size() < 2 || (!graph_.in_use && routing == Routing::felix)) {
      return std::nullopt;
    }
    if (!graph_.in_use && std::ranges::any_of(topology_.graphs, &Graph::in_use)) {
      return routing == Routing::bgp ? std::optional(Severity::warning) : std::nullopt;
    }
    // Nodes may have addresses in a family in which no pod has any.
    const bool unused = routing == Routing::no_pools && other_routing() != routing;
    return !graph_.in_use && unused ? std::nullopt : std::optional(lost_routes());
  }

  [[nodiscard]] std::string_view cure_for_isolation(const Node& node) const {
    if (node.is_reflector()) {
      return "A node with a cluster ID is out of the mesh, even while the mesh is on. Add a BGPPeer that selects it, "
             "or unset its route_reflector_cluster_id.";
    }
    if (cluster_.mesh_mistakes_as) {
      return "Every other node of the mesh disagrees with it on an AS. Give each Node an AS number of its own.";
    }
    if (cluster_.mesh && !graph_.displaced.empty()) {
      return "Since v3.32, a global BGPPeer's session takes the place of the mesh's. Correct or remove that BGPPeer.";
    }
    if (cluster_.mesh) {
      return "Every other node is a route reflector, and so out of the mesh. Add a BGPPeer to the reflectors.";
    }
    return "The mesh is off. Add or correct a BGPPeer, or turn the mesh on with the playbook "
           "tortie.calico.migrate_to_mesh.";
  }

  void check_isolation() {
    const auto severity = isolation();
    std::map<std::string_view, NodeSet> by_cure;
    for (const Vertex& vertex : graph_.vertices) {
      if (severity && vertex.is_isolated()) {
        by_cure[cure_for_isolation(cluster_.nodes[vertex.node])].push_back(vertex.node);
      }
    }
    for (const auto& [cure, nodes] : by_cure) {
      const Strings names = all_like(nodes);
      report({Code::isolated_node, *severity, names,
              fmt::format("No BGP session can come up on {}, which calico-node's readiness doesn't always "
                          "show. {}",
                          listing(names), cure)});
    }
  }

  bool check_partition() {
    const auto& partition = topology_.partition(graph_.family);
    if (partition) {
      const Strings names = all_like(partition->nodes);
      report({Code::partitioned, lost_routes(), names,
              fmt::format(
                  "{} can't all learn each other's routes: for one, {} never learns those of {}. Within an AS only "
                  "a route reflector passes routes on, and not those that carry its own cluster ID. Peer the "
                  "reflectors with each other, and each node with every reflector of its cluster ID.",
                  listing(names), cluster_.nodes[partition->deaf].name, cluster_.nodes[partition->unheard].name)},
             {partition->deaf, partition->unheard});
    }
    return partition.has_value();
  }

  void check_cluster_ids(bool partitioned) {
    struct Sharing {
      NodeSet reflectors;
      std::set<std::vector<uint32_t>> client_lists;
    };
    std::map<std::string_view, Sharing> by_id;
    for (const Vertex& vertex : graph_.vertices) {
      const Node& node = cluster_.nodes[vertex.node];
      if (!node.is_reflector() || !graph_.in_use) {
        continue;
      }
      std::vector<uint32_t> clients;
      for (const Link& link : vertex.links) {
        if (link.they_are_client && node_at(link.to).cluster_id != node.cluster_id) {
          clients.push_back(link.to);
        }
      }
      by_id[node.cluster_id].reflectors.push_back(vertex.node);
      by_id[node.cluster_id].client_lists.insert(std::move(clients));
    }
    for (const auto& [id, sharing] : by_id) {
      if (sharing.client_lists.size() > 1) {
        const Strings names = all_like(sharing.reflectors);
        report({Code::shared_cluster_id, partitioned ? lost_routes() : Severity::warning, names,
                fmt::format("The route reflectors {} share the cluster ID {} but not their clients, and "
                            "none passes on what another has reflected. Give each set of clients its own "
                            "cluster ID, or peer every client with all of these reflectors.",
                            listing(names), excerpt(id))});
      }
    }
  }

  void check_redundancy() {
    std::map<NodeId, NodeSet> dependants;
    for (const Vertex& vertex : graph_.vertices) {
      if (vertex.links.size() == 1 && vertex.links.front().we_are_client && vertex.outside.empty() &&
          !cluster_.nodes[vertex.node].is_reflector() && !vertex.has_mesh_peers) {
        dependants[graph_.vertices[vertex.links.front().to].node].push_back(vertex.node);
      }
    }
    for (const auto& [id, clients] : dependants) {
      const std::string& name = cluster_.nodes[id].name;
      report({Code::single_reflector,
              Severity::warning,
              {name},
              fmt::format("{} is the only route reflector of {}: while it is down, no routes are learnt "
                          "there. Add a second reflector.",
                          name, listing(all_like(clients)))},
             clients);
    }
  }

  [[nodiscard]] Finding describe(const Misfit& misfit, Strings names) const {
    const std::string& node = cluster_.nodes[misfit.node].name;
    const std::string& peer = cluster_.nodes[*misfit.session.peer].name;
    const Peer* source = misfit.session.source;
    if (source == nullptr) {
      return {
          Code::as_mismatch, Severity::error, std::move(names),
          fmt::format("In the mesh, {} expects AS {} of {}, which presents AS {}, so the session can't come up. Since "
                      "v3.32, Calico takes the local AS for that of a peer which has none of its own. Give each such "
                      "Node the AS number {}.",
                      node, misfit.session.as_number, peer, misfit.actual_as, misfit.actual_as)};
    }
    const std::string& peering = source->name;
    if (misfit.reason == Misfit::Reason::wrong_as) {
      return {Code::as_mismatch,
              Severity::error,
              std::move(names),
              fmt::format("By BGPPeer {}, {} expects AS {} of {}, which presents AS {}, so the session can't come up. "
                          "Correct the BGPPeer's asNumber or localASNumber, or the Node's AS number.",
                          peering, node, misfit.session.as_number, peer, misfit.actual_as),
              {source->ref()}};
    }
    if (misfit.reason == Misfit::Reason::unanswered) {
      const std::string cure = source->canonical_ip
                                   ? "Add a BGPPeer for the other direction, or remove 'reversePeering: Manual'."
                                   : fmt::format("Spell its peerIP {}, or Calico doesn't see that it is a Node's.",
                                                 misfit.session.address.text());
      return {Code::one_sided_session,
              Severity::error,
              std::move(names),
              fmt::format("BGPPeer {} gives {} a session to {}, which has none back, so it can't come up. {}", peering,
                          node, peer, cure),
              {source->ref()}};
    }
    return {Code::duplicate_session,
            Severity::warning,
            std::move(names),
            fmt::format("BGPPeer {} gives {} a second session to {}. BIRD starts only one, and once that drops, both "
                        "can stay down. After a restart it withholds routes while it waits for the other. Remove the "
                        "BGPPeer, or the mesh or the other BGPPeer that also joins them.",
                        peering, node, peer),
            {source->ref()}};
  }

  void check_misfits() {
    std::map<std::pair<std::string_view, Misfit::Reason>, std::pair<const Misfit*, NodeSet>> by_cause;
    for (const Misfit& misfit : graph_.misfits) {
      const Peer* source = misfit.session.source;
      const auto peering = source != nullptr ? std::string_view(source->name) : std::string_view();
      NodeSet& nodes = by_cause.try_emplace({peering, misfit.reason}, &misfit, NodeSet()).first->second.second;
      nodes.insert(nodes.end(), {misfit.node, *misfit.session.peer});
    }
    for (const auto& [cause, found] : by_cause) {
      report(describe(*found.first, all_like(found.second)), {found.first->node, *found.first->session.peer});
    }
  }

  void check_filters() {
    for (const Withheld& withheld : find_withheld(topology_, graph_)) {
      report(describe_withheld(topology_, withheld));
    }
    for (Finding& finding : check_service_filters(topology_, graph_.family)) {
      report(std::move(finding));
    }
  }

  const Topology& topology_;
  const Cluster& cluster_;
  const Graph& graph_;
  std::vector<Fault> faults_;
};

}  // namespace

Findings check_routing(const Topology& topology) {
  // A fault that both families have is reported once.
  Findings findings;
  std::map<std::tuple<Code, Severity, Strings, Strings, NodeSet>, size_t> in_ipv4;
  for (const Graph& graph : topology.graphs) {
    for (Fault& fault : RoutingChecks(topology, graph).run()) {
      Finding& finding = fault.finding;
      Strings objects;
      std::ranges::transform(finding.objects, std::back_inserter(objects), &Ref::label);
      std::tuple key(finding.code, finding.severity, finding.nodes, std::move(objects), std::move(fault.witnesses));
      if (graph.family == 4) {
        in_ipv4.emplace(std::move(key), findings.size());
      } else if (const auto same = in_ipv4.find(key); same != in_ipv4.end()) {
        findings[same->second].families.push_back(graph.family);
        continue;
      }
      findings.push_back(std::move(finding));
    }
  }
  for (Finding& finding : findings) {
    finding.msg = fmt::format("IPv{}: {}", fmt::join(finding.families, " and IPv"), finding.msg);
  }
  return findings;
}

}  // namespace tortie::topology
