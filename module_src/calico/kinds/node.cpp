#include <fmt/format.h>

#include <array>

#include "base/documents.hpp"
#include "calico/kinds/rules.hpp"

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

}  // namespace
}  // namespace row

namespace {

/// The labels that `node` has from Kubernetes, by its own account.
Json kubernetes_labels(const Json& node) {
  try {
    Json labels = parse_json(text_at(node, {"metadata", "annotations", kube_labels_key}), {"", ErrorKind::protocol});
    return labels.is_object() ? labels : Json::object();
  } catch (const Error&) {
    return Json::object();
  }
}

/// A Node is shown with Kubernetes' labels among Calico's.
void drop_kubernetes_labels(Json& node) {
  const Json listed = kubernetes_labels(node);
  for (const auto& [key, value] : listed.get_ref<const Json::object_t&>()) {
    if (value.is_string() && dig(node, {"metadata", "labels", key}) == value) {
      node["metadata"]["labels"].erase(key);
    }
  }
  if (dig(node, {"metadata", "annotations"}).is_object()) {
    node["metadata"]["annotations"].erase(std::string(kube_labels_key));
  }
}

void read_node_definition(Json& definition, Problems& problems) {
  if (dig(definition, {"spec", "bgp", "routeReflectorClusterID"}) == "") {
    problems.bad_value(ProblemCode::bad_value, "spec.bgp.routeReflectorClusterID", "",
                       "must be an IPv4 address. To remove it, give null");
  }
  // One that was removed since the definition was printed must not return as Calico's own.
  drop_kubernetes_labels(definition);
}

/// calico-node detects the rest of the spec, and overwrites it when it starts.
bool make_node_portable(Json& node) {
  drop_kubernetes_labels(node);
  Json spec = Json::object();
  for (const char* field : {"asNumber", "routeReflectorClusterID"}) {
    if (const Json& value = dig(node, {"spec", "bgp", field}); !value.is_null()) {
      spec["bgp"][field] = value;
    }
  }
  node["spec"] = std::move(spec);
  return !node["spec"].empty() || !dig(node, {"metadata", "labels"}).empty() ||
         !dig(node, {"metadata", "annotations"}).empty();
}

void keep_kubernetes_labels(const Json& stored, Json& desired) {
  if (const Json& mirror = dig(stored, {"metadata", "annotations", kube_labels_key}); !mirror.is_null()) {
    desired["metadata"]["annotations"][std::string(kube_labels_key)] = mirror;
  }
}

/// Kubernetes' label always wins, so a task that wants another value would never converge.
void check_shadowed_labels(const Json& desired, const Json& current, Problems& problems) {
  const Json shadowing = kubernetes_labels(current);
  for (const auto& [key, value] : shadowing.get_ref<const Json::object_t&>()) {
    const Json& wanted = dig(desired, {"metadata", "labels", key});
    if (value.is_string() && wanted != value && wanted != dig(current, {"metadata", "labels", key})) {
      problems.bad_value(ProblemCode::shadowed_label, member_path("metadata.labels", key), wanted,
                         fmt::format("is shadowed by the Kubernetes label of that name, which is {}. Change that "
                                     "label with kubectl",
                                     quote(text_at(value, {}))));
    }
  }
}

constexpr WriteRules node_rules{
    .fields = row::node,
    .read_definition = read_node_definition,
    .keep_stored = keep_kubernetes_labels,
    .check_update = check_shadowed_labels,
    .why_not_created = "only calico-node may create a Node.",
    .when_missing = "To wait for it, use calico_node with wait: true; to skip it, state: patched.",
    .why_not_replaced =
        "replacing a Node would drop what calico-node keeps on it. Use `state: present`, with null to remove a field.",
    .why_not_deleted = "deleting a Node must also release its addresses. Use calico_node with `state: absent`.",
    // Its labels would be copied to its automatic host endpoint, too.
    .has_owner = false,
    .make_portable = make_node_portable,
};

}  // namespace

constinit const Kind kinds::node{
    .name = "Node",
    .plural = "nodes",
    .aliases = "no nos",
    .storage = {.is_kubernetes_node = true},
    .rules = &node_rules,
};

}  // namespace tortie
