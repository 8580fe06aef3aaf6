// The fields of every writable kind but FelixConfiguration. Rules between fields are in relations.cpp.

#include <algorithm>
#include <array>

#include "calico/schema/field.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array node_bgp{
    as_number("asNumber"),
    address("ipv4Address", text_rule::address_v4),
    address("ipv6Address", text_rule::address_v6),
    address("routeReflectorClusterID", text_rule::ipv4),
    text("ipv4IPIPTunnelAddr").calico_owned(),
};

constexpr std::array orchestrator_reference{
    text("nodeName"),
    text("orchestrator").imply_zero(),
};

constexpr std::array node{
    object("bgp", node_bgp).omit_zero(),
    object("orchRefs", orchestrator_reference).list(),
    text("ipv4VXLANTunnelAddr").calico_owned(),
    text("ipv6VXLANTunnelAddr").calico_owned(),
    text("vxlanTunnelMACAddr").calico_owned(),
    text("vxlanTunnelMACAddrV6").calico_owned(),
    object("wireguard", {}).calico_owned(),
    object("addresses", {}).list().calico_owned(),
    object("interfaces", {}).list().calico_owned(),
};

constexpr std::array secret_key{
    text("name"),
    text("key").imply_zero(),
    boolean("optional"),
};

constexpr std::array password{object("secretKeyRef", secret_key)};

constexpr std::array bgp_peer{
    text("node", text_rule::name).until(31),
    text("node", text_rule::object_name).since(32),
    text("nodeSelector", text_rule::selector).until(31),
    text("nodeSelector", text_rule::selector).longest(4096).since(32),
    address("peerIP", text_rule::peer_ip).until(31),
    address("peerIP", text_rule::peer_ip).longest(64).since(32),
    text("peerSelector", text_rule::selector).until(31),
    text("peerSelector", text_rule::selector).longest(4096).since(32),
    text("localWorkloadSelector", text_rule::selector).since(28).until(31),
    text("localWorkloadSelector", text_rule::selector).longest(4096).since(32),
    as_number("asNumber").omit_zero(),
    as_number("localASNumber").since(28),
    boolean("keepOriginalNextHop").omit_zero(),
    choice("nextHopMode", "Auto Self Keep").keep_zero().since(28),
    object("password", password),
    choice("sourceAddress", "UseNodeIP None"),
    duration("maxRestartTime"),
    duration("keepaliveTime").since(32),
    integer("numAllowedLocalASNumbers").between(-2147483648, 2147483647),
    integer("ttlSecurity").between(0, 255),
    address("reachableBy", text_rule::ip),
    text("filters", text_rule::name).list(),
    choice("reversePeering", "Auto Manual").keep_zero().since(28),
};

constexpr std::array service_range{
    address("cidr", text_rule::network).until(31),
    address("cidr", text_rule::cidr).since(32),
};

constexpr std::array named_community{
    text("name", text_rule::name).required(),
    text("value", text_rule::community).required(),
};

constexpr std::array prefix_advertisement{
    address("cidr", text_rule::network).required().until(31),
    address("cidr", text_rule::cidr).required().since(32),
    text("communities").list().required(),
};

constexpr std::array bgp_configuration{
    choice("logSeverityScreen", log_levels),
    boolean("nodeToNodeMeshEnabled"),
    as_number("asNumber"),
    object("serviceLoadBalancerIPs", service_range).list(),
    object("serviceExternalIPs", service_range).list(),
    object("serviceClusterIPs", service_range).list(),
    choice("serviceLoadBalancerAggregation", enabled_or_disabled).keep_zero().since(28),
    object("communities", named_community).list(),
    object("prefixAdvertisements", prefix_advertisement).list(),
    integer("listenPort").between(1, 65535).omit_zero(),
    object("nodeMeshPassword", password),
    duration("nodeMeshMaxRestartTime"),
    choice("bindMode", "None NodeIP").keep_zero(),
    text("ignoredInterfaces", text_rule::ignored_interface).set(),
    address("localWorkloadPeeringIPV4", text_rule::ipv4).since(28),
    address("localWorkloadPeeringIPV6", text_rule::ipv6).since(28),
    choice("programClusterRoutes", enabled_or_disabled).keep_zero().since(32),
    route_priority("ipv4NormalRoutePriority"),
    route_priority("ipv6NormalRoutePriority"),
};

