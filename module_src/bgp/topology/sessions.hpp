#pragma once

#include <deque>

#include "bgp/topology/selection.hpp"

namespace tortie::topology {

enum class SessionType { mesh, global, node };

std::string_view name_of(SessionType type);

/// One BGP protocol in a node's BIRD configuration.
struct Session {
  Address address;
  /// 0 when the configuration names none.
  uint16_t port = 0;
  SessionType type = SessionType::mesh;
  uint32_t as_number = 0;
  uint32_t local_as_number = 0;
  /// Nothing for a router outside the cluster.
  std::optional<NodeId> peer;
  /// The peer is a route reflector client of this node.
  bool client = false;
  /// Nothing in the mesh.
  const Peer* source = nullptr;

  [[nodiscard]] bool is_internal() const { return as_number == local_as_number; }
};

/// Whether `local` waits for the peer to connect. Where one end does, it is the one whose address is less as a text.
bool is_passive(const Cluster& cluster, const Node& local, const Session& session);

/// The sessions that confd renders (its updatePeersV1 and processPeers), kept as rules and spelt out for one node at a
/// time, since all of them together number nodes squared.
class Peerings {
 public:
  /// As if the cluster had only `members`.
  Peerings(const Cluster& cluster, NodeSet members);
  Peerings(const Peerings&) = delete;
  Peerings& operator=(const Peerings&) = delete;

  /// Every session of a node, in order of address.
  [[nodiscard]] std::vector<Session> sessions(NodeId id) const;
  /// Those that BGPPeers give it towards other nodes.
  [[nodiscard]] std::vector<Session> node_sessions(NodeId id) const { return spell_out(id, &Roles::towards_nodes); }
  /// Those that BGPPeers give it towards routers outside the cluster.
  [[nodiscard]] std::vector<Session> outside_sessions(NodeId id) const {
    return spell_out(id, &Roles::towards_outside);
  }

  /// Equal for two nodes that every peering between nodes treats alike. Empty for one that none involves.
  [[nodiscard]] std::vector<size_t> involvement(NodeId id) const;
  /// Whether a peerIP is this node's address.
  [[nodiscard]] bool is_addressed(NodeId id) const { return addressed_[id]; }
  /// Whether a peering between nodes states this AS number.
  [[nodiscard]] bool states(uint32_t as_number) const;
  [[nodiscard]] Selection& selection() { return selection_; }

 private:
  /// Some nodes each get a session to each of `remotes`, or else to the source's peerIP.
  struct Rule {
    SessionType type;
    const Peer* source;
    const NodeSet* remotes = nullptr;
    /// 0 for both.
    int family = 0;
  };
  /// The rules that give sessions to one set of nodes.
  struct Roles {
    std::vector<size_t> towards_nodes;
    std::vector<size_t> towards_outside;
    bool between_nodes = false;
  };
  /// BGPPeers that differ only in the nodes that they are for.
  struct Bundle {
    const Peer* source;
    const NodeSet* locals;
  };

  const NodeSet& locals_of(const Peer& peer);
  std::vector<Bundle> bundles();
  Roles& roles_of(const NodeSet& set);
  void add(const NodeSet& locals, Rule rule);
  void add_reverse(const Bundle& bundle);
  [[nodiscard]] std::vector<Session> spell_out(NodeId id, std::vector<size_t> Roles::*which) const;

  const Cluster& cluster_;
  Selection selection_;
  std::deque<NodeSet> made_sets_;
  /// In order of precedence.
  std::vector<Rule> rules_;
  std::map<const NodeSet*, size_t> set_numbers_;
  std::deque<Roles> roles_;
  /// For each node, the numbers of the sets that it is in.
  std::vector<std::vector<size_t>> memberships_;
  std::vector<bool> addressed_;
  std::vector<uint32_t> stated_as_numbers_;
};

}  // namespace tortie::topology
