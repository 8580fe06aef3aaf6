#include "bgp/topology/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>

#include "calico/kinds/kinds.hpp"
#include "calico/values/selector.hpp"

namespace tortie::topology {
namespace {

template <typename Number>
Number number_at(const Json& root, JsonPath path) {
  const Json& value = dig(root, path);
  const int64_t number = value.is_number_integer() ? value.get<int64_t>() : 0;
  return number > 0 && number <= std::numeric_limits<Number>::max() ? static_cast<Number>(number) : Number{0};
}

uint32_t as_number_at(const Json& root, JsonPath path, uint32_t fallback) {
  const uint32_t number = parse_as_number(text_at(root, path)).value_or(number_at<uint32_t>(root, path));
  return number != 0 ? number : fallback;
}

std::optional<Address> address_at(const Json& root, JsonPath path, int family) {
  const auto network = parse_network_or_address(text_at(root, path));
  return network && network->address.family == family ? std::optional(network->address) : std::nullopt;
}

const std::string& resource_name(const Json& resource) { return text_at(resource, {"metadata", "name"}); }

const std::string& kubernetes_name(const Json& node) {
  if (const Json& references = dig(node, {"spec", "orchRefs"}); references.is_array()) {
    for (const Json& reference : references) {
      if (text_at(reference, {"orchestrator"}) == "k8s" && !text_at(reference, {"nodeName"}).empty()) {
        return text_at(reference, {"nodeName"});
      }
    }
  }
  return resource_name(node);
}

/// As confd's parseIPPort, for which a leading zero makes a port octal.
void read_peer_ip(std::string_view text, Peer& peer) {
  std::string_view host = text;
  uint16_t port = 0;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && !parse_address(text)) {
    const std::string_view digits = text.substr(colon + 1);
    const char* const end = digits.data() + digits.size();
    const auto [stop, failure] = std::from_chars(digits.data(), end, port, digits.starts_with('0') ? 8 : 10);
    host = text.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (failure != std::errc() || stop != end || (!bracketed && host.find(':') != std::string_view::npos)) {
      return;
    }
    host = bracketed ? host.substr(1, host.size() - 2) : host;
  }
  if (const auto address = parse_address(host)) {
    peer.peer_ip = {*address, port};
    peer.canonical_ip = host == address->text();
  }
}

std::string defect_of(const Peer& peer, const std::string& peer_ip) {
  for (const std::string* selector : {&peer.node_selector, &peer.peer_selector}) {
    if (const std::string error = selector_error(*selector); !error.empty()) {
      return fmt::format("the selector \"{}\" is invalid: {}", excerpt(*selector), error);
    }
  }
  if (!peer_ip.empty() && !peer.peer_ip) {
    return fmt::format(
        "peerIP {} {}", quote(peer_ip),
        parse_peer_address(peer_ip) ? "has a port with a leading zero, which confd reads as octal" : "is no address");
  }
  if (!peer.peer_ip && peer.peer_selector.empty() && !peer.local_workloads) {
    return "it has neither peerIP nor peerSelector";
  }
  return "";
}

Peer peer_from(const Json& resource) {
  const Json& spec = dig(resource, {"spec"});
  Peer peer{
      .name = resource_name(resource),
      .node = text_at(spec, {"node"}),
      .node_selector = text_at(spec, {"nodeSelector"}),
      .peer_selector = text_at(spec, {"peerSelector"}),
      .as_number = as_number_at(spec, {"asNumber"}, 0),
      .local_as_number = as_number_at(spec, {"localASNumber"}, 0),
      .allows_own_as = number_at<uint32_t>(spec, {"numAllowedLocalASNumbers"}) > 0,
      .reversed = text_at(spec, {"reversePeering"}) != "Manual",
      .local_workloads = !text_at(spec, {"localWorkloadSelector"}).empty(),
      .filters = filters_named_by(resource),
  };
  read_peer_ip(text_at(spec, {"peerIP"}), peer);
  peer.defect = defect_of(peer, text_at(spec, {"peerIP"}));
  if (!peer.peer_selector.empty()) {
    peer.peer_ip.reset();
    peer.canonical_ip = true;
  }
  return peer;
}

Node node_from(Json& resource, const Cluster& cluster) {
  const Json& bgp = dig(resource, {"spec", "bgp"});
  Node node{
      .name = resource_name(resource),
      .ipv4 = address_at(bgp, {"ipv4Address"}, 4),
      .ipv6 = address_at(bgp, {"ipv6Address"}, 6),
      .as_number = as_number_at(bgp, {"asNumber"}, cluster.as_number),
      .has_own_as = as_number_at(bgp, {"asNumber"}, 0) != 0,
      .cluster_id = text_at(bgp, {"routeReflectorClusterID"}),
      .port = cluster.port,
  };
  if (dig(resource, {"metadata", "labels"}).is_object()) {
    node.labels = std::move(resource["metadata"]["labels"]);
  }
  return node;
}

bool has_mixed_as_sources(const Cluster& cluster) {
  bool inherited = false;
  bool different = false;
  for (const NodeId id : cluster.everyone()) {
    if (cluster.in_mesh(id)) {
      inherited = inherited || !cluster.nodes[id].has_own_as;
      different = different || cluster.nodes[id].as_number != cluster.as_number;
    }
  }
  return inherited && different;
}

}  // namespace