constexpr std::array community_match{text("values", text_rule::filter_community).list().items(1, 1).required()};
constexpr std::array add_community{text("value", text_rule::filter_community).required()};
constexpr std::array prepend_as_path{as_number("prefix").list().items(1, 10).required()};
constexpr std::array set_priority{route_priority("value").required()};

constexpr std::array filter_operation{
    object("addCommunity", add_community),
    object("prependASPath", prepend_as_path),
    object("setPriority", set_priority),
};

constexpr auto filter_rule(TextRule network, TextRule cidr, std::size_t longest_cidr,
                           std::span<const Field> prefix_length) {
  return std::array{
      choice("action", "Accept Reject").required(),
      address("cidr", network).until(31),
      address("cidr", cidr).longest(longest_cidr).since(32),
      choice("matchOperator", "Equal NotEqual In NotIn"),
      object("prefixLength", prefix_length).since(28),
      choice("source", "RemotePeers"),
      text("interface", text_rule::interface_glob),
      choice("peerType", "eBGP iBGP").since(32),
      object("communities", community_match).since(32),
      as_number("asPathPrefix").list().since(32),
      route_priority("priority"),
      object("operations", filter_operation).list().items(1, 10).since(32),
  };
}

constexpr std::array prefix_length_v4{integer("min").between(0, 32), integer("max").between(0, 32)};
constexpr std::array prefix_length_v6{integer("min").between(0, 128), integer("max").between(0, 128)};
constexpr auto filter_rule_v4 = filter_rule(text_rule::network_v4, text_rule::cidr_v4, 18, prefix_length_v4);
constexpr auto filter_rule_v6 = filter_rule(text_rule::network_v6, text_rule::cidr_v6, 43, prefix_length_v6);

constexpr std::array bgp_filter{
    object("exportV4", filter_rule_v4).list(),
    object("importV4", filter_rule_v4).list(),
    object("exportV6", filter_rule_v6).list(),
    object("importV6", filter_rule_v6).list(),
};

constexpr std::string_view encapsulation_modes = "Never Always CrossSubnet";
constexpr std::string_view pool_uses = "Workload Tunnel LoadBalancer";

constexpr std::array ip_pool{
    address("cidr", text_rule::cidr).required(),
    integer("blockSize").omit_zero(),
    choice("ipipMode", encapsulation_modes),
    choice("vxlanMode", encapsulation_modes),
    boolean("natOutgoing").omit_zero(),
    boolean("disabled").omit_zero(),
    boolean("disableBGPExport").omit_zero(),
    text("nodeSelector", text_rule::pool_selector),
    text("namespaceSelector", text_rule::pool_selector).since(28),
    choice("allowedUses", pool_uses).set().until(31),
    choice("allowedUses", pool_uses).set().items(0, 10).since(32),
    choice("assignmentMode", "Automatic Manual").keep_zero().since(28),
};

constexpr std::array ip_reservation{
    address("reservedCIDRs", text_rule::address).set(),
};

}  // namespace
}  // namespace row

const Field* find_field(std::span<const Field> fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

std::span<const Field> spec_fields(std::string_view kind) {
  const std::array<std::pair<std::string_view, std::span<const Field>>, 7> tables{{
      {"Node", row::node},
      {"BGPPeer", row::bgp_peer},
      {"BGPConfiguration", row::bgp_configuration},
      {"BGPFilter", row::bgp_filter},
      {"FelixConfiguration", felix_fields()},
      {"IPPool", row::ip_pool},
      {"IPReservation", row::ip_reservation},
  }};
  for (const auto& [name, fields] : tables) {
    if (name == kind) {
      return fields;
    }
  }
  return {};
}

}  // namespace tortie
