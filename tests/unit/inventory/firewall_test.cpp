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

TEST_CASE("an empty list opens nothing") {
  Walled walled("{all: [{ports: 80, sources: []}, {ports: [], sources: any}]}");
  walled.run("{calico_host_firewall_api_sources: []}");
  CHECK_FALSE(walled.admits("w1", 80));
  CHECK_FALSE(walled.admits("cp1", 6443));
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
  CHECK(count_holding(walled.inventory.journal.warnings(), {"calico_host_firewall_ssh_sources keeps TCP 22"}) == 1);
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
}

}  // namespace
}  // namespace tortie::designs
