#include <random>

#include "guard/guard.hpp"
#include "inventory/firewall_plan.hpp"
#include "policy/host_designs.hpp"
#include "support/inventory_document.hpp"

namespace tortie::designs {
namespace {

/// cp1 and w1, with no failsafe ports.
struct Walled {
  explicit Walled(const std::string& allow = "{}", const Design& more = {})
      : store(Json(running("v3.31.5", "kubespray,bgp") + no_failsafes() + router() + pool() + node("w1", 1) +
                   node("cp1", 2, "", "node-role.kubernetes.io/control-plane: ''") + more)) {
    inventory.document["every_group"] =
        from_yaml("{all: [cp1, w1, far], kube_node: [w1], Edge_Hosts: [cp1], out: [far]}");
    inventory.set(fmt::format("{{calico_host_firewall_allow: {}}}", allow));
  }

  /// The writes of one run, behind the guard.
  Strings run(const std::string& variables = "{}") {
    const Inventory read = inventory.set(variables).read();
    const size_t before = store.writes().size();
    Batch batch(store, DatastoreType::etcdv3, Deadline(60), inventory.journal);
    for (std::vector<Change>& stage : firewall::plan(read, firewall::read_lists(read), store, inventory.journal)) {
      batch.add_stage(std::move(stage));
    }
    guard::Sight sight(store);
    sight.expect_access({.openings = {{"ssh", policy::tcp, 22, parse_network("203.0.113.9/32")}}});
    guard::Guard(sight, {}, inventory.journal).run(batch, BatchMode::write);
    const Strings all = store.writes();
    return {all.begin() + static_cast<std::ptrdiff_t>(before), all.end()};
  }

  bool admits(const std::string& host, int port, std::string_view peer = "198.51.100.7", int protocol = policy::tcp) {
    policy::Stock stock(store);
    const policy::History history(stock, {});
    policy::Ruleset rules(history);
    policy::Flow flow = flow_to_w1(port, peer, protocol);
    flow.node = host;
    return policy::answer(rules, {flow}).front().allowed.value();
  }

  size_t warned(const Strings& words) { return count_holding(inventory.journal.warnings(), words); }
  size_t count(const Kind& kind) { return store.list_all(kind).size(); }

  MemoryDatastore store;
  TestInventory inventory;
};

std::string firewall_state(std::string_view word) { return fmt::format("{{calico_host_firewall_state: {}}}", word); }

TEST_CASE("the firewall leaves open what the cluster needs, and what the lists say") {
  Walled walled("{kube_node: [80, {ports: 53, protocol: udp, sources: [office]}], Edge_Hosts: {sources: 10.9.0.0/16}}");
  walled.run("{calico_host_firewall_networks: {office: [198.51.100.0/24, '2001:db8::/32']}}");
  CHECK(walled.admits("w1", 80));
  CHECK_FALSE(walled.admits("cp1", 80));
  CHECK(walled.admits("w1", 53, "198.51.100.7", policy::udp));
  CHECK_FALSE(walled.admits("w1", 53, "203.0.113.9", policy::udp));
  CHECK(walled.admits("cp1", 1234, "10.9.0.1"));
  CHECK(walled.admits("cp1", 6443));
  CHECK_FALSE(walled.admits("w1", 6443));
  CHECK_FALSE(walled.admits("w1", 10250));
  for (const char* inside : {"192.0.2.2", "198.18.3.4", "127.0.0.1", "169.254.25.10"}) {
    CHECK(walled.admits("w1", 10250, inside));
  }
  CHECK(walled.admits("w1", 179, "203.0.113.1"));
  CHECK_FALSE(walled.admits("w1", 179));
  CHECK(walled.run().empty());
  CHECK(walled.inventory.journal.warnings().empty());
}

TEST_CASE("the firewall admits exactly what random lists say") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    Strings items;
    std::set<std::pair<int, int>> open;
    for (int count = 0; count < 3; ++count) {
      const int first = 1000 + static_cast<int>(random() % 4);
      const int last = first + static_cast<int>(random() % 2);
      const int source = static_cast<int>(random() % 3);
      items.push_back(
          fmt::format("{{ports: '{}{}{}', sources: 10.0.{}.0/24}}", first, count == 0 ? "-" : ":", last, source));
      open.insert({{first, source}, {last, source}});
    }
    Walled walled(fmt::format("{{all: [{}]}}", join(items, ", ")));
    walled.run();
    for (int probe = 0; probe < 15; ++probe) {
      REQUIRE(walled.admits("w1", 1000 + probe / 3, fmt::format("10.0.{}.5", probe % 3)) ==
              open.contains({1000 + probe / 3, probe % 3}));
    }
  }
}

