#include "inventory/preflight.hpp"

#include <doctest/doctest.h>

#include "support/inventory_document.hpp"
#include "support/memory_datastore.hpp"

using namespace tortie;

namespace {

struct Preflight : TestInventory {
  Preflight() { set("{calico_network_backend: bird}"); }

  void install(const std::string& version = "v3.31.5", const std::string& block_size = "26") {
    store.put(
        from_yaml("[{kind: ClusterInformation, metadata: {name: default}, spec: {datastoreReady: true, "
                  "calicoVersion: '" +
                  version +
                  "'}}, {kind: IPPool, metadata: {name: default-pool}, spec: {"
                  "cidr: 10.233.64.0/18, vxlanMode: Always, blockSize: " +
                  block_size + "}}]"));
  }

  void run() {
    const Inventory inventory = read();
    const ClusterFacts cluster = read_cluster_facts(
        inventory, [&](const auto& one_read) { one_read(store); }, journal);
    problems = warnings = {};
    for (const BrokenRule& rule : broken_rules(inventory, {}, cluster)) {
      (is_fatal(inventory, rule.check) ? problems : warnings).push_back(rule.msg);
    }
  }

  MemoryDatastore store;
  Strings problems;
  Strings warnings;
};

}  // namespace

TEST_CASE("preflight names each fault of an inventory once, with its variable") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"calico_config_pools: a", "calico_config_pools is a string"},
      {"calico_config_pools: [{cidr: 10.0.0.0/16}]", "calico_config_pools[0] must be a dict with a name"},
      {"calico_config_pools: [{name: a}, {name: a}]", "a second pool named 'a'"},
      {"calico_config_pools: [{name: a, cidr: banana}]", "banana"},
      {"calico_config_felix: [a]", "calico_config_felix is a list"},
      {"calico_config_bgp: {asNumbr: 1}", "asNumbr"},
      {"ipip: true", "ipip is no longer read"},
      {"ipip_mode: Always", "ipip_mode is no longer read"},
      {"calcio_ipam_autoallocateblocks: false", "misspelt"},
      {"calico_version: 3.1.0, calico_crds_checksums: {no_arch: {3.31.5: x}}", "is 3.1.0, for which this Kubespray"},
      {"calico_version: 3.2.0, calico_crds_archive_checksums: {3.31.5: x}", "Set it to one of 3.31.5."},
      {"calico_datastore: ectd", "calico_datastore is 'ectd'"},
      {"calico_pool_name: a", "calico_pool_name is 'a'"},
      {"calico_pool_name: ''", "calico_pool_name is ''"},
      {"calico_config_pool_name: \"it's\"", "calico_config_pool_name is 'it"},
      {"calico_network_backend: gobgp", "calico_network_backend is 'gobgp'"},
      {"calico_ipip_mode: false", "calico_ipip_mode is 'False'"},
      {"calico_vxlan_mode: always", "calico_vxlan_mode is 'always'"},
      {"calico_ipip_mode: CrossSubnet", "only one of them"},
      {"ipv6_stack: true, calico_ipip_mode_ipv6: Always", "IPIP doesn't carry IPv6"},
      {"ipv6_stack: true, calico_vxlan_mode_ipv6: 'on'", "calico_vxlan_mode_ipv6 is 'on'"},
      {"calico_datastore: etcd, calico_apiserver_enabled: true", "calico_apiserver_enabled is true"},
      {"calico_datastore: etcd, typha_enabled: 'yes'", "typha_enabled is true"},
      {"calico_pool_cidr: 10.0.0.0/16", "not within the pod subnet"},
      {"calico_min_version_required: newest", "calico_min_version_required is 'newest'"},
  };
  for (const auto& fault : cases) {
    Preflight preflight;
    preflight.set("{" + fault.first + "}");
    preflight.run();
    INFO(fault.first, ": ", join(preflight.problems, " | "));
    CHECK(preflight.problems.size() == 1);
    CHECK(count_holding(preflight.problems, {fault.second}) == 1);
  }
}

TEST_CASE_FIXTURE(Preflight, "preflight passes what is fine, however it is spelt") {
  install();
  set("{calico_version: 3.31.5, calico_crds_checksums: {no_arch: {3.31.5: x}}, calico_ipip_mode_ipv6: Always, "
      "calico_pool_blocksize: '26', calico_pool_cidr: '', typha_enabled: true}");
  run();
  CHECK(problems.empty());
  CHECK(warnings.empty());
  CHECK(store.calls() == Strings{"get ClusterInformation default", "list IPPool"});
}

TEST_CASE_FIXTURE(Preflight, "preflight holds a pool against the value that calico_config writes") {
  install("v3.31.5", "24");
  set("{calico_config_pool_blocksize: 24, calico_pool_blocksize: 26}");
  run();
  CHECK(problems.empty());
  set("{calico_config_pool_blocksize: 25}");
  run();
  CHECK(count_holding(problems, {"Set calico_config_pool_blocksize to 24."}) == 1);
}

TEST_CASE_FIXTURE(Preflight, "warn_only softens just the named checks") {
  install("v3.20.0", "24");
  set("{ipv6_stack: true, calico_pool_blocksize_ipv6: 99}");
  for (const auto& [check, mark] :
       {std::pair("version", "3.20.0"), std::pair("ipv4_pool", "to 24"), std::pair("ipv6_pool", "'99'")}) {
    set(std::string("{calico_preflight_warn_only: [") + check + "]}");
    run();
    CHECK(problems.size() == 2);
    CHECK(count_holding(warnings, {mark}) == 1);
  }
}

