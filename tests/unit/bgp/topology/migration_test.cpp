#include "bgp/topology/migration.hpp"

#include "bgp/designs.hpp"
#include "bgp/topology/assumptions.hpp"
#include "bgp/topology/preview.hpp"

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

TEST_CASE("a migration is refused at the step from which a filter would withhold routes") {
  const auto refusal = [](std::string_view rule) {
    const Design filtered = peer("peer-to-rrs",
                                 "nodeSelector: '!has(i-am-a-route-reflector)', filters: [f], "
                                 "peerSelector: has(i-am-a-route-reflector)");
    auto start = stored(members() + pool());
    start.filters = object("BGPFilter", "f", fmt::format("exportV4: [{{{}}}]", rule));
    return refusal_of([&] { plan_route_reflectors(start, filtered + between_reflectors(), both()); });
  };
  CHECK(refusal("action: Reject, source: RemotePeers") == Contains("\"Turn the mesh off\" (filtered_routes)"));
  CHECK(refusal("action: Reject") == Contains("\"Make rr1 a route reflector\" (filtered_routes)"));
  CHECK(refusal("action: Reject, cidr: 10.0.0.0/8, matchOperator: In") == "");
}

TEST_CASE("only the far ends of a reflector's sessions are staggered, and only where they would collide") {
  const auto staggers = [](const topology::Migration& migration) {
    Strings specs;
    for (const topology::MigrationStep& step : migration.steps) {
      for (const Json& definition : step.stagger) {
        specs.push_back(fmt::format("{} {}", step.interrupted.at(0), to_text(definition.at("spec"))));
      }
    }
    return join(specs, "\n");
  };
  topology::Resources resources = stored(members() + dual_node("rr1", 1));
  const auto there = plan_route_reflectors(resources, flat(), both());
  CHECK(staggers(there) == R"(rr1 {"asNumber":64512,"peerIP":"192.0.2.1"}
rr1 {"asNumber":64512,"peerIP":"2001:db8::1"}
rr2 {"asNumber":64512,"peerIP":"192.0.2.2"})");

  const auto newer = plan_route_reflectors(stored(members() + release("v3.32.1")), flat(), both());
  CHECK(there.steps.at(1).stagger_seconds < newer.steps.at(1).stagger_seconds);

  resources = stored(members());
  carry_out(plan_route_reflectors(resources, flat(), both()), resources);
  CHECK(staggers(plan_mesh(resources, {})) ==
        R"x(rr1 {"asNumber":64512,"maxRestartTime":"121s","nodeSelector":"has(i-am-a-route-reflector)",)x"
        R"x("peerIP":"192.0.2.1"})x");

  CHECK(staggers(plan_route_reflectors(stored(members() + node("w2", 4, "asNumber: 65001")), flat(), both())) == "");
}

TEST_CASE("what a run that was cut short has left goes first") {
  const auto start =
      stored(members() + reflector(1) + flat() + peer("tortie-migration-ipv4", "peerIP: 192.0.2.101, asNumber: 64512"));
  for (const auto& migration : {plan_mesh(start, {}), plan_route_reflectors(start, flat(), both())}) {
    REQUIRE(migration.steps.front().changes.size() == 1);
    CHECK(migration.steps.front().changes.front().ref.name == "tortie-migration-ipv4");
    CHECK(migration.steps.front().changes.front().action == "deleted");
  }
}

Design block_of(std::string_view cidr) {
  return object("IPAMBlock", cidr.substr(0, 3), fmt::format("cidr: '{}', ", cidr) + R"(
      allocations: [0, null, 1, 2, 3, 9, 0],
      attributes: [{secondary: {node: rr1, namespace: kube-system, pod: dns}},
                   {secondary: {node: w1, namespace: shop, pod: borrower}},
                   {secondary: {node: rr1, type: ipipTunnelAddress}},
                   {secondary: {node: rr1, namespace: shop, pod: cart}},
                   {secondary: {node: rr1, namespace: shop, pod: released}}])");
}

std::string preview_for(const Design& design) {
  const Json all = design;
  MemoryDatastore store(all);
  Journal journal;
  const topology::Resources resources = stored(design);
  const auto migration = plan_route_reflectors(resources, to_reflectors(), first());
  return join(preview_of(migration, read_interrupted_pods(store, journal, resources, migration)), "\n");
}

TEST_CASE("the preview has each step's changes, its sessions and the pods that feel it") {
  const Design cluster = node("rr1", 1) + node("w1", 3) + node("w2", 4) + block_of("198.18.1.0/26");
  const std::string preview = preview_for(cluster + pool());
  CHECK(preview.substr(0, preview.find("At the end")) ==
        R"x(3 steps. Sessions: 6 now, and 4 at the end. One between two nodes counts on each.

Step 1: Write the peerings (BGPPeer peer-to-rrs)
  BGPPeer peer-to-rrs is created
    + spec.nodeSelector: "!has(i-am-a-route-reflector)"
    + spec.peerSelector: "has(i-am-a-route-reflector)"
  Sessions: 6 before, 6 after

Step 2: Make rr1 a route reflector
  Node rr1 is updated
    + metadata.labels.calico-rr-id: "a"
    + metadata.labels.i-am-a-route-reflector: "true"
    + spec.bgp.routeReflectorClusterID: "1.0.0.1"
  BGPPeer tortie-migration-ipv4 exists for 1.05 s, so that the ends of a session connect in turn
      spec.asNumber: 64512
      spec.peerIP: "192.0.2.1"
  Sessions: 6 before, 6 after
  BIRD restarts the sessions of rr1, which takes 2 s or more. These pods are cut off meanwhile:
    kube-system/dns
    shop/cart

Step 3: Turn the mesh off
  BGPConfiguration default is created
    + spec.nodeToNodeMeshEnabled: false
  Sessions: 6 before, 4 after

)x");
  CHECK(contains(preview, "At the end (single_reflector)"));
  CHECK(contains(preview_for(cluster + vxlan()), "IPAM has no pod there that depends on them."));
}

TEST_CASE("the verdict says where today's sessions would stop the run") {
  CHECK(contains(join(topology::verdict_on(true, {}), "\n"), "would not stop"));
  CHECK(join(topology::verdict_on(true, {{"w1", "w2 is down."}}), "\n") ==
        "\nToday's sessions would stop the run before it writes anything. They are not ready on 1 host:\n"
        "  w1: w2 is down.");
  CHECK(contains(join(topology::verdict_on(false, {{"w1", "w2 is down."}}), "\n"), "after its first step"));
}

}  // namespace tortie::designs::migration_test
