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
  return session.source != nullptr && session.source->allows_own_as && session.source->peer_ip &&
         session.source->peer_ip->address == session.address;
}

/// Links the two ends of a session, if each presents the AS that the other expects.
void join_ends(const Session& ours, const Session& theirs, uint32_t far_end, Vertex& vertex) {
  if (ours.as_number == theirs.local_as_number && theirs.as_number == ours.local_as_number) {
    Link link = link_over(ours);
    link.to = far_end;
    link.we_are_client = theirs.client;
    link.they_allow_own_as = accepts_own_as(theirs);
    link.theirs = theirs.source;
    vertex.links.push_back(link);
  }
}

void displace_mesh(const Cluster& cluster, const std::vector<Sessions>& sessions,
                   const std::vector<uint32_t>& vertex_of, Graph& graph) {
  std::map<std::pair<uint32_t, uint32_t>, const Session*> global;
  for (const uint32_t index : graph.mesh) {
    for (const Session& session : sessions[index]) {
      if (session.type == SessionType::global && cluster.in_mesh(*session.peer)) {
        const uint32_t other = vertex_of[*session.peer];
        global.try_emplace({index, other}, &session);
        graph.displaced.insert({{index, other}, {other, index}});
      }
    }
  }
  const auto running = [&](uint32_t from, uint32_t to) {
    const NodeId local = graph.vertices[from].node;
    const auto found = global.find({from, to});
    return found != global.end() ? *found->second
                                 : Session{.as_number = cluster.mesh_as(local, graph.vertices[to].node),
                                           .local_as_number = cluster.nodes[local].as_number};
  };
  for (const auto& [one, other] : graph.displaced) {
    join_ends(running(one, other), running(other, one), other, graph.vertices[one]);
  }
}

/// One misfit for each end of a mesh session that can't come up is enough to name them all.
void join_mesh(const Cluster& cluster, Graph& graph) {
  std::vector<bool> named(graph.vertices.size());
  for (const uint32_t index : graph.mesh) {
    Vertex& vertex = graph.vertices[index];
    vertex.has_mesh_peers =
        std::ranges::any_of(graph.mesh, [&](uint32_t other) { return graph.meshes(cluster, index, other); });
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

  if (cluster.global_before_mesh) {
    displace_mesh(cluster, sessions, vertex_of, *this);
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
      } else {
        join_ends(session, *answer, far_end, vertex);
      }
    }
  }
}

}  // namespace tortie::topology
