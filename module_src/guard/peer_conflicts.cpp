// confd's updatePeersV1 walks a Go map and keeps the first peering for each address. Global peers go before the others,
// so chance decides only among peers of one scope.

#include "guard/peer_conflicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/resource.hpp"

namespace tortie::guard {
namespace {

using topology::NodeId;
using topology::NodeSet;
using topology::Peer;

/// What a BGPPeer says of its sessions, apart from where they are.
Json session_settings(const Peer& peer, const Json& spec) {
  Json settings = as_written(kinds::bgp_peer, spec);
  if (!settings.is_object()) {
    return Json::object();
  }
  for (const char* field : {"node", "nodeSelector", "peerIP", "peerSelector", "reversePeering"}) {
    settings.erase(field);
  }
  if (!peer.peer_ip) {
    settings.erase("localASNumber");
    settings.erase("numAllowedLocalASNumbers");
  }
  const Json unset = {{"sourceAddress", "UseNodeIP"}, {"ttlSecurity", 0}, {"numAllowedLocalASNumbers", 0}};
  std::erase_if(settings.get_ref<Json::object_t&>(),
                [&](const auto& field) { return field.second.empty() || dig(unset, {field.first}) == field.second; });
  return settings;
}

Strings differing_fields(const Json& one, const Json& other) {
  Json both = one;
  both.update(other);
  Strings fields;
  for (const auto& field : both.items()) {
    if (dig(one, {field.key()}) != dig(other, {field.key()})) {
      fields.push_back(field.key());
    }
  }
  return fields;
}

NodeSet common_nodes(const NodeSet& one, const NodeSet& other) {
  NodeSet both;
  std::ranges::set_intersection(one, other, std::back_inserter(both));
  return both;
}

class ConflictSearch {
 public:
  ConflictSearch(View& view, topology::Topology& topology)
      : view_(view), cluster_(topology.cluster), selection_(topology.peerings.selection()) {}

  /// Among peers of one scope that have the same peerIP, or that all have a peerSelector.
  void search(const std::vector<const Peer*>& rivals, Findings& findings) {
    std::map<Json, std::vector<const Peer*>> by_settings;
    for (const Peer* peer : rivals) {
      Json settings = session_settings(*peer, view_.spec(kinds::bgp_peer, peer->name));
      if (auto finding = first_conflict(*peer, settings, by_settings)) {
        findings.push_back(std::move(*finding));
      }
      by_settings[std::move(settings)].push_back(peer);
    }
  }

 private:
  const NodeSet& locals_of(const Peer& peer) {
    return peer.node_selector.empty() && !peer.node.empty() ? selection_.named(peer.node)
                                                            : selection_.matching(peer.node_selector);
  }

  std::optional<Finding> first_conflict(const Peer& peer, const Json& settings,
                                        const std::map<Json, std::vector<const Peer*>>& earlier) {
    const NodeSet& locals = locals_of(peer);
    for (const auto& [theirs, others] : earlier) {
      if (theirs == settings) {
        continue;
      }
      for (const Peer* other : others) {
        if (!peer.node.empty() && !other->node.empty() && peer.node != other->node) {
          continue;
        }
        const NodeSet nodes = common_nodes(locals, locals_of(*other));
        if (const std::string remote = nodes.empty() ? "" : common_remote(peer, *other, nodes); !remote.empty()) {
          return describe(*other, peer, nodes, remote, differing_fields(theirs, settings));
        }
      }
    }
    return std::nullopt;
  }

  /// Where both lead one of `locals`, or "".
  std::string common_remote(const Peer& one, const Peer& other, const NodeSet& locals) {
    if (one.peer_ip) {
      return one.peer_ip->address.text();
    }
    for (const NodeId id :
         common_nodes(selection_.matching(one.peer_selector), selection_.matching(other.peer_selector))) {
      if (locals != NodeSet{id}) {
        return cluster_.nodes[id].name;
      }
    }
    return "";
  }

  [[nodiscard]] Finding describe(const Peer& one, const Peer& other, const NodeSet& nodes, const std::string& remote,
                                 const Strings& fields) const {
    const Strings names = cluster_.names(nodes);
    return {
        FindingCode::conflicting_peers,
        Severity::error,
        names,
        fmt::format("BGPPeers {} and {} both give {} a session to {}, and differ in {}. Calico picks one by chance, "
                    "and again at each change. Delete one, make them agree, or keep their nodes apart.",
                    one.name, other.name, listing(names), remote, listing(fields)),
        {one.ref(), other.ref()},
        one.peer_ip ? std::vector{one.peer_ip->address.family} : std::vector<int>()};
  }

  View& view_;
  const topology::Cluster& cluster_;
  topology::Selection& selection_;
};

}  // namespace

Findings conflicting_peers(View& view, topology::Topology& topology) {
  std::map<std::tuple<bool, std::optional<Address>, uint16_t>, std::vector<const Peer*>> by_remote;
  for (const Peer& peer : topology.cluster.peers) {
    if (peer.defect.empty() && !peer.local_workloads) {
      const PeerAddress remote = peer.peer_ip.value_or(PeerAddress());
      by_remote[{peer.is_global(), peer.peer_ip ? std::optional(remote.address) : std::nullopt,
                 remote.port == 0 ? topology::default_port : remote.port}]
          .push_back(&peer);
    }
  }
  Findings findings;
  ConflictSearch search(view, topology);
  for (const auto& [remote, rivals] : by_remote) {
    // The usual case, a peer for each host of a rack, needs no look at the settings.
    std::set<std::string_view> hosts;
    const auto has_own_host = [&](const Peer* peer) {
      return !peer->node.empty() && peer->node_selector.empty() && hosts.insert(peer->node).second;
    };
    if (rivals.size() > 1 && !std::ranges::all_of(rivals, has_own_host)) {
      search.search(rivals, findings);
    }
  }
  return findings;
}

}  // namespace tortie::guard
