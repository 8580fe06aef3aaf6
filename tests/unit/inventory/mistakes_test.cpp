#include "inventory/mistakes.hpp"

#include <doctest/doctest.h>

#include "inventory/hosts.hpp"
#include "inventory/readers.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

TEST_CASE("a misspelt variable is named with the likely one") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"calico_peering_prun", "calico_peering_prune"},
      {"calico_config_as", "calico_config_as"},
      {"calico_conifg_pool_name", "calico_config_pool_name"},
      {"calico_config_wireguard", "calico_config_wireguard_enabled"},
      {"peer_with_routers", "peer_with_router"},
      {"local_asn", "local_as"},
      {"peer", "peers"},
      {"Global_AS_num", "global_as_num"},
      {"calico_conection", "calico_connection"},
  };
  for (const auto& typo : cases) {
    TestInventory inventory;
    inventory.document["names"]["variables"] = {{typo.first, "w1"}, {"peers", "w1"}};
    const Strings found = likely_mistakes(inventory.read());
    REQUIRE_MESSAGE(found.size() == 1, typo.first);
    const std::string hint = typo.first == typo.second ? "reads. If" : "Did you mean '" + typo.second + "'?";
    CHECK_MESSAGE(count_holding(found, {"'w1'", quote(typo.first), hint}) == 1, found.front());

    inventory.set("{calico_common_own_names: [" + typo.first + "]}");
    CHECK(likely_mistakes(inventory.read()).empty());
  }
}

TEST_CASE_FIXTURE(TestInventory, "names that only resemble ours get no warning") {
  for (const char* name : {"", "kube_pods_subnets", "calico_crds_archive_checksum", "calico_ipam_autoallocateblocks",
                           "main_access_ips", "ips", "users", "peers2", "local_as_1", "local_ip", "calico_mtu"}) {
    document["names"]["variables"][name] = "w1";
  }
  CHECK(likely_mistakes(read()) == Strings());
}

TEST_CASE_FIXTURE(TestInventory, "a misspelt group is named, unless it is only another name for hosts of the cluster") {
  document["names"]["groups"] = from_yaml("{kube_nodes: '', kube_node2: x, rack_a: x, broken_kube_control_plane: x}");
  CHECK(likely_mistakes(read()).empty());
  document["names"]["groups"] = from_yaml("{kube_controlplane: cp2, calico_rrs: ''}");
  const Strings found = likely_mistakes(read());
  CHECK(count_holding(found, {"'kube_controlplane'", "Did you mean 'kube_control_plane'?"}) == 1);
  CHECK(count_holding(found, {"'calico_rrs'", "Did you mean 'calico_rr'?"}) == 1);
}

TEST_CASE_FIXTURE(TestInventory, "peers that no host turns on are named") {
  set("{peers: [{router_id: 192.0.2.1, as: 1}]}");
  CHECK(count_holding(likely_mistakes(read()), {"The peers of cp1, w1", "peer_with_router"}) == 1);
  set("cp1", "{peer_with_router: true}");
  CHECK(likely_mistakes(read()).empty());
  set("w1", "{peers: [{router_id: 192.0.2.2, as: 1}]}");
  CHECK(count_holding(likely_mistakes(read()), {"The peers of w1 are"}) == 1);
}

TEST_CASE_FIXTURE(TestInventory,
                  "a play on the controller acts for every host, and one left with an etcd host for none") {
  add("etcd", "e1").limit("e1");
  CHECK(std::ranges::none_of(cluster_hosts(read()), &InventoryHost::selected));
  CHECK(explain_idle_gate(read()).empty());
  limit("localhost");
  CHECK(std::ranges::all_of(cluster_hosts(read()), &InventoryHost::selected));
  CHECK(contains(explain_idle_gate(read()), "not checked: the play has no node"));
  limit("w1");
  CHECK(contains(explain_idle_gate(read()), "calico_network_backend is not set"));
  set("{calico_network_backend: vxlan}");
  CHECK(explain_idle_gate(read()).empty());
}
