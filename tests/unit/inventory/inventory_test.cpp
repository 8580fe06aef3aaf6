#include <doctest/doctest.h>

#include <random>

#include "inventory/peering_run.hpp"
#include "inventory/preflight.hpp"
#include "inventory/reflector.hpp"
#include "inventory/wanted_settings.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

TEST_CASE("a setting is the role's variable, then Kubespray's by each name, then Kubespray's default") {
  TestInventory given;
  CHECK(given.read().value("ipv6_stack").json == false);
  CHECK_FALSE(given.read().value("ipv6_stack").is_set);
  CHECK(given.read().value("ipv6_stack").variable == "ipv6_stack");
  for (const std::string variable : {"enable_dual_stack_networks", "ipv6_stack", "calico_config_ipv6_stack"}) {
    given.set(to_text({{variable, variable}}));
    CHECK(given.read().value("ipv6_stack").json == variable);
    CHECK(given.read().value("ipv6_stack").variable == variable);
  }
}

TEST_CASE("a cluster's setting is the first control plane host's, whoever runs the task") {
  TestInventory given;
  given.set("cp1", "{global_as_num: 65001}").set("w1", "{global_as_num: 65002, nat_outgoing: false}").limit("w1");
  CHECK(given.read().value("as_number").json == 65001);
  CHECK(given.read().value("nat_outgoing").json == true);

  SUBCASE("a host outside the cluster adds what that host lacks, and borrows the run's settings") {
    given.set("cp1", "{calico_peering_prune: true}").limit("localhost");
    given.set("localhost", "{global_as_num: 65003, nat_outgoing: false}");
    CHECK(given.read().value("as_number").json == 65001);
    CHECK(given.read().value("nat_outgoing").json == false);
    CHECK(given.read().value("prune").flag());
  }
  SUBCASE("the old group name comes first") {
    given.add("kube-master", "old", "{global_as_num: 65004}");
    CHECK(given.read().control_plane == Strings{"old", "cp1"});
    CHECK(given.read().value("as_number").json == 65004);
  }
}

TEST_CASE("a host outside the play keeps its own value over the play's, under any name") {
  TestInventory given;
  given.set("w1", "{calico_group_id: b}").set("cp1", "{calico_peering_group_id: a, kube_override_hostname: one}");
  given.document["hosts"]["w1"]["borrowed"] = given.document["hosts"]["cp1"]["values"];
  given.limit("cp1");
  CHECK(given.read().value("group_id", "w1").text() == "b");
  CHECK(given.read().node_of("cp1") == "one");
  CHECK(given.read().node_of("w1") == "w1");
  given.document["hosts"]["w1"]["borrowed"]["kube_override_hostname"] = "w1.example.org";
  CHECK(given.read().node_of("w1") == "w1.example.org");
}

TEST_CASE("preflight's own variables change only what it checks") {
  TestInventory given;
  given.set("{calico_config_pool_blocksize: 24}");
  CHECK(given.read().checked("pool_blocksize").json == 24);
  given.set("{calico_preflight_pool_blocksize: 25}");
  CHECK(given.read().checked("pool_blocksize").json == 25);
  CHECK(given.read().value("pool_blocksize").json == 24);
}

TEST_CASE("a variable that can't be evaluated is never passed over in silence, unless Kubespray would") {
  TestInventory given;
  const Json undefined = {{"undefined", "'x' is undefined"}};
  given.document["hosts"]["cp1"]["unreadable"] = {{"global_as_num", undefined},
                                                  {"local_as", undefined},
                                                  {"nat_outgoing", Json::object()},
                                                  {"peers", Json::object()},
                                                  {"etcd_access_addresses", Json::object()}};
  CHECK(given.read().value("local_as").in_doubt);
  CHECK_FALSE(given.read().value("etcd_endpoints").is_set);
  CHECK(given.journal.warnings().empty());
  CHECK(given.read().value("as_number").in_doubt);
  CHECK(count_holding(given.journal.warnings(), {"global_as_num", "'cp1'", "'x' is undefined"}) == 1);
  CHECK_THROWS_WITH(std::ignore = given.read().value("nat_outgoing"),
                    doctest::Contains("nat_outgoing can't be evaluated"));
  CHECK_THROWS_WITH(std::ignore = given.read().value("peers"), doctest::Contains("peers can't be evaluated"));
  CHECK(given.limit("w1").read().value("peers", "cp1").in_doubt);
}

