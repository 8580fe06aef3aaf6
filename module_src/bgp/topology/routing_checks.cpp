#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bgp/topology/routes.hpp"
#include "bgp/topology/topology.hpp"

namespace tortie::topology {
namespace {

/// The checks of one address family. They examine the sample, and report whole classes.
class RoutingChecks {
 public:
  RoutingChecks(const Topology& topology, const Graph& graph)
      : topology_(topology), cluster_(topology.cluster), graph_(graph) {}

  Findings run() && {
    check_isolation();
    check_cluster_ids(check_partition());
    check_redundancy();
    check_misfits();
    return std::move(findings_);
  }

 private:
  [[nodiscard]] Strings all_like(const NodeSet& sampled) const {
    return cluster_.names(topology_.classes.widen(sampled));
  }
  [[nodiscard]] const Node& node_at(uint32_t index) const { return cluster_.nodes[graph_.vertices[index].node]; }

  /// Where Felix programs the pools' routes, pods reach each other without BGP.
  [[nodiscard]] Severity lost_routes() const {
    return cluster_.routing(graph_.family) == Routing::vxlan ? Severity::warning : Severity::error;
  }

  /// How bad it is to have no session. Nothing where BGP isn't meant to be used.
  [[nodiscard]] std::optional<Severity> isolation() const {
    const Routing routing = cluster_.routing(graph_.family);
    if (graph_.vertices.size() < 2 || (!graph_.in_use && routing == Routing::vxlan)) {
      return std::nullopt;
    }
    if (!graph_.in_use && std::ranges::any_of(topology_.graphs, &Graph::in_use)) {
      return routing == Routing::bgp ? std::optional(Severity::warning) : std::nullopt;
    }
    // Nodes may have addresses in a family in which no pod has any.
    const bool unused = routing == Routing::no_pools && cluster_.routing(graph_.family == 4 ? 6 : 4) != routing;
    return !graph_.in_use && unused ? std::nullopt : std::optional(lost_routes());
  }

  [[nodiscard]] std::string_view cure_for_isolation(const Node& node) const {
    if (node.is_reflector()) {
      return "A node with a cluster ID is out of the mesh, even while the mesh is on. Add a BGPPeer that selects it, "
             "or "
             "unset its route_reflector_cluster_id.";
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
      if (severity && graph_.is_isolated(vertex)) {
        by_cure[cure_for_isolation(cluster_.nodes[vertex.node])].push_back(vertex.node);
      }
    }
    for (const auto& [cure, nodes] : by_cure) {
      const Strings names = all_like(nodes);
      findings_.push_back({"isolated_node", *severity, names,
                           fmt::format("No BGP session can come up on {}, which calico-node's readiness doesn't always "
                                       "show. {}",
                                       listing(names), cure)});
    }
  }

  bool check_partition() {
    const auto partition = find_partition(cluster_, graph_);
    if (partition) {
      const Strings names = all_like(partition->nodes);
      findings_.push_back(
          {"partitioned", lost_routes(), names,
           fmt::format(
               "{} can't all learn each other's routes: for one, {} never learns those of {}. Within an AS only "
               "a route reflector passes routes on, and not those that carry its own cluster ID. Peer the "
               "reflectors with each other, and each node with every reflector of its cluster ID.",
               listing(names), cluster_.nodes[partition->deaf].name, cluster_.nodes[partition->unheard].name)});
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
        findings_.push_back({"shared_cluster_id", partitioned ? lost_routes() : Severity::warning, names,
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
          !cluster_.nodes[vertex.node].is_reflector() && !graph_.has_mesh_peers(vertex)) {
        dependants[graph_.vertices[vertex.links.front().to].node].push_back(vertex.node);
      }
    }
    for (const auto& [id, clients] : dependants) {
      const std::string& name = cluster_.nodes[id].name;
      findings_.push_back({"single_reflector",
                           Severity::warning,
                           {name},
                           fmt::format("{} is the only route reflector of {}: while it is down, no routes are learnt "
                                       "there. Add a second reflector.",
                                       name, listing(all_like(clients)))});
    }
  }

  [[nodiscard]] Finding describe(const Misfit& misfit, Strings names) const {
    const std::string& peering = misfit.session.source->name;
    const std::string& node = cluster_.nodes[misfit.node].name;
    const std::string& peer = cluster_.nodes[*misfit.session.peer].name;
    if (misfit.reason == Misfit::Reason::wrong_as) {
      return {"as_mismatch", Severity::error, std::move(names),
              fmt::format("By BGPPeer {}, {} expects AS {} of {}, which presents AS {}, so the session can't come up. "
                          "Correct the BGPPeer's asNumber or localASNumber, or the Node's AS number.",
                          peering, node, misfit.session.as_number, peer, misfit.actual_as)};
    }
    if (misfit.reason == Misfit::Reason::unanswered) {
      return {
          "one_sided_session", Severity::error, std::move(names),
          fmt::format("BGPPeer {} gives {} a session to {}, which has none back, so it can't come up. Add a BGPPeer "
                      "for the other direction, or remove 'reversePeering: Manual'.",
                      peering, node, peer)};
    }
    return {"duplicate_session", Severity::warning, std::move(names),
            fmt::format("BGPPeer {} gives {} a second session to {}. BIRD starts only one, and after a restart it "
                        "withholds routes while it waits for the other. Remove the BGPPeer, or the mesh or the other "
                        "BGPPeer that also joins them.",
                        peering, node, peer)};
  }

  void check_misfits() {
    std::map<std::pair<std::string_view, Misfit::Reason>, std::pair<const Misfit*, NodeSet>> by_cause;
    for (const Misfit& misfit : graph_.misfits) {
      NodeSet& nodes =
          by_cause.try_emplace({misfit.session.source->name, misfit.reason}, &misfit, NodeSet()).first->second.second;
      nodes.insert(nodes.end(), {misfit.node, *misfit.session.peer});
    }
    for (const auto& [cause, found] : by_cause) {
      findings_.push_back(describe(*found.first, all_like(found.second)));
    }
  }

  const Topology& topology_;
  const Cluster& cluster_;
  const Graph& graph_;
  Findings findings_;
};

}  // namespace

Findings check_routing(const Topology& topology) {
  // A fault that both families have is reported once.
  Findings findings;
  Strings scopes;
  std::map<std::tuple<std::string, Severity, Strings>, size_t> in_ipv4;
  for (const Graph& graph : topology.graphs) {
    for (Finding& finding : RoutingChecks(topology, graph).run()) {
      std::tuple key(finding.msg, finding.severity, finding.nodes);
      if (graph.family == 4) {
        in_ipv4.emplace(std::move(key), findings.size());
      } else if (const auto same = in_ipv4.find(key); same != in_ipv4.end()) {
        scopes[same->second] += " and IPv6";
        continue;
      }
      findings.push_back(std::move(finding));
      scopes.push_back(fmt::format("IPv{}", graph.family));
    }
  }
  for (size_t index = 0; index < findings.size(); ++index) {
    findings[index].msg = fmt::format("{}: {}", scopes[index], findings[index].msg);
  }
  return findings;
}

}  // namespace tortie::topology
