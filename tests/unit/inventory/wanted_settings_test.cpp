#include "inventory/wanted_settings.hpp"

#include <doctest/doctest.h>

#include "support/inventory_document.hpp"
#include "support/memory_datastore.hpp"

using namespace tortie;

namespace {

struct Configuring : TestInventory {
  /// Each spec, by "Kind name".
  Json specs() {
    Json found;
    for (const Json& definition : wanted_settings(read(), &store, journal)) {
      found[text_at(definition, {"kind"}) + " " + text_at(definition, {"metadata", "name"})] = definition["spec"];
    }
    return found;
  }

  MemoryDatastore store;
};

}  // namespace

TEST_CASE_FIXTURE(Configuring, "a silent inventory gets Kubespray's defaults") {
  CHECK(specs() == from_yaml(R"(
    FelixConfiguration default:
      {ipipEnabled: false, vxlanEnabled: true, reportingInterval: 0s, logSeverityScreen: Info, floatingIPs: Disabled,
       featureDetectOverride: "", bpfEnabled: false, bpfLogLevel: "", bpfExternalServiceMode: Tunnel,
       wireguardEnabled: false}
    IPPool default-pool: {cidr: 10.233.64.0/18, blockSize: 26, ipipMode: Never, vxlanMode: Always, natOutgoing: true}
    BGPConfiguration default:
      {logSeverityScreen: Info, listenPort: 179, asNumber: 64512, nodeToNodeMeshEnabled: true, serviceClusterIPs: null,
       serviceExternalIPs: null, serviceLoadBalancerIPs: null})"));
}

TEST_CASE_FIXTURE(Configuring, "dual stack has two pools and advertises both service ranges") {
  set("{enable_dual_stack_networks: 'yes', calico_advertise_cluster_ips: true, calico_pool_name: p, "
      "calico_advertise_service_external_ips: 203.0.113.0/24}");
  const Json wanted = specs();
  CHECK(wanted["IPPool p-ipv6"]["blockSize"] == 122);
  CHECK(wanted["BGPConfiguration default"]["serviceClusterIPs"] ==
        from_yaml("[{cidr: 10.233.0.0/18}, {cidr: 'fd85:ee78:d8a6:8607::1000/116'}]"));
  CHECK(wanted["BGPConfiguration default"]["serviceExternalIPs"] == from_yaml("[{cidr: 203.0.113.0/24}]"));
}

TEST_CASE_FIXTURE(Configuring, "what is stored survives unless the inventory speaks of it") {
  store.put(from_yaml(R"([{kind: BGPConfiguration, metadata: {name: default}, spec: {nodeToNodeMeshEnabled: false}},
                          {kind: IPPool, metadata: {name: default-pool}, spec: {cidr: 10.0.0.0/16, blockSize: 24}}])"));
  set("{calico_no_global_as_num: true, calico_config_remove_unwanted: false}");
  CHECK(specs()["BGPConfiguration default"] ==
        from_yaml("{logSeverityScreen: Info, listenPort: 179, serviceExternalIPs: null}"));
  CHECK_FALSE(specs()["IPPool default-pool"].contains("blockSize"));
  CHECK(count_holding(journal.warnings(), {"keeps its blockSize of 24"}) == 1);
}

TEST_CASE_FIXTURE(Configuring, "a variable that can't be evaluated leaves the stored field alone") {
  document["hosts"]["cp1"]["unreadable"] = from_yaml("{global_as_num: {undefined: x}, nat_outgoing: {undefined: x}}");
  store.put(from_yaml("{kind: BGPConfiguration, metadata: {name: default}, spec: {asNumber: 65009}}"));
  const Json wanted = specs();
  CHECK_FALSE(wanted["BGPConfiguration default"].contains("asNumber"));
  CHECK(wanted["BGPConfiguration default"].contains("serviceClusterIPs"));
  CHECK(count_holding(journal.warnings(), {"BGPConfiguration default keeps its asNumber"}) == 1);
  CHECK_MESSAGE(wanted["IPPool default-pool"]["natOutgoing"] == true, "a new object has nothing to keep");
}

TEST_CASE_FIXTURE(Configuring, "one host's own setting is refused while the deciding host is left out") {
  set("w1", "{calico_bpf_enabled: true}");
  CHECK(specs()["FelixConfiguration default"]["bpfEnabled"] == false);
  limit("w1");
  CHECK_THROWS_WITH(specs(), doctest::Contains("w1 sets calico_bpf_enabled"));
}

TEST_CASE_FIXTURE(Configuring, "a new pool must lie inside the pod subnet") {
  set("{calico_pool_cidr: 10.1.0.0/16}");
  CHECK_THROWS_WITH(specs(), doctest::Contains("10.1.0.0/16 is not inside the pod subnet 10.233.64.0/18"));
}

TEST_CASE_FIXTURE(Configuring, "a cluster that has a pool gets no other from a variable that can't be evaluated") {
  for (const char* variable : {"calico_pool_name", "ipv4_stack"}) {
    document["hosts"]["cp1"]["unreadable"] = {{variable, {{"undefined", "x"}}}};
    CHECK(specs().contains("IPPool default-pool"));
  }
  store.put(from_yaml("{kind: IPPool, metadata: {name: mine}, spec: {cidr: 10.0.0.0/16}}"));
  for (const char* variable : {"calico_pool_name", "ipv4_stack"}) {
    document["hosts"]["cp1"]["unreadable"] = {{variable, {{"undefined", "x"}}}};
    CHECK_FALSE(specs().contains("IPPool default-pool"));
  }
}

namespace {

struct LiveCluster : Configuring {
  LiveCluster() {
    store.put(from_yaml(R"(
      [{kind: BGPConfiguration, metadata: {name: default}, spec: {asNumber: 64999, listenPort: 1790}},
       {kind: FelixConfiguration, metadata: {name: default}, spec: {wireguardEnabled: true, bpfEnabled: true}},
       {kind: IPPool, metadata: {name: default-pool}, spec: {cidr: 10.233.64.0/18, ipipMode: Always}}])"));
  }

  [[nodiscard]] size_t warned(const Strings& words) const { return count_holding(journal.warnings(), words); }
};

}  // namespace

TEST_CASE_FIXTURE(LiveCluster, "a live value that only a default would change stays, and its variable is named") {
  const std::vector<Strings> kept = {{"BGPConfiguration default", "asNumber", "global_as_num"},
                                     {"BGPConfiguration default", "listenPort", "calico_bgp_listen_port"},
                                     {"FelixConfiguration default", "wireguardEnabled", "calico_wireguard_enabled"},
                                     {"FelixConfiguration default", "bpfEnabled", "calico_bpf_enabled"},
                                     {"FelixConfiguration default", "ipipEnabled", "calico_ipip_mode"},
                                     {"FelixConfiguration default", "vxlanEnabled", "calico_vxlan_mode"},
                                     {"IPPool default-pool", "ipipMode", "calico_ipip_mode"},
                                     {"IPPool default-pool", "vxlanMode", "calico_vxlan_mode"},
                                     {"IPPool default-pool", "natOutgoing", "nat_outgoing"}};
  bool held = true;
  SUBCASE("auto") {}
  SUBCASE("fail") { set("{calico_on_harm: fail, calico_no_global_as_num: false}"); }
  SUBCASE("warn") {
    set("{calico_on_harm: warn}");
    held = false;
  }
  SUBCASE("the defaults are asked for, as inside Kubespray") {
    set("{global_as_num: 64512, calico_bgp_listen_port: 179, calico_wireguard_enabled: false, calico_bpf_enabled: "
        "false, calico_ipip_mode: Never, calico_vxlan_mode: Always, nat_outgoing: true}");
    held = false;
  }
  const Json wanted = specs();
  for (const Strings& field : kept) {
    CHECK_MESSAGE(wanted[field[0]].contains(field[1]) != held, field[1]);
    CHECK_MESSAGE(warned(field) == (held ? 1 : 0), field[1]);
  }
}

TEST_CASE_FIXTURE(LiveCluster, "to ask for VXLAN is to ask for no IPIP") {
  set("{calico_vxlan_mode: Always}");
  CHECK(specs()["IPPool default-pool"]["ipipMode"] == "Never");
  CHECK(specs()["FelixConfiguration default"]["ipipEnabled"] == false);
}

TEST_CASE_FIXTURE(LiveCluster, "any field goes over what the role would write or keep") {
  set("{calico_config_felix: {wireguardEnabled: false, bpfLogLevel: null, prometheusMetricsEnabled: true},"
      " calico_config_bgp: {asNumber: 65000, logSeverityScreen: Debug}}");
  const Json wanted = specs();
  CHECK(wanted["FelixConfiguration default"]["wireguardEnabled"] == false);
  CHECK(wanted["FelixConfiguration default"]["bpfLogLevel"].is_null());
  CHECK(wanted["FelixConfiguration default"]["prometheusMetricsEnabled"] == true);
  CHECK(wanted["BGPConfiguration default"]["logSeverityScreen"] == "Debug");
  CHECK(warned({"asNumber"}) + warned({"wireguardEnabled"}) == 0);

  document["hosts"]["cp1"]["values"].erase("calico_config_felix");
  document["hosts"]["cp1"]["unreadable"]["calico_config_felix"]["undefined"] = "x";
  CHECK(specs()["FelixConfiguration default"].empty());
}

TEST_CASE_FIXTURE(Configuring, "listed pools take the place of the default ones") {
  set("{kube_pods_subnet: 10.0.0.0/15, calico_config_pools: [{name: a, cidr: 10.0.0.0/16, ipipMode: CrossSubnet},"
      " {name: b, cidr: 10.2.0.0/16}, {name: lb, cidr: 203.0.113.0/24, allowedUses: [LoadBalancer]}]}");
  const Json wanted = specs();
  CHECK(wanted["IPPool a"] == from_yaml("{cidr: 10.0.0.0/16, ipipMode: CrossSubnet}"));
  CHECK_FALSE(wanted.contains("IPPool default-pool"));
  CHECK(wanted["FelixConfiguration default"]["ipipEnabled"] == true);
  CHECK_FALSE(wanted["FelixConfiguration default"].contains("vxlanEnabled"));
  CHECK(journal.warnings().size() == 1);
  CHECK(count_holding(journal.warnings(), {"IPPool b", "outside kube_pods_subnet"}) == 1);

  set("{calico_config_pools: []}");
  CHECK_THROWS_WITH(specs(), doctest::Contains("calico-node would make one of its own"));
}

TEST_CASE_FIXTURE(LiveCluster, "a pool that the list lacks is left alone") {
  SUBCASE("an empty list") { set("{calico_config_pools: []}"); }
  SUBCASE("one that can't be evaluated") {
    document["hosts"]["cp1"]["unreadable"]["calico_config_pools"]["undefined"] = "x";
  }
  SUBCASE("a list of others") {
    set("{calico_config_pools: [{name: a, cidr: 10.0.0.0/16}]}");
    specs();
    CHECK(warned({"default-pool is not in calico_config_pools"}) == 1);
  }
  CHECK_FALSE(specs().contains("IPPool default-pool"));
  CHECK_FALSE(specs()["FelixConfiguration default"].contains("ipipEnabled"));
}