TEST_CASE_FIXTURE(Preflight, "each reflector is judged by its own cluster ID and groups") {
  add("calico-rr", "rr1", "{cluster_id: 1.0.0.1}").add("calico-rr", "rr2", "{cluster_id: 1.0.0.256}");
  add("calico-rr", "rr3").add("calico-rr", "rr4", "{cluster_id: 1.0.0.4}");
  add("calico-rr", "rr5", "{calico_route_reflector_state: absent}").set("cp1", "{cluster_id: 1.0.0.9}");
  document["groups"]["k8s-cluster"] = {"cp1", "rr1", "rr2", "rr3", "rr5"};
  run();
  CHECK(problems.size() == 3);
  CHECK(count_holding(problems, {"rr2 has the cluster_id '1.0.0.256'"}) == 1);
  CHECK(count_holding(problems, {"rr3 has no cluster_id"}) == 1);
  CHECK(count_holding(problems, {"rr4", "not in k8s_cluster"}) == 1);
  limit("cp1");
  run();
  CHECK(count_holding(problems, {"not in k8s_cluster"}) == 0);
}

TEST_CASE_FIXTURE(Preflight, "after one read has failed, no other is tried") {
  store.fail("", {ErrorKind::connect, "refused"});
  run();
  CHECK(store.calls().size() == 1);
  CHECK(count_holding(warnings, {"(connect)", "refused", "earlier install"}) == 1);
  set("{calico_preflight_fail_when_unreachable: true}");
  run();
  CHECK(problems.size() == 1);
}

TEST_CASE_FIXTURE(Preflight, "only a live cluster that is about to leave the mesh gets a warning") {
  const auto store_bgp = [&](const std::string& spec) {
    store.put(from_yaml("{kind: BGPConfiguration, metadata: {name: default}, spec: " + spec + "}"));
    run();
  };
  set("{peer_with_router: true}");
  run();
  CHECK(warnings.empty());
  install();
  run();
  CHECK(count_holding(warnings, {"turns the mesh off"}) == 1);
  CHECK_MESSAGE(count_holding(warnings, {"migrate_to_route_reflectors"}) == 0, "there are no reflectors to move to");

  add("calico_rr", "rr1", "{cluster_id: 1.0.0.1}");
  store_bgp("{nodeToNodeMeshEnabled: true, nodeMeshMaxRestartTime: 120s}");
  CHECK(count_holding(warnings, {"migrate_to_route_reflectors"}) == 1);
  CHECK(count_holding(warnings, {"Remove spec.nodeMeshMaxRestartTime"}) == 1);

  SUBCASE("not when the mesh is kept") {
    set("{calico_peering_mesh: true}");
    run();
  }
  SUBCASE("not when it is off already") { store_bgp("{nodeToNodeMeshEnabled: false}"); }
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(Preflight, "it advises on reflectors without BGP, and on a locked datastore") {
  store.put(from_yaml("{kind: ClusterInformation, metadata: {name: default}, spec: {calicoVersion: v3.31.5}}"));
  set("{calico_network_backend: vxlan, peer_with_calico_rr: true}");
  run();
  CHECK(problems.empty());
  for (const char* words : {"no BGP daemon", "calico_rr has no hosts", "datastoreReady"}) {
    CHECK(count_holding(warnings, {words}) == 1);
  }
}

TEST_CASE_FIXTURE(Preflight, "listed pools are held against the cluster in place of the default one") {
  install();
  set("{calico_ipip_mode: Always, calico_pool_blocksize: 24, calico_config_pools: [{name: default-pool, disabled: "
      "true},"
      " {name: a, cidr: 10.0.0.0/16}]}");
  run();
  CHECK(problems == Strings());
  set("{calico_config_pools: [{name: default-pool, blockSize: 24}, {name: a, cidr: 10.233.64.0/24}]}");
  run();
  CHECK(count_holding(problems, {"blockSize is 26 in the cluster", "calico_config_pools"}) == 1);
  CHECK(count_holding(problems, {"IPPool a", "overlaps"}) == 1);
}

TEST_CASE_FIXTURE(Preflight, "preflight names the backend when a pool needs BGP, unless Felix has its routes") {
  install();
  store.put(
      from_yaml("{kind: IPPool, metadata: {name: default-pool}, spec: {cidr: 10.233.64.0/18, ipipMode: Always}}"));
  set("{calico_network_backend: vxlan}");
  run();
  CHECK(count_holding(problems, {"Set calico_vxlan_mode to Never.", "calico_network_backend to bird"}) == 1);
  set("{calico_ipip_mode: Always, calico_vxlan_mode: Never}");
  run();
  CHECK(problems.empty());
  CHECK(count_holding(warnings, {"default-pool", "calico_network_backend is vxlan"}) == 1);
  store.put(from_yaml("{kind: FelixConfiguration, metadata: {name: default}, spec: {programClusterRoutes: Enabled}}"));
  run();
  CHECK(warnings.empty());
}

TEST_CASE_FIXTURE(Preflight, "preflight counts a pool's blocks against the hosts") {
  set("{kube_pods_subnet: 10.233.64.0/24, calico_pool_blocksize: '24'}");
  run();
  CHECK(count_holding(warnings, {"1 block in IPPool default-pool", "2 nodes"}) == 1);
  set("{calico_pool_blocksize: 25}");
  run();
  CHECK(warnings.empty());
}
