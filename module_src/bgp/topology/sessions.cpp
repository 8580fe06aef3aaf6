#include "bgp/topology/sessions.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace tortie::topology {
namespace {

/// confd's nodesWithIPPortAndAS, which holds a port against the cluster's even when the node has its own.
NodeSet recognised_at(const Cluster& cluster, const Peer& peer) {
  const uint16_t port = peer.peer_ip->port;
  NodeSet found;
  for (const NodeId id : cluster.holders(peer.peer_ip->address)) {
    const Node& node = cluster.nodes[id];
    const auto fits = [port](uint16_t listening) { return port == 0 || listening == 0 || listening == port; };
    if (peer.canonical_ip && node.as_number == (peer.as_number != 0 ? peer.as_number : cluster.as_number) &&
        fits(node.port) && fits(cluster.port)) {
      found.push_back(id);
    }
  }
  return found;
}

/// The node that a peerIP leads to. On a port where its BIRD doesn't listen, some other daemon is meant.
std::optional<NodeId> node_behind(const Cluster& cluster, const Peer& peer) {
  const uint16_t port = peer.peer_ip->port;
  for (const NodeId id : cluster.holders(peer.peer_ip->address)) {
    const uint16_t listening = cluster.nodes[id].port;
    if (port == 0 || port == (listening != 0 ? listening : default_port)) {
      return id;
    }
  }
  const NodeSet recognised = recognised_at(cluster, peer);
  return recognised.empty() ? std::nullopt : std::optional(recognised.front());
}

bool leads_outside(const Cluster& cluster, const Peer& peer) { return peer.peer_ip && !node_behind(cluster, peer); }

Session session_to_peer_ip(const Cluster& cluster, const Node& local, const Peer& peer, SessionType type) {
  Session session{
      .address = peer.peer_ip->address,
      .port = peer.peer_ip->port,
      .type = type,
      .as_number = peer.as_number,
      .local_as_number = peer.local_as_number != 0 ? peer.local_as_number : local.as_number,
      .peer = node_behind(cluster, peer),
      .source = &peer,
  };
  if (const NodeSet recognised = recognised_at(cluster, peer); session.port == 0 && !recognised.empty()) {
    session.port = cluster.nodes[recognised.front()].port;
  }
  // confd doesn't look up the cluster ID behind a peerIP, so even a reflector of the same cluster becomes a client.
  session.client = local.is_reflector() && session.is_internal();
  return session;
}

/// confd's nodeAsBGPPeers, which takes neither localASNumber nor numAllowedLocalASNumbers from the BGPPeer.
Session session_to_node(const Cluster& cluster, const Node& local, NodeId id, int family, SessionType type) {
  const Node& remote = cluster.nodes[id];
  return {
      .address = *remote.address(family),
      .port = remote.port,
      .type = type,
      .as_number = remote.as_number,
      .local_as_number = local.as_number,
      .peer = id,
      .client = local.is_reflector() && remote.as_number == local.as_number && remote.cluster_id != local.cluster_id,
  };
}

bool can_reach(const Node& local, const std::optional<Address>& address) {
  return address && local.address(address->family) && local.address(address->family) != address;
}

/// Of sessions to one address and port, the first stays. confd's keys don't tell port 179 from none.
void drop_repeats(std::vector<Session>& sessions) {
  const auto key = [](const Session& session) {
    return std::pair(session.address, session.port == default_port ? 0 : session.port);
  };
  std::ranges::stable_sort(sessions, {}, key);
  sessions.erase(std::ranges::unique(sessions, {}, key).begin(), sessions.end());
}

}  // namespace

std::string_view name_of(SessionType type) {
  constexpr std::array<std::string_view, 3> names = {"mesh", "global", "node"};
  return names.at(static_cast<size_t>(type));
}

bool is_passive(const Cluster& cluster, const Node& local, const Session& session) {
  // confd's CalicoNode is set only for a peerIP, and read only for a global BGPPeer.
  const bool one_way =
      session.type == SessionType::mesh || (session.type == SessionType::global && session.source->peer_ip &&
                                            session.source->canonical_ip && !cluster.holders(session.address).empty());
  return one_way && session.address.text() > local.address(session.address.family)->text();
}

Peerings::Peerings(const Cluster& cluster, NodeSet members)
    : cluster_(cluster),
      selection_(cluster, std::move(members)),
      memberships_(cluster.nodes.size()),
      addressed_(cluster.nodes.size()) {
  const std::vector<Bundle> all = bundles();
  for (const SessionType type : {SessionType::global, SessionType::node}) {
    for (const auto& [peer, locals] : all) {
      if (peer->is_global() == (type == SessionType::global)) {
        add(*locals, {type, peer, peer->peer_ip ? nullptr : &selection_.matching(peer->peer_selector)});
      }
    }
  }
  for (const Bundle& bundle : all) {
    if (bundle.source->reversed) {
      add_reverse(bundle);
    }
  }
  std::ranges::sort(stated_as_numbers_);
}

const NodeSet& Peerings::locals_of(const Peer& peer) {
  if (peer.is_global()) {
    return selection_.members();
  }
  return peer.node_selector.empty() ? selection_.named(peer.node) : selection_.matching(peer.node_selector);
}

