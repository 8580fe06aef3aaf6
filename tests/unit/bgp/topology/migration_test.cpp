#include "bgp/topology/migration.hpp"

#include "bgp/designs.hpp"
#include "bgp/topology/assumptions.hpp"

namespace tortie::designs::migration_test {

using doctest::Contains;

Design members() {
  return node("rr1", 1, "", "calico-group-id: a") + node("rr2", 2, "", "calico-group-id: b") +
         node("w1", 3, "", "calico-group-id: a") + node("w2", 4, "", "calico-group-id: b");
}
Design promotion(std::string_view name, std::string_view group, std::string_view id) {
  return object("Node", name, fmt::format("bgp: {{routeReflectorClusterID: {}}}", id),
                fmt::format("{}, calico-rr-id: {}", reflector_label, group));
}
Design first() { return promotion("rr1", "a", "1.0.0.1"); }
Design both() { return first() + promotion("rr2", "b", "1.0.0.2"); }
Design flat() { return to_reflectors() + between_reflectors(); }
Design grouped() { return group_peering("a") + group_peering("b") + between_reflectors(); }

/// Takes each step, and returns how many of them left a node without routes.
size_t carry_out(const topology::Migration& migration, topology::Resources& resources) {
  size_t harmful = 0;
  for (const topology::MigrationStep& step : migration.steps) {
    assume(read_changes(step.definitions, step.state, UnknownFields::refuse), resources);
    harmful += std::ranges::any_of(topology::Survey(resources).findings, &topology::Finding::costs_routes) ? 1 : 0;
  }
  return harmful;
}

TEST_CASE("no step of a migration costs routes, and a finished one has no steps") {
  for (const auto& [peerings, steps] : {std::pair(flat(), size_t{4}), std::pair(grouped(), size_t{6})}) {
    topology::Resources resources = stored(members());
    const auto there = plan_route_reflectors(resources, peerings, both());
    CHECK(there.steps.size() == steps);
    CHECK(carry_out(there, resources) == 0);
    CHECK(plan_route_reflectors(resources, peerings, both()).steps.empty());
    CHECK(carry_out(plan_mesh(resources, {}), resources) == 0);
    CHECK(plan_mesh(resources, {}).steps.empty());
    CHECK(resources.peers.empty());
  }
}

TEST_CASE("an unsafe migration is refused") {
  const auto refusal = [](const Design& peerings, const Design& reflectors) {
    return refusal_of([&] { plan_route_reflectors(stored(members()), peerings, reflectors); });
  };
  CHECK(refusal(group_peering("a") + between_reflectors(), both()) == Contains("partitioned"));
  CHECK(refusal(group_peering("a"), first()) == Contains("rr2 and w2"));
  CHECK(refusal({}, first()) == Contains("isolated_node"));
  CHECK(refusal(grouped(), first() + promotion("rr2", "b", "1.0.0.1")) == Contains("partitioned"));
  CHECK(refusal(flat(), object("Node", "rr1", "", reflector_label)) == Contains("'rr1' has no cluster ID"));
  CHECK(refusal(flat(), promotion("rr1", "a", "one")) == Contains("routeReflectorClusterID"));
  CHECK(refusal(flat(), to_reflectors()) == Contains("definition of a Node"));
  CHECK(refusal(flat(), {}) == Contains("no route reflector"));
}

TEST_CASE("a cluster that is cut off already can go either way") {
  const auto start = stored(members() + mesh_off() + node("rr1", 1, "routeReflectorClusterID: 1.0.0.1"));
  for (const auto& migration : {plan_mesh(start, {}), plan_route_reflectors(start, flat(), both())}) {
    topology::Resources resources = start;
    carry_out(migration, resources);
    CHECK(brief(topology::Survey(resources).findings) == "");
  }
}

}  // namespace tortie::designs::migration_test
