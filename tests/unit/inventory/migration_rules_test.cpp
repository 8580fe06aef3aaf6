#include "inventory/migration_rules.hpp"

#include "bgp/designs.hpp"
#include "inventory/briefings.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

namespace {

struct Moving : TestInventory {
  Moving() {
    set("{calico_network_backend: bird, calico_migration_to: route_reflectors}");
    add("calico_rr", "rr1", "{cluster_id: 1.0.0.1, kube_override_hostname: n-rr1}");
  }

  Strings problems(const std::string& passed_over = "{}") { return migration_problems(read(), from_yaml(passed_over)); }
};

}  // namespace

TEST_CASE_FIXTURE(Moving, "a migration names all that is in its way") {
  CHECK(problems().empty());
  limit("cp1").set("{calico_network_backend: vxlan, calico_migration_ignore_peers: n-rr1}");
  const Strings found = problems();
  CHECK(found.size() == 3);
  CHECK(count_holding(found, {"calico_network_backend is vxlan"}) == 1);
  CHECK(count_holding(found, {"leaves out w1."}) == 1);
  CHECK(count_holding(found, {"lists n-rr1", "unchecked reflector"}) == 1);
}

TEST_CASE_FIXTURE(Moving, "only the way to reflectors needs one") {
  document["groups"].erase("calico_rr");
  CHECK(count_holding(problems(), {"no route reflector"}) == 1);
  set("{calico_migration_to: mesh}");
  CHECK(problems().empty());
}

TEST_CASE_FIXTURE(Moving,
                  "a host that doesn't answer must be known to be down, and then neither writes nor is checked") {
  add("kube_control_plane", "cp2");
  const std::string down = "{cp1: {unreachable: true, msg: Refused.}}";
  CHECK(count_holding(problems(down), {"cp1 is unreachable: Refused.", "calico_migration_ignore_peers"}) == 1);
  set("{calico_migration_ignore_peers: [cp1, w]}");
  CHECK(problems(down).empty());
  CHECK(migration_writers(read()) == Strings{"cp2"});
  const bird::Briefing briefing = brief_migration(read());
  CHECK_FALSE(briefing.hosts.contains("cp1"));
  CHECK(briefing.hosts.at("w1").terms.demand.level == bird::Demand::Level::exact);
  set("{calico_migration_ignore_peers: [cp1, cp2]}");
  CHECK(migration_writers(read()) == Strings{"cp1", "cp2"});
}

TEST_CASE_FIXTURE(Moving, "the inventory's reflectors become the steps") {
  using designs::operator+;
  MemoryDatastore store(Json(designs::node("cp1", 1) + designs::node("w1", 2) + designs::node("n-rr1", 3)));
  const auto plan = [&] { return plan_migration(read(), topology::read_resources(store, journal), journal).steps; };
  const auto steps = plan();
  REQUIRE(steps.size() == 3);
  CHECK(steps[1].name == "Make n-rr1 a route reflector");
  CHECK(steps[2].name == "Turn the mesh off");
  CHECK(store.writes().empty());
  store.erase("Node", "n-rr1");
  CHECK_THROWS_WITH(plan(), doctest::Contains("n-rr1"));
}

TEST_CASE_FIXTURE(Moving, "the way back names what would undo it") {
  CHECK(migration_reminders(read()).empty());
  set("{calico_migration_to: mesh}");
  CHECK(count_holding(migration_reminders(read()), {"calico_rr still has hosts", "empty the group"}) == 1);
  document["groups"].erase("calico_rr");
  CHECK(migration_reminders(read()).empty());
  set("w1", "{peer_with_calico_rr: 'yes'}");
  CHECK(count_holding(migration_reminders(read()), {"peer_with_calico_rr is still true"}) == 1);
}
