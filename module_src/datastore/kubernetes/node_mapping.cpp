#include "datastore/kubernetes/node_mapping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/kinds/kinds.hpp"
#include "calico/values/address.hpp"
#include "datastore/string_maps.hpp"

namespace tortie {
namespace {

enum class Form { text, ipv4, ipv6, ipv4_with_prefix, ipv6_with_prefix, mac, as_number };

/// A field of a Calico Node that lives in an annotation.
struct AnnotatedField {
  const char* annotation;
  const char* section;
  /// Null for a field directly in its section.
  const char* group;
  const char* name;
  Form form;

  [[nodiscard]] const Json& in(const Json& node) const {
    return group == nullptr ? dig(node, {section, name}) : dig(node, {section, group, name});
  }
  [[nodiscard]] Json& place(Json& node) const {
    return group == nullptr ? node[section][name] : node[section][group][name];
  }
};

constexpr std::array<AnnotatedField, 13> annotated_fields{{
    {"projectcalico.org/IPv4Address", "spec", "bgp", "ipv4Address", Form::ipv4_with_prefix},
    {"projectcalico.org/IPv6Address", "spec", "bgp", "ipv6Address", Form::ipv6_with_prefix},
    {"projectcalico.org/ASNumber", "spec", "bgp", "asNumber", Form::as_number},
    {"projectcalico.org/RouteReflectorClusterID", "spec", "bgp", "routeReflectorClusterID", Form::ipv4},
    {"projectcalico.org/IPv4IPIPTunnelAddr", "spec", "bgp", "ipv4IPIPTunnelAddr", Form::ipv4},
    {"projectcalico.org/IPv4VXLANTunnelAddr", "spec", nullptr, "ipv4VXLANTunnelAddr", Form::ipv4},
    {"projectcalico.org/VXLANTunnelMACAddr", "spec", nullptr, "vxlanTunnelMACAddr", Form::mac},
    {"projectcalico.org/IPv6VXLANTunnelAddr", "spec", nullptr, "ipv6VXLANTunnelAddr", Form::ipv6},
    {"projectcalico.org/VXLANTunnelMACAddrV6", "spec", nullptr, "vxlanTunnelMACAddrV6", Form::mac},
    {"projectcalico.org/IPv4WireguardInterfaceAddr", "spec", "wireguard", "interfaceIPv4Address", Form::ipv4},
    {"projectcalico.org/IPv6WireguardInterfaceAddr", "spec", "wireguard", "interfaceIPv6Address", Form::ipv6},
    {"projectcalico.org/WireguardPublicKey", "status", nullptr, "wireguardPublicKey", Form::text},
    {"projectcalico.org/WireguardPublicKeyV6", "status", nullptr, "wireguardPublicKeyV6", Form::text},
}};

constexpr const char* interfaces_annotation = "projectcalico.org/Interfaces";

/// The field's value, or null when the annotation isn't in its form.
Json field_value(const std::string& text, Form form) {
  if (form == Form::as_number) {
    const auto number = parse_as_number(text);
    return number ? Json(*number) : Json();
  }
  bool valid = form == Form::text || (form == Form::mac && is_mac_address(text));
  if (form != Form::text && form != Form::mac) {
    const auto network = parse_network_or_address(text);
    const int family = form == Form::ipv4 || form == Form::ipv4_with_prefix ? 4 : 6;
    const bool host_bits_allowed = form == Form::ipv4_with_prefix || form == Form::ipv6_with_prefix;
    valid = network && network->address.family == family && (host_bits_allowed || network->masked() == *network);
  }
  return valid ? Json(text) : Json();
}

/// Calico's own labels or annotations, which it keeps as JSON in one annotation. Nothing when that is malformed.
std::optional<Json> calico_map(const Json& annotations, const std::string& key) {
  const std::string& text = text_at(annotations, {key});
  auto parsed = text.empty() ? std::optional(Json()) : parse_annotation(text);
  return parsed && is_string_map(*parsed) ? std::move(parsed) : std::nullopt;
}

/// Takes the labels out of `raw`.
Json node_metadata(Json& raw, Journal& journal) {
  Json metadata = Json::object();
  for (const char* key : {"name", "uid", "resourceVersion", "creationTimestamp"}) {
    set_unless_empty(metadata, key, dig(raw, {key}));
  }
  for (const std::string map : {"labels", "annotations"}) {
    auto own = calico_map(dig(raw, {"annotations"}), "projectcalico.org/" + map);
    if (!own) {
      journal.warn(fmt::format("Node {}: the annotation projectcalico.org/{} is malformed, so Calico ignores it.",
                               text_at(raw, {"name"}), map));
    }
    set_unless_empty(metadata, map, std::move(own).value_or(Json()));
  }
  Json labels = std::move(raw["labels"]);
  metadata["annotations"][std::string(kube_labels_key)] = to_text(labels);
  if (labels.is_object() && !labels.empty()) {
    if (metadata.contains("labels")) {
      labels.get_ref<Json::object_t&>().merge(metadata["labels"].get_ref<Json::object_t&>());
    }
    metadata["labels"] = std::move(labels);
  }
  return metadata;
}

/// With host-local IPAM the tunnel takes the first address of the node's pod range.
void derive_tunnel_address(Json& node, const std::string& pod_cidr) {
  Json& spec = node["spec"];
  spec.erase("wireguard");
  Json bgp = dig(spec, {"bgp"});
  set_unless_empty(bgp, "ipv4IPIPTunnelAddr", nullptr);
  if (auto network = parse_network(pod_cidr); network && network->address.family == 4) {
    ++network->address.bytes[3];
    bgp["ipv4IPIPTunnelAddr"] = network->address.text();
    if (!text_at(node, {"status", "wireguardPublicKey"}).empty()) {
      spec["wireguard"]["interfaceIPv4Address"] = network->address.text();
    }
  }
  set_unless_empty(spec, "bgp", std::move(bgp));
}

Json node_addresses(const Json& node, const Json& raw) {
  Json addresses;
  const auto add = [&](const std::string& address, std::string_view type) {
    Json& entry = addresses.emplace_back();
    entry["address"] = address;
    entry["type"] = type;
  };
  for (const char* field : {"ipv4Address", "ipv6Address"}) {
    if (const std::string& address = text_at(node, {"spec", "bgp", field}); !address.empty()) {
      add(address, "CalicoNodeIP");
    }
  }
  for (const Json& entry : dig(raw, {"status", "addresses"})) {
    if (const std::string& type = text_at(entry, {"type"}); type == "InternalIP" || type == "ExternalIP") {
      add(text_at(entry, {"address"}), type);
    }
  }
  return addresses;
}

/// A value as its annotation holds it, or null for none.
Json annotation_text(const Json& value) {
  if (value.empty() || value == "") {
    return nullptr;
  }
  return value.is_string() ? value : Json(to_text(value));
}

}  // namespace

Json node_from_kubernetes(Json raw, TunnelAddress tunnel, Journal& journal) {
  Json node;
  node["kind"] = "Node";
  node["apiVersion"] = calico_api_version;
  node["metadata"] = node_metadata(raw["metadata"], journal);
  node["status"] = Json::object();
  Json& reference = node["spec"]["orchRefs"].emplace_back();
  reference["nodeName"] = text_at(raw, {"metadata", "name"});
  reference["orchestrator"] = "k8s";

  const Json& annotations = dig(raw, {"metadata", "annotations"});
  for (const AnnotatedField& field : annotated_fields) {
    const std::string& text = text_at(annotations, {field.annotation});
    if (text.empty()) {
      continue;
    }
    if (Json value = field_value(text, field.form); !value.is_null()) {
      field.place(node) = std::move(value);
    } else {
      journal.warn(fmt::format("Node {}: the annotation {} is not valid ({}), so Calico takes it as unset.",
                               text_at(raw, {"metadata", "name"}), field.annotation, quote(text)));
    }
  }
  if (const std::string& pod_cidr = text_at(raw, {"spec", "podCIDR"});
      tunnel == TunnelAddress::pod_cidr && !pod_cidr.empty()) {
    derive_tunnel_address(node, pod_cidr);
  }
  if (const std::string& text = text_at(annotations, {interfaces_annotation}); !text.empty()) {
    if (auto interfaces = parse_annotation(text); interfaces && interfaces->is_array()) {
      set_unless_empty(node["spec"], "interfaces", std::move(*interfaces));
    }
  }
  set_unless_empty(node["spec"], "addresses", node_addresses(node, raw));
  set_unless_empty(node["status"], "podCIDRs", dig(raw, {"spec", "podCIDRs"}));
  return node;
}

Json node_to_kubernetes(Json raw, const Json& before, const Json& after) {
  Json annotations = dig(raw, {"metadata", "annotations"});
  for (const AnnotatedField& field : annotated_fields) {
    if (field.in(before) != field.in(after)) {
      set_unless_empty(annotations, field.annotation, annotation_text(field.in(after)));
    }
  }
  if (const Json& interfaces = dig(after, {"spec", "interfaces"}); interfaces != dig(before, {"spec", "interfaces"})) {
    set_unless_empty(annotations, interfaces_annotation, annotation_text(interfaces));
  }
  for (const std::string map : {"labels", "annotations"}) {
    if (dig(before, {"metadata", map}) != dig(after, {"metadata", map})) {
      const std::string key = "projectcalico.org/" + map;
      Json own = calico_map(annotations, key).value_or(Json());
      copy_edits(dig(before, {"metadata", map}), dig(after, {"metadata", map}), own);
      set_unless_empty(annotations, key, annotation_text(own));
    }
  }
  set_unless_empty(raw["metadata"], "annotations", std::move(annotations));
  return raw;
}

Json mapped_part_of_node(const Json& raw) {
  Json part;
  for (const char* section : {"metadata", "spec", "status"}) {
    Json& kept = part[section] = Json::object();
    for (const auto& [key, value] : dig(raw, {section}).items()) {
      if (matters_in_node(2, key)) {
        kept[key] = value;
      }
    }
  }
  return part;
}

bool matters_in_node(size_t depth, std::string_view key) {
  // Depth 2 is inside metadata, spec and status.
  constexpr std::array<std::string_view, 9> wanted{"name",     "uid",         "resourceVersion", "creationTimestamp",
                                                   "labels",   "annotations", "podCIDR",         "podCIDRs",
                                                   "addresses"};
  return depth != 2 || std::ranges::find(wanted, key) != wanted.end();
}

bool matters_in_node_list(size_t depth, std::string_view key) { return depth < 3 || matters_in_node(depth - 2, key); }

}  // namespace tortie