TEST_CASE("the firewall lets neighbour discovery and DHCP through") {
  Walled walled;
  walled.store.put(Json(dual_node("w1", 1)));
  walled.run();
  CHECK(walled.admits("w1", 0, "fe80::1", policy::icmpv6));
  CHECK(walled.admits("w1", 546, "fe80::1", policy::udp));
  CHECK(walled.admits("w1", 68, "198.51.100.7", policy::udp));
  CHECK(walled.admits("cp1", 10250, "2001:db8::1"));
  CHECK_FALSE(walled.admits("w1", 10250, "fe80::1"));
}

TEST_CASE("an empty list opens nothing") {
  Walled walled("{all: [{ports: 80, sources: []}, {ports: [], sources: any}]}");
  walled.run("{calico_host_firewall_api_sources: []}");
  CHECK_FALSE(walled.admits("w1", 80));
  CHECK_FALSE(walled.admits("cp1", 6443));
}

TEST_CASE("a port that is left empty is the usual one, and never every port") {
  for (const char* nothing : {"null", "''", "[]"}) {
    Walled walled;
    walled.run(fmt::format("{{ansible_port: {0}, calico_host_firewall_api_port: {0}}}", nothing));
    CHECK(walled.admits("w1", 22));
    CHECK(walled.admits("cp1", 6443));
    CHECK_FALSE(walled.admits("cp1", 10250));
  }
}

TEST_CASE("ssh's port counts under its older name too") {
  Walled walled;
  walled.inventory.set("w1", "{ansible_ssh_port: '2200'}");
  walled.run();
  CHECK(walled.admits("w1", 2200));
}

TEST_CASE("the cluster is admitted by the addresses that only the inventory knows") {
  Walled walled("{}");
  walled.inventory.set("w1", "{ip: 10.1.0.1, access_ip: 10.2.0.1, ansible_host: 10.3.0.1}")
      .set("cp1", "{etcd_access_address: 10.4.0.1, ansible_host: 10.3.0.2}")
      .add("kube_node", "new1", "{ip: 10.1.0.3, ansible_host: 10.3.0.3}")
      .add("kube_node", "new2", "{ansible_host: 10.3.0.4}");
  walled.run("{kube_vip_address: 10.5.0.1}");
  for (const char* inside : {"10.1.0.1", "10.2.0.1", "10.4.0.1", "10.1.0.3", "10.3.0.4", "10.5.0.1"}) {
    CHECK(walled.admits("cp1", 2380, inside));
  }
  // Such an address may be a gateway's, which others share.
  for (const char* login : {"10.3.0.1", "10.3.0.2", "10.3.0.3"}) {
    CHECK_FALSE(walled.admits("cp1", 2380, login));
  }
}

TEST_CASE("a member of etcd whose address is not known is named") {
  Walled walled;
  walled.inventory.add("etcd", "e1", "{ansible_host: e1.example.org}").add("etcd", "e2", "{ip: 10.1.0.2}");
  walled.run();
  CHECK(walled.warned({"no address of e1,"}) == 1);
}

TEST_CASE("load balancers reach the API server and kube-proxy's health checks") {
  Walled walled;
  walled.run("{calico_host_firewall_api_sources: [], loadbalancer_apiserver: {address: 10.5.0.1, port: 8383}}");
  CHECK(walled.admits("cp1", 6443, "10.5.0.1"));
  CHECK_FALSE(walled.admits("cp1", 10250, "10.5.0.1"));
  CHECK(walled.admits("w1", 10256));
  CHECK(walled.admits("w1", 32767));
  walled.run(
      "{calico_host_firewall_health_sources: 10.5.0.0/24, kube_apiserver_node_port_range: 20000-20100,"
      " kube_proxy_healthz_bind_address: '[::]:10300'}");
  CHECK(walled.admits("w1", 10300, "10.5.0.1"));
  CHECK(walled.admits("w1", 20100, "10.5.0.1"));
  CHECK_FALSE(walled.admits("w1", 32767, "10.5.0.1"));
  CHECK_FALSE(walled.admits("w1", 10300));
}

TEST_CASE("each host has its own state") {
  Walled walled;
  walled.run();
  walled.inventory.set("cp1", firewall_state("absent"));
  CHECK(walled.run().back() == "remove HostEndpoint cp1-firewall");
  CHECK_FALSE(walled.admits("w1", 81));
  CHECK(walled.run().empty());
  walled.inventory.set("cp1", firewall_state("present")).set("w1", firewall_state("absent"));
  walled.run();
  CHECK(walled.admits("w1", 81));
  CHECK_FALSE(walled.admits("cp1", 81));
  walled.inventory.set("w1", firewall_state("staged"));
  CHECK_THROWS_WITH(walled.run(), doctest::Contains("is present for 'cp1' and staged for 'w1'"));
}