// With a BGPPeer from each node to the reflectors, the nodes are still alike. Bundling lets them be seen so.
std::vector<Peerings::Bundle> Peerings::bundles() {
  using Key = std::tuple<bool, std::string, Address, uint16_t, uint32_t, uint32_t, bool, bool, bool, Strings, size_t>;
  std::map<Key, size_t> numbers;
  std::vector<std::pair<const Peer*, std::set<const NodeSet*>>> parts;
  for (const Peer& peer : cluster_.peers) {
    if (peer.defect.empty() && !peer.local_workloads && !locals_of(peer).empty()) {
      const PeerAddress remote = peer.peer_ip.value_or(PeerAddress());
      const Key key(peer.is_global(), peer.peer_selector, remote.address, remote.port, peer.as_number,
                    peer.local_as_number, peer.allows_own_as, peer.reversed, peer.canonical_ip,
                    leads_outside(cluster_, peer) ? peer.filters : Strings(), cluster_.filters.effect_of(peer.filters));
      const auto [entry, is_new] = numbers.try_emplace(key, parts.size());
      if (is_new) {
        parts.push_back({&peer, {}});
      }
      parts[entry->second].second.insert(&locals_of(peer));
    }
  }

  std::vector<Bundle> result;
  for (const auto& [peer, sets] : parts) {
    if (sets.size() == 1) {
      result.push_back({peer, *sets.begin()});
      continue;
    }
    std::set<NodeId> all;
    for (const NodeSet* set : sets) {
      all.insert(set->begin(), set->end());
    }
    result.push_back({peer, &made_sets_.emplace_back(all.begin(), all.end())});
  }
  return result;
}

Peerings::Roles& Peerings::roles_of(const NodeSet& set) {
  const auto [entry, is_new] = set_numbers_.try_emplace(&set, roles_.size());
  if (is_new) {
    roles_.emplace_back();
    for (const NodeId id : set) {
      memberships_[id].push_back(entry->second);
    }
  }
  return roles_[entry->second];
}

void Peerings::add(const NodeSet& locals, Rule rule) {
  const size_t number = rules_.size();
  rules_.push_back(rule);
  Roles& roles = roles_of(locals);
  if (leads_outside(cluster_, *rule.source)) {
    roles.towards_outside.push_back(number);
    return;
  }
  roles.towards_nodes.push_back(number);
  roles.between_nodes = true;
  if (rule.remotes != nullptr) {
    roles_of(*rule.remotes).between_nodes = true;
    return;
  }
  for (const NodeId id : cluster_.holders(rule.source->peer_ip->address)) {
    addressed_[id] = true;
  }
  stated_as_numbers_.push_back(rule.source->as_number);
  stated_as_numbers_.push_back(rule.source->local_as_number);
}

void Peerings::add_reverse(const Bundle& bundle) {
  const Peer& peer = *bundle.source;
  if (!peer.peer_ip) {
    add(selection_.matching(peer.peer_selector), {SessionType::node, &peer, bundle.locals});
    return;
  }
  for (const NodeId id : recognised_at(cluster_, peer)) {
    add(selection_.named(cluster_.nodes[id].name),
        {SessionType::node, &peer, bundle.locals, peer.peer_ip->address.family});
  }
}

std::vector<Session> Peerings::spell_out(NodeId id, std::vector<size_t> Roles::*which) const {
  std::vector<size_t> numbers;
  for (const size_t set : memberships_[id]) {
    std::ranges::copy(roles_[set].*which, std::back_inserter(numbers));
  }
  std::ranges::sort(numbers);

  const Node& local = cluster_.nodes[id];
  std::vector<Session> found;
  for (const size_t number : numbers) {
    const Rule& rule = rules_[number];
    if (rule.remotes == nullptr) {
      if (can_reach(local, rule.source->peer_ip->address)) {
        found.push_back(session_to_peer_ip(cluster_, local, *rule.source, rule.type));
      }
      continue;
    }
    for (const NodeId remote : *rule.remotes) {
      for (const int family : families) {
        if ((rule.family == 0 || rule.family == family) && can_reach(local, cluster_.nodes[remote].address(family))) {
          found.push_back(session_to_node(cluster_, local, remote, family, rule.type));
          found.back().source = rule.source;
        }
      }
    }
  }
  drop_repeats(found);
  return found;
}

std::vector<Session> Peerings::sessions(NodeId id) const {
  const Node& local = cluster_.nodes[id];
  std::vector<Session> found;
  if (cluster_.in_mesh(id)) {
    for (const NodeId remote : selection_.members()) {
      for (const int family : families) {
        if (cluster_.in_mesh(remote) && can_reach(local, cluster_.nodes[remote].address(family))) {
          found.push_back(session_to_node(cluster_, local, remote, family, SessionType::mesh));
          found.back().as_number = cluster_.mesh_as(id, remote);
        }
      }
    }
    drop_repeats(found);
  }
  std::ranges::copy(node_sessions(id), std::back_inserter(found));
  std::ranges::copy(outside_sessions(id), std::back_inserter(found));
  std::ranges::stable_sort(found, {}, &Session::address);
  return found;
}

std::vector<size_t> Peerings::involvement(NodeId id) const {
  std::vector<size_t> sets;
  std::ranges::copy_if(memberships_[id], std::back_inserter(sets),
                       [&](size_t set) { return roles_[set].between_nodes; });
  return sets;
}

bool Peerings::states(uint32_t as_number) const { return std::ranges::binary_search(stated_as_numbers_, as_number); }

}  // namespace tortie::topology
