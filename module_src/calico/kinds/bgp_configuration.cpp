#include <array>
#include <set>

#include "calico/kinds/bgp_password.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace row {
namespace {

// Calico before v3.32 takes a bare address too, but confd then advertises nothing of the list.
constexpr std::array service_range{address("cidr", text_rule::cidr)};

constexpr std::array named_community{
    text("name", text_rule::name).required().until(32),
    text("name", text_rule::name).required().longest(253).since(33),
    text("value", text_rule::community).required().until(32),
    text("value", text_rule::community).required().longest(40).since(33),
};

constexpr std::array prefix_advertisement{
    address("cidr", text_rule::network).required().until(31),
    address("cidr", text_rule::cidr).required().since(32),
    text("communities").list().required().until(32),
    text("communities").list().required().items(0, 50).since(33),
};

constexpr std::array bgp_configuration{
    choice("logSeverityScreen", log_levels_before_trace).until(29),
    choice("logSeverityScreen", log_levels).since(30).until(31),
    choice("logSeverityScreen", log_levels).by_default("Info").since(32).until(32),
    choice("logSeverityScreen", log_levels).by_default("Info").any_case().since(33),
    boolean("nodeToNodeMeshEnabled"),
    as_number("asNumber"),
    object("serviceLoadBalancerIPs", service_range).list(),
    object("serviceExternalIPs", service_range).list(),
    object("serviceClusterIPs", service_range).list(),
    choice("serviceLoadBalancerAggregation", enabled_or_disabled).keep_zero().by_default("Enabled").since(31),
    object("communities", named_community).list().until(32),
    object("communities", named_community).list().items(0, 500).since(33),
    object("prefixAdvertisements", prefix_advertisement).list().until(32),
    object("prefixAdvertisements", prefix_advertisement).list().items(0, 500).since(33),
    integer("listenPort").between(1, 65535).omit_zero(),
    object("nodeMeshPassword", password),
    duration("nodeMeshMaxRestartTime"),
    choice("bindMode", "None NodeIP").keep_zero(),
    text("ignoredInterfaces", text_rule::ignored_interface).set(),
    address("localWorkloadPeeringIPV4", text_rule::ipv4).since(30),
    address("localWorkloadPeeringIPV6", text_rule::ipv6).since(30),
    choice("programClusterRoutes", enabled_or_disabled).keep_zero().since(32).until(32),
    choice("programClusterRoutes", cluster_route_modes).keep_zero().since(33),
    route_priority("ipv4NormalRoutePriority"),
    route_priority("ipv6NormalRoutePriority"),
};

}  // namespace
}  // namespace row

namespace {

/// Only in the lists that the task gives: mending another would start advertising routes unasked.
void add_prefix_lengths(Json& definition, Problems& /*problems*/) {
  for (const char* list : {"serviceLoadBalancerIPs", "serviceExternalIPs", "serviceClusterIPs"}) {
    if (!dig(definition, {"spec", list}).is_array()) {
      continue;
    }
    for (Json& range : definition["spec"][list]) {
      if (const std::string& cidr = text_at(range, {"cidr"}); parse_address(cidr)) {
        range["cidr"] = parse_network_or_address(cidr)->text();
      }
    }
  }
}

void relate_communities(const Relations& spec) {
  spec.needs("communities", "prefixAdvertisements");
  const bool names_known = spec.extent == Extent::whole || spec.has("communities");
  std::set<std::string> names;
  for (const Relations& community : spec.items("communities")) {
    names.insert(text_at(community.object, {"name"}));
  }
  for (const Relations& advertisement : spec.items("prefixAdvertisements")) {
    for (const Relations& used : advertisement.items("communities")) {
      const std::string& text = text_at(used.object, {});
      if (const std::string rule = text_rule::community(text);
          !rule.empty() && used.object.is_string() && !names.contains(text) && (names_known || contains(text, ":"))) {
        spec.problems.bad_value(ProblemCode::conflicting_fields, used.path, text,
                                rule + ", or a name from spec.communities");
      }
    }
  }
}

void relate_bgp_configuration(const std::string& name, const Relations& spec) {
  if (name != "default") {
    for (const char* field : {"nodeToNodeMeshEnabled", "asNumber", "serviceLoadBalancerIPs", "serviceExternalIPs",
                              "serviceClusterIPs", "nodeMeshPassword", "nodeMeshMaxRestartTime"}) {
      spec.refuse(field, "may be set only in the BGPConfiguration named default");
    }
  }
  if (spec.value("nodeToNodeMeshEnabled") == false) {
    for (const char* field : {"nodeMeshPassword", "nodeMeshMaxRestartTime"}) {
      spec.refuse(field, "must not be set while spec.nodeToNodeMeshEnabled is false", "nodeToNodeMeshEnabled");
    }
  }
  relate_communities(spec);
}

constexpr WriteRules bgp_configuration_rules{
    .fields = row::bgp_configuration,
    .read_definition = add_prefix_lengths,
    .check_fields = relate_bgp_configuration,
};

}  // namespace

constinit const Kind kinds::bgp_configuration{
    .name = "BGPConfiguration",
    .plural = "bgpconfigurations",
    .aliases = "bgpconfig bgpconfigs",
    .rules = &bgp_configuration_rules,
};

}  // namespace tortie
