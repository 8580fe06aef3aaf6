#include "guard/guard.hpp"

#include "bgp/designs.hpp"

namespace tortie::designs {
namespace {

struct Guarded {
  explicit Guarded(const Design& design) : store(Json(design)) {}

  /// What the changes bring.
  std::string write(const Design& changes, OnHarm on_harm = OnHarm::warn,
                    guard::Subjects subjects = guard::all_subjects()) {
    guard::Sight sight(store);
    sight.assume(read_changes(assumed, State::present, UnknownFields::refuse));
    guard::Guard guard(sight, {.on_harm = on_harm}, journal, subjects);
    Batch batch(store, DatastoreType::etcdv3, Deadline(60), journal);
    batch.add_in_order(read_changes(changes, State::present, UnknownFields::refuse));
    guard.run(batch, BatchMode::write);
    return brief(guard.verdict().findings);
  }

  [[nodiscard]] std::string lists() const {
    Strings kinds;
    for (const std::string& call : store.calls()) {
      if (call.starts_with("list ")) {
        kinds.push_back(call.substr(5));
      }
    }
    return join(kinds, " ");
  }

  MemoryDatastore store;
  Journal journal;
  Design assumed;
};

std::string all_wrong_with(const Design& design) {
  const Json all = design;
  MemoryDatastore store(all);
  guard::Sight sight(store);
  return brief(guard::all_findings(sight).findings);
}

Design named_pool(std::string_view name, std::string_view spec) { return object("IPPool", name, spec); }
Design felix_named(std::string_view name, std::string_view spec) { return object("FelixConfiguration", name, spec); }
Design advertising(std::string_view ranges) {
  return object("BGPConfiguration", "default", fmt::format("serviceExternalIPs: [{}]", ranges));
}
Design reflected() {
  return workers() + reflector(1) + reflector(2) + to_reflectors() + between_reflectors() + mesh_off();
}

TEST_CASE("the guard lists only what a write can affect") {
  const auto listed = [](const Design& cluster, const Design& changes) {
    Guarded guarded(cluster);
    guarded.write(changes);
    return guarded.lists();
  };
  const Design cluster = reflected() + pool();
  const std::string selectors = "BGPPeer IPPool FelixConfiguration KubeControllersConfiguration";
  CHECK(listed(cluster, mesh_off() + to_reflectors()) == "");
  CHECK(listed(cluster, felix_named("default", "logSeverityScreen: Debug")) == "");
  CHECK(listed(cluster, object("BGPFilter", "new", "")) == "");
  CHECK(listed(cluster, object("Node", "w1", "", "rack: a")) == selectors);
  CHECK(listed(cluster, object("Node", "rr1", "", "i-am-a-route-reflector: 'yes'")) == selectors);
  CHECK(contains(listed(cluster, object("Node", "w1", "", reflector_label)), "Node"));
  CHECK(listed(workers() + reflector(1), reflector(1, "1.0.0.2")) == "BGPPeer");
  CHECK(contains(listed(cluster, reflector(1, "1.0.0.2")), "Node"));
}

TEST_CASE("the guard judges a filter by the routes that it would withhold") {
  const Design behind_router = workers(2) + mesh_off() + pool() + object("BGPFilter", "f", "");
  const Design rejecting = object("BGPFilter", "f", "exportV4: [{action: Reject}]");
  const std::string withheld = "error filtered_routes IPv4 w1 w2 BGPFilter f BGPPeer router IPPool pool";
  CHECK(Guarded(behind_router + router("router", "filters: [f]")).write(rejecting) == withheld);
  CHECK(Guarded(behind_router + router() + rejecting).write(router("router", "filters: [f]")) == withheld);
  CHECK(Guarded(behind_router + router()).write(rejecting) == "");
}

TEST_CASE("the guard judges the end of a batch, and not what was wrong before") {
  CHECK(Guarded(workers() + pool()).write(mesh_off() + router(), OnHarm::fail) == "");
  CHECK(Guarded(workers() + pool("disableBGPExport: true")).write(pool("ipipMode: Always"), OnHarm::fail) == "");
  const Design racked = workers() + node("w3", 3, "", "rack: a") + node("w2", 2, "", "rack: a");
  CHECK(Guarded(racked + pool("nodeSelector: has(rack)")).write(object("Node", "w2", "", "rack: null")) ==
        "error node_without_pool w2");
}

TEST_CASE("the guard builds on what check mode predicted") {
  const Design bare = workers() + node("rr1", 101) + pool();
  CHECK(contains(Guarded(bare).write(to_reflectors() + mesh_off()), "error isolated_node"));
  Guarded guarded(bare);
  guarded.assumed = reflector(1);
  CHECK(guarded.write(object("Node", "rr1", "", "rack: a") + to_reflectors() + mesh_off()) ==
        "warning single_reflector IPv4 rr1");
}

TEST_CASE("a subject sees each state on the way, and can fail under auto") {
  const guard::Subject on_the_way{
      .name = "each state",
      .brought =
          [](guard::View& before, guard::View& after) {
            Findings findings;
            for (size_t count = 1; count <= after.writes.size(); ++count) {
              guard::View state(before.sight, after.writes.first(count));
              if (!state.all(kinds::bgp_configuration).empty() && state.all(kinds::bgp_peer).empty()) {
                findings.push_back({.msg = "too early"});
              }
            }
            return findings;
          },
      .fails_unasked = [](guard::Writes) { return true; }};
  const std::array subjects{&on_the_way};
  CHECK(Guarded(workers()).write(router() + mesh_off(), OnHarm::automatic, subjects) == "");
  Guarded guarded(workers());
  CHECK_THROWS_WITH(guarded.write(mesh_off() + router(), OnHarm::automatic, subjects), doctest::Contains("too early"));
  CHECK(guarded.store.writes().empty());
  CHECK(guarded.write(mesh_off() + router(), OnHarm::warn, subjects) == "error isolated_node");
}

TEST_CASE("a datastore that doesn't answer the guard gets the write, unless harm would fail it") {
  Guarded guarded(workers());
  guarded.store.fail("Node", {ErrorKind::timeout, "late"});
  CHECK_THROWS_WITH(guarded.write(mesh_off(), OnHarm::fail), "Looking at BGP sessions: late");
  CHECK(guarded.store.writes().empty());
  guarded.store.fail("Node", {ErrorKind::timeout, "late"});
  CHECK(guarded.write(mesh_off(), OnHarm::automatic) == "");
  CHECK(guarded.journal.warnings() == Strings{"Not checked for harm: BGP sessions. late"});
  CHECK(guarded.store.writes().size() == 1);
}

TEST_CASE("a write that takes the last pool of a node, or of one of its families, is an error") {
  const Design dual = workers(2) + pool() + ipv6_pool();
  CHECK(Guarded(dual).write(pool("disabled: true")) == "error node_without_pool IPv4 w1 w2");
  CHECK(Guarded(dual).write(named_pool("pool6", "nodeSelector: has(sxi)")) == "error node_without_pool IPv6 w1 w2");
  CHECK(Guarded(dual + node("w2", 2, "", "six: a")).write(named_pool("pool6", "nodeSelector: has(six)")) ==
        "error node_without_pool IPv6 w1");
  CHECK(Guarded(workers(2) + pool()).write(pool("allowedUses: [Tunnel]")) == "error node_without_pool IPv4 w1 w2");
  CHECK(Guarded(workers(2) + pool()).write(pool("disabled: true")) == "error node_without_pool w1 w2");
  CHECK(Guarded(dual).write(named_pool("next", "cidr: 10.0.0.0/16") + pool("disabled: true")) == "");
}

TEST_CASE("a range is withdrawn only where nothing else covers it") {
  const auto brought = [](std::string_view ranges) {
    return Guarded(advertising("{cidr: 203.0.113.0/24}")).write(advertising(ranges));
  };
  CHECK(brought("{cidr: 203.0.112.0/23}") == "");
  CHECK(brought("{cidr: 203.0.113.0/25}, {cidr: 203.0.113.128/26}, {cidr: 203.0.113.192/26}") == "");
  CHECK(brought("{cidr: 203.0.113.0/25}, {cidr: 203.0.113.128/26}") ==
        "error withdrawn_range IPv4 BGPConfiguration default");
}

TEST_CASE("healthy clusters that resemble a fault have no finding") {
  const Design base = workers() + pool();
  const Design racks = node("w1", 1, "", "rack: a") + node("w2", 2, "", "rack: b");
  const Design tunnels_off = felix_named("default", "ipipEnabled: false, vxlanEnabled: false");
  const std::vector<Design> healthy = {
      {},
      workers(),
      pool("nodeSelector: has(rack)") + felix_named("node.w1", ""),
      reflected() + pool(),
      base + named_pool("no-nat", "cidr: 192.0.2.0/24, disabled: true, disableBGPExport: true"),
      base + advertising("{cidr: 203.0.113.0/24}") +
          named_pool("lb", "cidr: 203.0.113.0/24, allowedUses: [LoadBalancer]"),
      base + tunnels_off + named_pool("old", "cidr: 10.0.0.0/16, disabled: true, ipipMode: Always"),
      base + tunnels_off + named_pool("six", "cidr: '2001:db8:1::/48', vxlanMode: Always"),
      workers() + pool("vxlanMode: Always, disableBGPExport: true"),
      workers(1) + vxlan() + tunnels_off + felix_named("node.w1", "vxlanEnabled: true"),
      workers() + vxlan() + tunnels_off + felix_named("all", "vxlanEnabled: true, nodeSelector: all()"),
      workers() + named_pool("a", "cidr: 10.0.0.0/25") + named_pool("b", "cidr: 10.0.0.128/26"),
      racks + pool("nodeSelector: rack == 'a'") + named_pool("b", "cidr: 10.0.0.0/26, nodeSelector: rack == 'b'"),
      base + release("v3.32.1") + object("BGPConfiguration", "default", "programClusterRoutes: Disabled") +
          felix_named("default", "programClusterRoutes: Enabled"),
      workers() + release("v3.33.0") + pool("ipipMode: Always"),
      base + router("a", "maxRestartTime: 60s") + router("b", "maxRestartTime: 1m, sourceAddress: UseNodeIP"),
      base + router("everyone") + router("one", "node: w1, ttlSecurity: 1"),
      base + router("a") + peer("b", "peerIP: '203.0.113.1:1790', asNumber: 65501"),
      racks + pool() + router("a", "nodeSelector: rack == 'a'") +
          router("b", "nodeSelector: rack == 'b', ttlSecurity: 1"),
  };
  for (const Design& design : healthy) {
    CAPTURE(Json(design).dump());
    CHECK(all_wrong_with(design) == "");
  }
}

TEST_CASE("faults that depend on the release, the family or a selector") {
  const Design selecting = workers() + felix_named("some", "nodeSelector: all()");
  const std::string unused = "warning unused_configuration FelixConfiguration some";
  const std::vector<std::pair<Design, std::string>> cases = {
      {selecting + release("v3.31.5"), unused},
      {selecting + release("v3.32.0"), ""},
      {selecting + felix_named("some", "nodeSelector: has(gpu)"), unused},
      {workers() + release("v3.33.0") + pool("ipipMode: Always") +
           felix_named("default", "programClusterRoutes: Disabled"),
       "error unrouted_pool IPv4 IPPool pool BGPConfiguration default"},
      {workers(1) + node("w2", 2, "", "gpu: a") + vxlan() +
           felix_named("gpu", "nodeSelector: has(gpu), vxlanEnabled: false"),
       "error encapsulation_off IPv4 w2 IPPool pool FelixConfiguration gpu"},
      {vxlan() + felix_named("default", "vxlanEnabled: false"),
       "error encapsulation_off IPv4 IPPool pool FelixConfiguration default"},
      {workers(1) + pool("assignmentMode: Manual"), "warning node_without_pool w1"},
      {workers(1) + node("w2", 2, "", "six: a") + pool() +
           named_pool("six", "cidr: 'fd00::/64', nodeSelector: has(six)"),
       "warning node_without_pool IPv6 w1"},
      {object("Node", "new", "addresses: [{address: 198.18.0.9, type: InternalIP}]") + pool(),
       "warning pool_over_nodes IPv4 new IPPool pool"},
      {workers(1) + router("a") + peer("b", "peerIP: '203.0.113.1:179', asNumber: 65501"),
       "error conflicting_peers IPv4 w1 BGPPeer a BGPPeer b"},
      {reflected() + peer("slow", "node: w1, peerSelector: has(i-am-a-route-reflector), maxRestartTime: 10s"),
       "error conflicting_peers w1 BGPPeer peer-to-rrs BGPPeer slow"},
  };
  for (const auto& each : cases) {
    CHECK(all_wrong_with(each.first) == each.second);
  }
}

}  // namespace
}  // namespace tortie::designs
