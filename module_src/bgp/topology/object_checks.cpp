#include <fmt/format.h>

#include <algorithm>

#include "bgp/topology/topology.hpp"

namespace tortie::topology {
namespace {

void check_addresses(const Cluster& cluster, Findings& findings) {
  for (const NodeId id : cluster.everyone()) {
    for (const int family : families) {
      const auto& address = cluster.nodes[id].address(family);
      const auto holders = address ? cluster.holders(*address) : std::span<const NodeId>();
      if (holders.size() < 2 || holders.front() != id) {
        continue;
      }
      const Strings names = cluster.names({holders.begin(), holders.end()});
      const Node& last = cluster.nodes[holders.back()];
      findings.push_back({Code::duplicate_address,
                          Severity::error,
                          names,
                          fmt::format("Nodes {} have the same address, {}, and calico-node refuses to start on an "
                                      "address that another Node holds. Correct the address, or find the Node whose "
                                      "machine is gone: {}.",
                                      listing(names), address->text(), repair_for(last.stale ? last.name : "NAME")),
                          {},
                          {family}});
    }
  }
}

void check_stale_nodes(const Cluster& cluster, Findings& findings) {
  for (const Node& node : cluster.nodes) {
    if (!node.stale) {
      continue;
    }
    // Only a warning: with etcd, Calico also runs on hosts that are no Kubernetes nodes.
    const std::string advice =
        node.has_address()
            ? fmt::format(
                  "If its machine is gone, each peer that restarts withholds its routes while it waits for it; {}.",
                  repair_for(node.name))
            : fmt::format(
                  "It has no BGP address, so it holds nothing up. If its machine is gone, the role calico_remove_node "
                  "with calico_remove_node_name: {} removes it and frees its IPAM blocks.",
                  node.name);
    findings.push_back({Code::stale_node,
                        Severity::warning,
                        {node.name},
                        fmt::format("Calico's Node {} has no Kubernetes Node. {}", node.name, advice)});
  }
}

void check_node_names(const Cluster& cluster, Findings& findings) {
  // Each suggestion compares a name with every Node's.
  size_t suggestions_left = 10;
  const Strings known = cluster.names(cluster.everyone());
  for (const Peer& peer : cluster.peers) {
    if (peer.node.empty() || !peer.node_selector.empty() || cluster.find(peer.node)) {
      continue;
    }
    std::string suggestion;
    if (suggestions_left > 0) {
      --suggestions_left;
      suggestion = did_you_mean(peer.node, known);
    }
    findings.push_back({Code::unknown_node,
                        Severity::warning,
                        {peer.node},
                        fmt::format("BGPPeer {} is for the node {}, and there is no such Node.{} Correct spec.node, or "
                                    "delete the BGPPeer if the node has left.",
                                    peer.name, quote(peer.node), suggestion),
                        {peer.ref()}});
  }
}

void check_peer(const Peer& peer, Topology& topology, Findings& findings) {
  if (!peer.defect.empty()) {
    findings.push_back({Code::invalid_peer,
                        Severity::error,
                        {},
                        fmt::format("Calico ignores BGPPeer {}. Correct or delete it: {}", peer.name, peer.defect),
                        {peer.ref()}});
    return;
  }
  Strings empty;
  for (const auto& [field, selector] :
       {std::pair("nodeSelector", &peer.node_selector), std::pair("peerSelector", &peer.peer_selector)}) {
    if (!selector->empty() && topology.peerings.selection().matching(*selector).empty()) {
      empty.push_back(fmt::format("{} \"{}\"", field, excerpt(*selector)));
    }
  }
  if (!empty.empty()) {
    findings.push_back({Code::empty_selector,
                        Severity::warning,
                        {},
                        fmt::format("BGPPeer {} gives no session, because no Node matches its {}. Label the Nodes that "
                                    "it is meant for, correct the selector, or delete the BGPPeer.",
                                    peer.name, join(empty, " or its ")),
                        {peer.ref()}});
  }
  // Towards a node, the check of the sessions' two ends says which number is right.
  if (peer.peer_ip && peer.as_number == 0 && topology.cluster.holders(peer.peer_ip->address).empty()) {
    findings.push_back({Code::as_mismatch,
                        Severity::error,
                        {},
                        fmt::format("BGPPeer {} has no asNumber, so Calico expects AS 0 at {}, which BIRD refuses. Set "
                                    "spec.asNumber to that router's AS.",
                                    peer.name, peer.peer_ip->address.text()),
                        {peer.ref()},
                        {peer.peer_ip->address.family}});
  }
}

}  // namespace

Findings check_objects(Topology& topology) {
  Findings findings;
  check_addresses(topology.cluster, findings);
  check_stale_nodes(topology.cluster, findings);
  check_node_names(topology.cluster, findings);
  for (const Peer& peer : topology.cluster.peers) {
    check_peer(peer, topology, findings);
  }
  return findings;
}

}  // namespace tortie::topology
