#include "bgp/topology/graph.hpp"

#include <algorithm>

namespace tortie::topology {
namespace {

using Sessions = std::vector<Session>;

/// BIRD hands an incoming connection to the first protocol for that address, whatever its port.
const Session* first_towards(const Sessions& sessions, const Address& address) {
  const auto found = std::ranges::lower_bound(sessions, address, {}, &Session::address);
  return found != sessions.end() && found->address == address ? &*found : nullptr;
}

Link link_over(const Session& session) {
  return {.own_as = session.local_as_number,
          .their_as = session.as_number,
          .they_are_client = session.client,
          .ours = session.source};
}

std::vector<Link> kinds_of_outside_link(const Filters& filters, const Sessions& sessions, int family) {
  std::vector<Link> links;
  for (const Session& session : sessions) {
    const auto is_alike = [&](const Link& link) {
      return link.is_internal() == session.is_internal() &&
             filters.effect_of(link.ours->filters) == filters.effect_of(session.source->filters);
    };
    if (session.address.family == family && std::ranges::none_of(links, is_alike)) {
      links.push_back(link_over(session));
    }
  }
  return links;
}

bool accepts_own_as(const Session& session) {
  return session.source->allows_own_as && session.source->peer_ip &&
         session.source->peer_ip->address == session.address;
}

/// One misfit for each end of a mesh session that can't come up is enough to name them all.
void join_mesh(const Cluster& cluster, Graph& graph) {
  std::vector<bool> named(graph.vertices.size());
  for (const uint32_t index : graph.mesh) {
    Vertex& vertex = graph.vertices[index];
    vertex.has_mesh_peers = std::ranges::any_of(graph.mesh, [&](uint32_t other) {
      return other != index && cluster.mesh_fits(vertex.node, graph.vertices[other].node);
    });
    if (!cluster.mesh_mistakes_as) {
      continue;
    }
    for (const uint32_t other : graph.mesh) {
      const NodeId peer = graph.vertices[other].node;
      const Session session{.as_number = cluster.mesh_as(vertex.node, peer), .peer = peer};
      if (session.as_number != cluster.nodes[peer].as_number && !(named[index] && named[other])) {
        named[index] = named[other] = true;
        graph.misfits.push_back({Misfit::Reason::wrong_as, vertex.node, session, cluster.nodes[peer].as_number});
      }
    }
  }
}

}  // namespace

Graph::Graph(const Cluster& cluster, const Peerings& peerings, const NodeSet& members, int address_family)
    : family(address_family) {
  std::vector<Sessions> sessions;
  std::vector<uint32_t> vertex_of(cluster.nodes.size());
  for (const NodeId id : members) {
    if (!cluster.nodes[id].address(family)) {
      continue;
    }
    vertex_of[id] = static_cast<uint32_t>(vertices.size());
    vertices.push_back(
        {id, cluster.in_mesh(id), {}, kinds_of_outside_link(cluster.filters, peerings.outside_sessions(id), family)});
    if (cluster.in_mesh(id)) {
      mesh.push_back(vertex_of[id]);
    }
    sessions.push_back(peerings.node_sessions(id));
    std::erase_if(sessions.back(), [&](const Session& session) { return session.address.family != family; });
    in_use = in_use || mesh.size() > 1 || !sessions.back().empty() || !vertices.back().outside.empty();
  }

  join_mesh(cluster, *this);
  for (Vertex& vertex : vertices) {
    const Sessions& own = sessions[vertex_of[vertex.node]];
    for (const Session& session : own) {
      const uint32_t far_end = vertex_of[*session.peer];
      const Session* answer = first_towards(sessions[far_end], *cluster.nodes[vertex.node].address(family));
      const uint32_t actual_as = answer != nullptr ? answer->local_as_number : cluster.nodes[*session.peer].as_number;
      const auto misfit = [&](Misfit::Reason reason) { misfits.push_back({reason, vertex.node, session, actual_as}); };
      if (session.as_number != actual_as) {
        misfit(Misfit::Reason::wrong_as);
      } else if ((vertex.in_mesh && vertices[far_end].in_mesh) || &session != first_towards(own, session.address)) {
        misfit(Misfit::Reason::doubled);
      } else if (answer == nullptr) {
        misfit(Misfit::Reason::unanswered);
      } else if (answer->as_number == session.local_as_number) {
        Link link = link_over(session);
        link.to = far_end;
        link.we_are_client = answer->client;
        link.they_allow_own_as = accepts_own_as(*answer);
        link.theirs = answer->source;
        vertex.links.push_back(link);
      }
    }
  }
}

}  // namespace tortie::topology