Cluster::Cluster(Resources resources)
    : filters(resources), routing_ipv4_(routing_of(resources, 4)), routing_ipv6_(routing_of(resources, 6)) {
  for (const Json& configuration : resources.configurations) {
    if (resource_name(configuration) == "default") {
      mesh = dig(configuration, {"spec", "nodeToNodeMeshEnabled"}) != false;
      as_number = as_number_at(configuration, {"spec", "asNumber"}, default_as_number);
      port = number_at<uint16_t>(configuration, {"spec", "listenPort"});
    }
  }

  auto& alive = resources.kubernetes_nodes;
  if (alive) {
    std::ranges::sort(*alive);
  }
  nodes.reserve(resources.nodes.size());
  for (Json& resource : resources.nodes) {
    nodes.push_back(node_from(resource, *this));
    nodes.back().stale = alive && !std::ranges::binary_search(*alive, kubernetes_name(resource));
  }
  std::ranges::sort(nodes, {}, &Node::name);
  mesh_mistakes_as = resources.is_at_least(32) && has_mixed_as_sources(*this);
  global_before_mesh = resources.is_at_least(32);

  for (const Json& configuration : resources.configurations) {
    const std::string_view prefix = "node.";
    const std::string& name = resource_name(configuration);
    const auto id = name.starts_with(prefix) ? find(name.substr(prefix.size())) : std::nullopt;
    if (const auto own = number_at<uint16_t>(configuration, {"spec", "listenPort"}); id && own != 0) {
      nodes[*id].port = own;
    }
  }

  NodeSet stale_last = everyone();
  std::ranges::stable_partition(stale_last, [&](NodeId id) { return !nodes[id].stale; });
  for (const NodeId id : stale_last) {
    for (const int family : families) {
      if (const auto& address = nodes[id].address(family)) {
        holders_[*address].push_back(id);
      }
    }
  }

  std::ranges::transform(resources.peers, std::back_inserter(peers), peer_from);
  std::ranges::sort(peers, {}, &Peer::name);
}

std::optional<NodeId> Cluster::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(nodes, name, std::less<>(), &Node::name);
  if (found == nodes.end() || found->name != name) {
    return std::nullopt;
  }
  return static_cast<NodeId>(found - nodes.begin());
}

std::span<const NodeId> Cluster::holders(const Address& address) const {
  const auto found = holders_.find(address);
  return found == holders_.end() ? std::span<const NodeId>() : found->second;
}

NodeSet Cluster::everyone() const {
  NodeSet all(nodes.size());
  std::iota(all.begin(), all.end(), NodeId{0});
  return all;
}

Strings Cluster::names(const NodeSet& set) const {
  Strings result;
  result.reserve(set.size());
  for (const NodeId id : set) {
    result.push_back(nodes[id].name);
  }
  return result;
}

}  // namespace tortie::topology
