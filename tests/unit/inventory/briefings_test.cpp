#include "inventory/briefings.hpp"

#include <doctest/doctest.h>

#include "inventory/readers.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

namespace {

struct Gate : TestInventory {
  Gate() { set("{calico_network_backend: bird}"); }

  Strings briefed() {
    Strings hosts;
    for (const auto& host : brief_gate(read()).hosts) {
      hosts.push_back(host.first);
    }
    return hosts;
  }

  std::string reader(const std::string& passed_over = "{}") {
    const Inventory inventory = read();
    return next_reader(inventory, readers_of(inventory), from_yaml(passed_over)).value_or("nobody");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Gate, "each host waits on its own terms") {
  set("w1",
      "{kube_override_hostname: n1, calico_bgp_check_wait_for: exact, calico_bgp_check_timeout: '7', "
      "calico_bgp_check_ignore_peers: 'a, b', calico_bgp_check_socket_dir: /run/b}");
  set("cp1", "{kube_override_hostname: n0, calico_bgp_check_node_name: own}");
  const bird::Briefing briefing = brief_gate(read());
  const bird::Briefing::Host& worker = briefing.hosts.at("w1");
  CHECK(worker.node == "n1");
  CHECK(worker.terms.demand.level == bird::Demand::Level::exact);
  CHECK(worker.terms.demand.ignored == Strings{"a", "b"});
  CHECK(worker.terms.timeout == 7);
  CHECK(worker.terms.socket_dir == "/run/b");
  CHECK(briefing.hosts.at("cp1").node == "own");
  CHECK(briefing.hosts.at("cp1").terms.demand.level == bird::Demand::Level::any);
  CHECK(briefing.hosts.at("cp1").terms.timeout == 120);
}

TEST_CASE_FIXTURE(Gate, "the gate passes over hosts that have no BIRD") {
  add("etcd", "etcd1").add("bastion", "bastion").add("kube_node", "w2", "{calico_bgp_check_network_backend: vxlan}");
  CHECK(briefed() == Strings{"cp1", "w1"});
  // Without a group of workers, any other host may be one.
  document["groups"].erase("kube_node");
  CHECK(briefed() == Strings{"bastion", "cp1", "w1"});
}

TEST_CASE_FIXTURE(Gate, "only a large batch has its results abridged") {
  CHECK(brief_gate(read()).hosts.at("w1").terms.max_listed == 0);
  for (int number = 2; number <= 50; ++number) {
    add("kube_node", "w" + std::to_string(number));
  }
  set("w2", "{calico_bgp_check_max_listed: 0}");
  CHECK(brief_gate(read()).hosts.at("w1").terms.max_listed == 10);
  CHECK(brief_gate(read()).hosts.at("w2").terms.max_listed == 0);
  set("w2", "{calico_bgp_check_max_listed: -1}");
  CHECK_THROWS_WITH(brief_gate(read()), doctest::Contains("Host 'w2': calico_bgp_check_max_listed is '-1'"));
}

TEST_CASE_FIXTURE(Gate, "each round is as long as all before it, and check mode has one of 2 s") {
  bird::Briefing briefing = brief_gate(read());
  briefing.started = 100;
  start_round(briefing, 101, 10, false);
  CHECK(briefing.round_end == 111);
  start_round(briefing, 140, 10, false);
  CHECK(briefing.round_end == 180);
  CHECK(seconds_to_read(briefing, 101, 10) == 10);
  CHECK(seconds_to_read(briefing, 206, 10) == 7);
  CHECK(seconds_to_read(briefing, 300, 10) == 5);
  start_round(briefing, 103, 10, true);
  const bird::Turn turn = bird::turn_at(103, briefing, briefing.hosts.at("w1").terms);
  CHECK(turn.seconds == 2);
  CHECK(turn.is_last);
}

TEST_CASE_FIXTURE(Gate, "only the control plane reads, unless a host is named or brings its own connection") {
  add("kube_control_plane", "cp2");
  document["runs_on"] = "cp2";
  CHECK(reader() == "cp2");
  document["runs_on"] = "w1";
  CHECK(reader("{cp1: {}}") == "cp2");
  CHECK(reader("{cp1: {}, cp2: {}}") == "nobody");

  SUBCASE("named") {
    set("{calico_common_control_plane_host: w1}");
    CHECK(reader() == "w1");
    document["runs_on"] = "cp1";
    CHECK(reader("{w1: {}}") == "nobody");
  }
  SUBCASE("its own connection") {
    document["current"] = document["runs_on"] = "localhost";
    CHECK(reader() == "cp1");
    document["connection_given"] = true;
    CHECK(reader() == "localhost");
  }
}

TEST_CASE_FIXTURE(Gate, "stale Nodes are looked for with admin.conf, unless the user gave the connection") {
  CHECK(stale_node_kubeconfig(read()) == "/etc/kubernetes/admin.conf");
  document["connection_given"] = true;
  CHECK(stale_node_kubeconfig(read()).empty());
  set("{calico_bgp_check_kubeconfig: /own}");
  CHECK(stale_node_kubeconfig(read()) == "/own");
}