TEST_CASE("values are read however Ansible spells them, and a wrong one names its variable") {
  const auto value = [](Json json) { return Value{.json = std::move(json), .variable = "v", .host = "h"}; };
  CHECK(value("Yes").flag());
  CHECK_FALSE(value(nullptr).flag());
  CHECK_FALSE(value("banana").is_true());
  CHECK(value("AUTO").choice() == std::nullopt);
  CHECK(value("no").choice() == false);
  CHECK(value(" 1.5").seconds() == 1.5);
  CHECK(value(from_yaml("[a, ['b, c', ''], null, 4]")).list() == Strings{"a", "b", "c", "4"});
  CHECK_THROWS_WITH(std::ignore = value("banana").flag(), "Host 'h': v is 'banana', and must be true or false.");
  CHECK_THROWS_WITH(std::ignore = value(Json::array()).text(), "Host 'h': v is a list, and must be one value.");
  for (const char* bad : {"soon", "-1", "nan", "1e9", "3s", ""}) {
    CHECK_THROWS_WITH(std::ignore = value(bad).seconds(), doctest::Contains("a number of seconds"));
  }
}

TEST_CASE("whatever a document holds, reading it gives a result or an invalid_argument") {
  const Json odd_values = from_yaml(R"([null, true, 0, -1, 1.5, "", x, "10.0.0.0/8", "a b'", [], [x, [1]], {}, {a: 1},
                                        [{router_id: 1, as: {}}], [{router_id: 192.0.2.1, as: 65001}]])");
  Strings variables;
  const Json table = describe_variables();
  for (const Json& names : table["variables"]) {
    std::ranges::copy(names.get<Strings>(), std::back_inserter(variables));
  }
  const Strings parts = {
      "/current", "/runs_on", "/play",      "/batch",    "/groups",           "/groups/calico_rr",
      "/hosts",   "/notes",   "/from_play", "/hosts/w1", "/hosts/cp1/values", "/hosts/cp1/unreadable"};
  std::mt19937 random(9);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const auto pick = [&](const auto& among) { return among[random() % among.size()]; };
  const std::vector<void (*)(const Inventory&, Journal&)> readers = {
      [](const Inventory& inventory, Journal&) { broken_rules(inventory, {}, {}); },
      [](const Inventory& inventory, Journal&) { credential_candidates(inventory, DatastoreType::etcdv3); },
      [](const Inventory& inventory, Journal&) { wanted_reflector(inventory); },
      [](const Inventory& inventory, Journal& journal) { wanted_settings(inventory, nullptr, journal); },
      [](const Inventory& inventory, Journal& journal) {
        const PeeringGoal goal(cluster_hosts(inventory), peering_settings(inventory), journal);
        plan_peerings(goal, {.steps = {true, true, true}}, journal);
      }};
  int read = 0;
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    TestInventory given;
    given.add("calico_rr", "rr1").set("{cluster_id: 1.0.0.1, peer_with_router: true}");
    for (int change = 0; change < 6; ++change) {
      given.document["hosts"][pick(Strings{"cp1", "cp1", "rr1"})]["values"][pick(variables)] = pick(odd_values);
    }
    if (round % 3 == 0) {
      given.document[Json::json_pointer(pick(parts))] = pick(odd_values);
    }
    INFO(to_text(given.document));
    for (const auto reader : readers) {
      try {
        reader(given.read(), given.journal);
        ++read;
      } catch (const Error& error) {
        CHECK(error.kind() == ErrorKind::invalid_argument);
        ++refused;
      }
    }
  }
  CHECK(read > 200);
  CHECK(refused > 50);
}

TEST_CASE("a role's variable that the whole inventory has outranks a host's own of Kubespray's name") {
  TestInventory given;
  given.set("cp1", "{global_as_num: 65009}").limit("localhost");
  given.document["hosts"]["cp1"]["borrowed"]["calico_config_as_number"] = 65100;
  CHECK(given.read().value("as_number").json == 65009);
  given.document["hosts"]["cp1"]["shared"]["calico_config_as_number"] = true;
  CHECK(given.read().value("as_number").json == 65100);
}

TEST_CASE("a reflector whose state can't be evaluated is not promoted") {
  TestInventory given;
  given.set("{cluster_id: 1.0.0.1}");
  given.document["hosts"]["cp1"]["unreadable"]["calico_route_reflector_state"]["undefined"] = "x";
  CHECK_THROWS_WITH(wanted_reflector(given.read()),
                    doctest::Contains("calico_route_reflector_state can't be evaluated"));
}
