#pragma once

#include <set>

#include "bgp/topology/sessions.hpp"

namespace tortie::topology {

/// A session that can come up, as one of its ends sees it.
struct Link {
  /// An index into Graph::vertices.
  uint32_t to = 0;
  uint32_t own_as = 0;
  uint32_t their_as = 0;
  bool they_are_client = false;
  bool we_are_client = false;
  bool they_allow_own_as = false;
  /// The BGPPeers that give each end its filters. Nothing in the mesh, or for a router.
  const Peer* ours = nullptr;
  const Peer* theirs = nullptr;

  [[nodiscard]] bool is_internal() const { return own_as == their_as; }
};

struct Vertex {
  NodeId node = 0;
  bool in_mesh = false;
  /// Those of the mesh are implied.
  std::vector<Link> links;
  /// One of each kind that it has with outside routers: internal or external, and by the effect of its filters.
  std::vector<Link> outside;
  bool has_mesh_peers = false;

  [[nodiscard]] bool is_isolated() const { return links.empty() && outside.empty() && !has_mesh_peers; }
};

/// A session of `node` towards another node, whose two ends don't fit together.
struct Misfit {
  enum class Reason {
    /// The peer presents `actual_as`.
    wrong_as,
    /// The peer has no session towards `node`.
    unanswered,
    /// It is one of two towards the same peer.
    doubled,
  };
  Reason reason;
  NodeId node;
  Session session;
  uint32_t actual_as = 0;
};

/// Who can exchange routes with whom in one address family, among the members of `peerings`.
struct Graph {
  Graph(const Cluster& cluster, const Peerings& peerings, const NodeSet& members, int address_family);

  /// Whether the mesh's own session between two of its vertices can come up.
  [[nodiscard]] bool meshes(const Cluster& cluster, uint32_t one, uint32_t other) const {
    return one != other && cluster.mesh_fits(vertices[one].node, vertices[other].node) &&
           !displaced.contains({one, other});
  }

  int family;
  std::vector<Vertex> vertices;
  /// The vertices that are in the mesh.
  std::vector<uint32_t> mesh;
  /// Pairs of those, in both orders, of which one runs a global session in place of the mesh's.
  std::set<std::pair<uint32_t, uint32_t>> displaced;
  std::vector<Misfit> misfits;
  /// Whether any node has a session at all, sound or not.
  bool in_use = false;
};

}  // namespace tortie::topology