TEST_CASE("a play on the controller gives every host its state") {
  Walled walled;
  walled.run(firewall_state("present"));
  walled.inventory.limit("localhost").set("localhost", firewall_state("absent"));
  walled.inventory.document["from_play"] = {"calico_host_firewall_state"};
  walled.run();
  CHECK(walled.count(kinds::host_endpoint) == 0);
}

TEST_CASE("the turn of a host outside the cluster doesn't enforce what is being staged") {
  Walled walled("{all: [80]}");
  walled.run();
  walled.inventory.set("{calico_host_firewall_state: staged, calico_host_firewall_allow: {all: [81]}}");
  walled.inventory.limit("e1").set("e1", "{}");
  walled.run();
  CHECK(walled.admits("w1", 80));
}

TEST_CASE("lists that only some hosts have are refused, and not passed over") {
  Walled walled;
  walled.inventory.document["hosts"]["w1"]["differs"]["calico_host_firewall_api_sources"] = true;
  walled.run();
  walled.inventory.document["hosts"]["w1"]["differs"]["calico_host_firewall_allow"] = true;
  CHECK_THROWS_WITH(walled.run(),
                    doctest::Contains("calico_host_firewall_allow is not the same for 'w1' as for 'cp1'"));
}

TEST_CASE("a host's own setting that can't be evaluated never becomes the default") {
  for (const char* variable : {"ansible_port", "calico_host_firewall_interface", "calico_host_firewall_state"}) {
    Walled walled;
    walled.inventory.document["hosts"]["w1"]["unreadable"][variable]["undefined"] = "'x' is undefined";
    CHECK_THROWS_WITH(walled.run(), doctest::Contains("can't be evaluated for 'w1'"));
  }
}

TEST_CASE("what can't be read is not dropped from the cluster's set") {
  for (const Kind* kind : {&kinds::node, &kinds::ip_pool, &kinds::bgp_peer}) {
    Walled walled;
    walled.run();
    const std::string label = Ref{kind, text_at(walled.store.list_all(*kind).back(), {"metadata", "name"})}.label();
    walled.store.damaged.insert(label);
    CHECK_THROWS_WITH(walled.run(), doctest::Contains((label + " can't be read, so the firewall").c_str()));
  }
}

TEST_CASE("the firewall says where it does more or less than its lists") {
  SUBCASE("a policy for pods that selects the new endpoints") {
    Walled walled("{}", global_policy("wide", "{action: Allow}", "selector: all()") +
                            global_policy("pods", "{action: Allow}", "namespaceSelector: all()"));
    walled.run(firewall_state("staged"));
    CHECK(walled.warned({"GlobalNetworkPolicy wide", "cp1 and w1"}) == 1);
    CHECK(walled.inventory.journal.warnings().size() == 1);
  }
  SUBCASE("a list for hosts that have no Felix") {
    Walled walled("{out: [80]}");
    walled.run();
    CHECK(walled.warned({"calico_host_firewall_allow.out has no effect"}) == 1);
  }
  SUBCASE("an interface that the Node doesn't have") {
    Walled walled;
    walled.store.put(Json(
        object("Node", "w1", "bgp: {ipv4Address: 192.0.2.1/24}, interfaces: [{name: eth0, addresses: [192.0.2.1]}]")));
    walled.run("{calico_host_firewall_interface: eth0}");
    CHECK(walled.inventory.journal.warnings().empty());
    walled.run("{calico_host_firewall_interface: ehto}");
    CHECK(walled.warned({"Node w1 has no interface 'ehto'"}) == 1);
  }
  SUBCASE("an endpoint that can't be taken off") {
    Walled walled;
    walled.run();
    walled.inventory.document["groups"].erase("kube_node");
    walled.run(firewall_state("absent"));
    CHECK(walled.warned({"The firewall stays on w1"}) == 1);
  }
}

TEST_CASE("staging enforces nothing, and changes nothing that is enforced") {
  Walled walled("{kube_node: [80]}");
  walled.run(firewall_state("staged"));
  CHECK(walled.admits("w1", 81));
  CHECK(walled.count(kinds::staged_global_network_policy) == 3);
  CHECK(walled.run().empty());
  walled.run(firewall_state("present"));
  CHECK_FALSE(walled.admits("w1", 81));
  CHECK(walled.count(kinds::staged_global_network_policy) == 0);
  CHECK(walled.count(kinds::global_network_set) == 1);
  walled.run("{calico_host_firewall_state: staged, calico_host_firewall_allow: {all: [81]}}");
  CHECK(walled.admits("w1", 80));
  CHECK_FALSE(walled.admits("w1", 81));
  walled.run(firewall_state("present"));
  CHECK(walled.admits("w1", 81));
  CHECK_FALSE(walled.admits("w1", 80));
  CHECK(walled.count(kinds::global_network_policy) == 3);
}

