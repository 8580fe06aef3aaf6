#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "bgp/topology/filters.hpp"
#include "bgp/topology/pools.hpp"
#include "calico/values/address.hpp"

namespace tortie::topology {

/// An index into Cluster::nodes.
using NodeId = uint32_t;
/// In ascending order, which is the order of the names.
using NodeSet = std::vector<NodeId>;

inline constexpr std::array<int, 2> families = {4, 6};
inline constexpr uint32_t default_as_number = 64512;
inline constexpr uint16_t default_port = 179;

/// What BGP needs to know of a Node.
struct Node {
  std::string name;
  Json labels;
  std::optional<Address> ipv4;
  std::optional<Address> ipv6;
  /// Its own, or else the cluster's.
  uint32_t as_number = default_as_number;
  bool has_own_as = false;
  /// Empty unless it is a route reflector.
  std::string cluster_id;
  /// Its own listenPort, or else the cluster's, or else 0.
  uint16_t port = 0;
  /// Kubernetes is known to have no such Node.
  bool stale = false;

  [[nodiscard]] const std::optional<Address>& address(int family) const { return family == 4 ? ipv4 : ipv6; }
  [[nodiscard]] bool has_address() const { return ipv4 || ipv6; }
  [[nodiscard]] bool is_reflector() const { return !cluster_id.empty(); }
};

/// A BGPPeer. Empty texts and zeros are unset fields.
struct Peer {
  std::string name;
  std::string node;
  std::string node_selector;
  std::string peer_selector;
  std::optional<PeerAddress> peer_ip;
  /// confd looks for the Node behind a peerIP by its text, and so finds none behind any other spelling.
  bool canonical_ip = true;
  uint32_t as_number = 0;
  uint32_t local_as_number = 0;
  bool allows_own_as = false;
  bool reversed = true;
  /// It peers with pods, which the datastore doesn't tell us.
  bool local_workloads = false;
  Strings filters;
  /// Why Calico ignores it.
  std::string defect;

  [[nodiscard]] Ref ref() const { return {&kinds::bgp_peer, name}; }
  [[nodiscard]] bool is_global() const { return node.empty() && node_selector.empty(); }
};

class Cluster {
 public:
  /// Never throws: what can't be read counts as unset, as it does for confd.
  explicit Cluster(Resources resources);

  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const;
  /// The nodes that claim `address`, stale ones last. More than one is a fault.
  [[nodiscard]] std::span<const NodeId> holders(const Address& address) const;
  [[nodiscard]] NodeSet everyone() const;
  [[nodiscard]] Strings names(const NodeSet& set) const;
  [[nodiscard]] bool in_mesh(NodeId id) const { return mesh && !nodes[id].is_reflector() && nodes[id].has_address(); }
  [[nodiscard]] Routing routing(int family) const { return family == 4 ? routing_ipv4_ : routing_ipv6_; }
  /// The AS that the mesh makes `local` expect of `remote`.
  [[nodiscard]] uint32_t mesh_as(NodeId local, NodeId remote) const {
    return nodes[mesh_mistakes_as && !nodes[remote].has_own_as ? local : remote].as_number;
  }
  /// Whether the mesh session between two of its members can come up.
  [[nodiscard]] bool mesh_fits(NodeId one, NodeId other) const {
    return mesh_as(one, other) == nodes[other].as_number && mesh_as(other, one) == nodes[one].as_number;
  }

  Filters filters;
  /// Both are sorted by name.
  std::vector<Node> nodes;
  std::vector<Peer> peers;
  bool mesh = true;
  /// Since v3.32, confd's processMeshPeers takes the local AS for that of a peer which has none of its own. True only
  /// where that makes a difference.
  bool mesh_mistakes_as = false;
  /// Since v3.32, confd sorts the sessions by name. So of two to one peer, BIRD starts a global one and not the mesh's.
  bool global_before_mesh = false;
  uint32_t as_number = default_as_number;
  uint16_t port = 0;

 private:
  std::map<Address, NodeSet> holders_;
  Routing routing_ipv4_ = Routing::no_pools;
  Routing routing_ipv6_ = Routing::no_pools;
};

}  // namespace tortie::topology