TEST_CASE("a limited run changes over only its own hosts") {
  Walled walled("{all: [80]}");
  walled.run(firewall_state("staged"));
  walled.inventory.limit("w1");
  walled.run(firewall_state("present"));
  CHECK_FALSE(walled.admits("w1", 81));
  CHECK(walled.admits("cp1", 81));
  CHECK(walled.count(kinds::staged_global_network_policy) == 3);
  walled.inventory.limit("cp1");
  walled.run("{calico_host_firewall_allow: {kube_node: [82]}}");
  CHECK(walled.admits("w1", 82));
  CHECK(walled.run(firewall_state("absent")) == Strings{"remove HostEndpoint cp1-firewall"});
  CHECK_FALSE(walled.admits("w1", 81));
  walled.inventory.limit("w1");
  const Strings writes = walled.run();
  CHECK(writes.front() == "remove HostEndpoint w1-firewall");
  CHECK(writes.back() == "remove GlobalNetworkSet host-firewall-cluster");
  CHECK(walled.count(kinds::global_network_policy) == 0);
}

TEST_CASE("the firewall takes an endpoint away only with its Node and its host") {
  Walled walled;
  walled.run();
  walled.store.erase("Node", "w1");
  walled.run();
  CHECK(walled.count(kinds::host_endpoint) == 2);
  walled.inventory.document["groups"].erase("kube_node");
  CHECK(walled.run().back() == "remove HostEndpoint w1-firewall");
}

TEST_CASE("the firewall refuses a lockout and a rival, and warns of failsafe ports") {
  const std::string elsewhere = "{calico_host_firewall_ssh_sources: [10.0.0.0/8]}";
  Walled walled;
  CHECK_THROWS_WITH(walled.run(elsewhere), doctest::Contains("would block ssh on w1"));
  CHECK(walled.store.writes().empty());
  CHECK_THROWS_WITH(Walled("{}", endpoint("w1")).run(),
                    doctest::Contains("HostEndpoint w1-all is on the interface '*'"));
  walled.store.erase("FelixConfiguration", "default");
  walled.run();
  CHECK(walled.warned({"calico_host_firewall_ssh_sources keeps TCP 22"}) == 1);
}

TEST_CASE("a mistake in the firewall's lists is named") {
  const auto refuses = [](const std::string& allow, const char* words) {
    CHECK_THROWS_WITH(Walled(allow).run(), doctest::Contains(words));
  };
  refuses("[80]", "must be a dict of groups");
  refuses("{kube_nodes: [80]}", "Did you mean 'kube_node'");
  refuses("{all: [{port: 80}]}", "all[0] has the unknown key 'port'");
  refuses("{all: [80, 70000]}", "all[1].ports has '70000'");
  refuses("{all: [{}]}", "is empty");
  refuses("{all: [{ports: 80, sources: null}]}", "no value for sources");
  refuses("{all: [{ports: 80, protocol: icmp}]}", "must be TCP, UDP or SCTP");
  refuses("{all: [{sources: 10.1.2.3/8}]}", "Write 10.0.0.0/8 or 10.1.2.3");
  refuses("{all: [{sources: \"x') || all(\"}]}", "which is no address");
  refuses("{all: [{sources: out}]}", "'far' is not in the cluster");
  refuses("{all: [90-80]}", "has '90-80'");
  refuses("{all: [{sources: [any, 10.0.0.256]}]}", "'10.0.0.256', which is no address");
  CHECK_THROWS_WITH(Walled().run("{calico_host_firewall_networks: {Any: [10.0.0.0/8]}}"),
                    doctest::Contains("stands for anywhere"));
  CHECK_THROWS_WITH(Walled().run("{calico_host_firewall_api_sources: null}"), doctest::Contains("has no value"));
  CHECK_THROWS_WITH(Walled().run("{calico_host_firewall_interface: ''}"), doctest::Contains("is empty for 'cp1'"));
  Walled walled("{_all: [80]}");
  walled.inventory.document["every_group"]["_all"] = {"w1"};
  CHECK_THROWS_WITH(walled.run(), doctest::Contains("can't tell from 'all'"));
}

}  // namespace
}  // namespace tortie::designs
