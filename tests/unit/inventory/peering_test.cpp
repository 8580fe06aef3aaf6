#include <doctest/doctest.h>

#include "bgp/topology/migration.hpp"
#include "inventory/peering_run.hpp"
#include "inventory/reflector.hpp"
#include "support/inventory_document.hpp"
#include "support/memory_datastore.hpp"

using namespace tortie;

namespace {

const std::string one_router = "{peer_with_router: true, peers: [{router_id: 192.0.2.1, as: 65001}]}";
const std::string annotated = "annotations: {tortie.calico/managed-by: calico_peering}";

Strings names_in(const Json& definitions) {
  Strings names;
  for (const Json& definition : definitions) {
    names.push_back(text_at(definition, {"metadata", "name"}));
  }
  return names;
}

Json spec_of(const PeeringPlan& plan, const std::string& name) {
  for (const Json& definition : plan.definitions) {
    if (text_at(definition, {"metadata", "name"}) == name) {
      return definition["spec"];
    }
  }
  return nullptr;
}

/// cp1 and w1, with their Nodes.
struct Peering : TestInventory {
  Peering() {
    register_node("cp1");
    register_node("w1");
  }

  void register_node(const std::string& name, const std::string& more = "{}") {
    Json node = from_yaml("{kind: Node, metadata: {name: " + name + "}, spec: {bgp: {ipv4Address: 192.0.2." +
                          std::to_string(100 + store.revision()) + "/24}}}");
    node.merge_patch(from_yaml(more));
    store.put(node);
  }

  void add_reflector(const std::string& name, const std::string& variables) {
    add("calico_rr", name, variables);
    register_node(name);
  }

  void store_peer(const std::string& metadata, const std::string& spec) {
    store.put(from_yaml("{kind: BGPPeer, metadata: {" + metadata + "}, spec: " + spec + "}"));
  }

  void turn_mesh_off() {
    store.put(from_yaml("{kind: BGPConfiguration, metadata: {name: default}, spec: {nodeToNodeMeshEnabled: false}}"));
  }

  PlannedPeerings plan(const Strings& steps = {"peerings", "mesh", "prune"}) {
    const Inventory inventory = read();
    const PeeringGoal goal(cluster_hosts(inventory), peering_settings(inventory), journal);
    return plan_peerings(goal, {.steps = peering_steps(steps, &inventory, journal), .store = &store}, journal);
  }

  [[nodiscard]] size_t warned(const std::string& words) const { return count_holding(journal.warnings(), {words}); }

  MemoryDatastore store;
};

}  // namespace

TEST_CASE_FIXTURE(Peering, "two groups with one reflector ID share its peer") {
  set("{calico_rr_id: rr, calico_group_id: a}");
  add_reflector("rr1", "{}");
  add_reflector("rr2", "{calico_group_id: 2}");
  CHECK(spec_of(plan(), "rr-to-node")["nodeSelector"] == "calico-group-id in {'2', 'a'}");
}

TEST_CASE_FIXTURE(Peering, "no node is left without a reflector") {
  set("{calico_rr_id: rr, calico_group_id: a}");
  add_reflector("rr1", "{}");
  bool wanted = true;
  SUBCASE("a worker needs no ID") {
    set("w1", "{calico_rr_id: ''}");
    wanted = false;
  }
  SUBCASE("the first control plane host lacks one") { set("cp1", "{calico_rr_id: ''}"); }
  SUBCASE("a node has no group") { set("w1", "{calico_group_id: null}"); }
  SUBCASE("a group has no reflector") { set("w1", "{calico_group_id: unserved}"); }
  SUBCASE("the user decides") {
    set("w1", "{calico_group_id: null}").set("{calico_peering_catch_all: false}");
    wanted = false;
  }
  CHECK(spec_of(plan(), "peer-to-rrs").is_object() == wanted);
}

TEST_CASE("a bad inventory is refused by name") {
  const std::string peers = "peer_with_router: true, peers: ";
  const std::vector<std::pair<std::string, Strings>> cases = {
      {"calico_group_id: \"a'b\"", {"'rr1'", "calico_group_id", "label value"}},
      {"calico_group_id: a, calico_rr_id: 'x\" || all()'", {"calico_rr_id"}},
      {"calico_group_id: [a]", {"calico_group_id", "a list"}},
      {"cluster_id: one", {"routeReflectorClusterID"}},
      {peers + "[{as: 1}]", {"peers[0]", "router_id"}},
      {peers + "[{router_id: 192.0.2.1, as: 1}, 192.0.2.2]", {"peers[1]"}},
      {peers + "[{router_id: 192.0.2.1, as: 1, scope: Global}]", {"scope", "'Global'"}},
      {peers + "[{router_id: 192.0.2.1, as: 1.1}]", {"asNumber"}},
      {peers + "[{router_id: 192.0.2.1, as: 1}, {router_id: 192.0.2.1, as: 2}]", {"rr1-192.0.2.1", "its own name"}},
      {peers + "{router_id: 192.0.2.1, as: 1}", {"peers", "must be a list"}},
      {peers + "[{router_id: 192.0.2.1, as: 1, spec: [a]}]", {"peers[0].spec", "a dict"}},
      {peers + "[{router_id: 192.0.2.1, as: 1, spec: {ttl: 1}}]", {"ttl"}},
      {"peer_with_router: maybe", {"peer_with_router", "true or false"}},
      {"kube_override_hostname: w1", {"both Node 'w1'"}},
  };
  for (const auto& fault : cases) {
    Peering peering;
    peering.add_reflector("rr1", "{" + fault.first + "}");
    std::string message;
    try {
      peering.limit("cp1");
      peering.plan();
    } catch (const Error& error) {
      CHECK(error.kind() == ErrorKind::invalid_argument);
      message = error.what();
    }
    CHECK_MESSAGE(count_holding({message}, fault.second) == 1, fault.first, ": ", message);
  }
}

TEST_CASE_FIXTURE(Peering, "what Kubespray ignores in silence gets a warning") {
  set("{peer_with_router: true, peer_with_calico_rr: false}");
  add_reflector("rr1", "{peer_with_router: false}");
  set("w1",
      "{local_as: 65010, peers: [{router_id: 192.0.2.1, as: 1, scope: global}, "
      "{router_id: 192.0.2.1, as: 1, filter: [f1]}]}");
  CHECK(names_in(plan().definitions) == Strings{"w1-192.0.2.1", "default"});
  for (const char* words : {"local_as is ignored", "Did you mean 'filters'", "'global-192.0.2.1' is ignored"}) {
    CHECK(warned(words) == 1);
  }
}

TEST_CASE_FIXTURE(Peering, "the mesh goes off only when nothing is pending") {
  const std::string no_replacement = "there is no BGPPeer to take its place";
  Strings pending;
  SUBCASE("routers without peers") {
    set("{peer_with_router: true}");
    pending = {no_replacement};
  }
  SUBCASE("an unrelated peer is no replacement") {
    set("{peer_with_router: true}");
    store_peer("name: by-hand", "{node: cp1, peerIP: 192.0.2.1, asNumber: 65001}");
    pending = {no_replacement};
    SUBCASE("with reflectors asked for") { set("{peer_with_calico_rr: true}"); }
    SUBCASE("with no routers asked for") {
      set("{peer_with_calico_rr: true, peer_with_router: false}");
      pending = {"the inventory has no reflector, though peer_with_calico_rr is set"};
    }
    SUBCASE("with no reflectors asked for") {}
  }
  SUBCASE("another writer's peer for every node is one") {
    set("{peer_with_router: true, peer_with_calico_rr: true}");
    store_peer("name: by-hand", "{peerIP: 192.0.2.1, asNumber: 65001}");
  }
  SUBCASE("a host outside the run lacks its peer") {
    set(one_router).limit("cp1");
    pending = {"BGPPeer w1-192.0.2.1 does not exist"};
  }
  SUBCASE("a reflector has not joined") {
    add("calico_rr", "rr9").limit("cp1");
    pending = {"reflector rr9 has no Node"};
  }
  SUBCASE("a worker has not joined") {
    set(one_router).add("kube_node", "not-joined").set("{calico_peering_hosts: [cp1, w1]}");
  }
  const PlannedPeerings planned = plan();
  CHECK(planned.pending == pending);
  CHECK(spec_of(planned, "default").is_object() == pending.empty());
}

TEST_CASE_FIXTURE(Peering, "the last peers are not pruned while the mesh is off") {
  turn_mesh_off();
  store_peer("name: old, " + annotated, "{nodeSelector: all(), peerSelector: all()}");
  set("{calico_peering_prune: true}");
  SUBCASE("reflectors") { set("{peer_with_calico_rr: true}"); }
  SUBCASE("routers") { set("{peer_with_router: true}"); }
  CHECK(plan().removals.empty());
  CHECK(warned("Nothing is pruned (old)") == 1);
}

TEST_CASE_FIXTURE(Peering, "a selected reflector brings the missing group labels and moves no node") {
  register_node("w1", "{metadata: {labels: {calico-group-id: b}}}");
  set("{calico_rr_id: rr, calico_group_id: a}").add("kube_node", "not-joined");
  add_reflector("rr1", "{}");
  limit("rr1");
  CHECK(names_in(plan().definitions) == Strings{"cp1", "rr1", "rr-to-node", "rr-mesh"});
  set("{calico_peering_hosts: []}");
  CHECK(names_in(plan().definitions) == Strings{"rr-to-node", "rr-mesh"});
}

TEST_CASE_FIXTURE(Peering, "a write that cuts a node off gets a warning, unless its pods need no BGP") {
  set(one_router);
  plan();
  CHECK(journal.warnings().empty());
  set("w1", "{peers: []}");
  SUBCASE("routed by BGP") {
    plan();
    CHECK(warned("No BGP session can come up on w1") == 1);
  }
  SUBCASE("routed by VXLAN, beside an empty disabled pool") {
    store.put(
        from_yaml("[{kind: IPPool, metadata: {name: a}, spec: {cidr: 10.0.0.0/16, vxlanMode: Always}},"
                  " {kind: IPPool, metadata: {name: b}, spec: {cidr: 10.1.0.0/16, disabled: true}}]"));
    plan();
    CHECK(journal.warnings().empty());
  }
}

TEST_CASE_FIXTURE(Peering, "only routes that this plan takes away get a warning") {
  turn_mesh_off();
  set(one_router).set("w1", "{peers: []}").set("{calico_peering_prune: true}");
  store_peer("name: cp1-192.0.2.1", "{node: cp1, peerIP: 192.0.2.1, asNumber: 65002}");
  CHECK(names_in(plan().definitions) == Strings{"cp1-192.0.2.1"});
  CHECK_MESSAGE(journal.warnings().empty(), "w1 was cut off already");

  store_peer("name: w1-old, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 65001}");
  set("{calico_on_harm: warn}");
  CHECK(names_in(plan().removals) == Strings{"w1-old"});
  CHECK(warned("No BGP session can come up on w1") == 1);
}

TEST_CASE_FIXTURE(Peering, "pruning waits for what replaces a peer, and spares a host that can't be read") {
  store_peer("name: w1-old, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 1}");
  set(one_router).set("{calico_peering_prune: true}");
  CHECK(names_in(plan().removals) == Strings{"w1-old"});

  SUBCASE("its replacement is not written in this run") {
    limit("cp1");
    const PlannedPeerings waiting = plan({"peerings", "prune"});
    CHECK(waiting.removals.empty());
    CHECK(waiting.obsolete == Strings{"w1-old"});
    CHECK(warned("Nothing is pruned (w1-old)") == 1);
  }
  SUBCASE("its peers name an undefined variable") {
    document["hosts"]["w1"]["values"].erase("peers");
    document["hosts"]["w1"]["unreadable"]["peers"]["undefined"] = "x";
    CHECK(plan().removals.empty());
  }
}

TEST_CASE_FIXTURE(Peering, "on the way back the mesh comes on before pruning") {
  turn_mesh_off();
  store_peer("name: rr-mesh, " + annotated, "{nodeSelector: all(), peerSelector: all()}");
  register_node("w1", "{spec: {bgp: {routeReflectorClusterID: 1.0.0.1}}}");
  set("{calico_peering_prune: true}");
  CHECK(plan({"prune"}).removals.empty());
  CHECK_MESSAGE(plan().removals.empty(), "w1 is still out of the mesh");
  set("{calico_on_harm: warn}");
  const auto stages = peering_stages(plan());
  REQUIRE(stages.size() == 2);
  CHECK(stages[0].at(0).patch["spec"] == from_yaml("{nodeToNodeMeshEnabled: true}"));
  CHECK(stages[1].at(0).ref.label() == "BGPPeer rr-mesh");
  CHECK(stages[1].at(0).state == State::absent);
  CHECK(warned("Node w1 is no reflector in the inventory") == 1);
}

TEST_CASE_FIXTURE(Peering, "Nodes are written before the peers that rely on them, and the mesh goes off last") {
  set(one_router).set("{local_as: 65010}");
  Strings kinds_written;
  for (const std::vector<Change>& stage : peering_stages(plan())) {
    kinds_written.push_back(std::string(stage.at(0).ref.kind->name) + " " + std::to_string(stage.size()));
  }
  CHECK(kinds_written == Strings{"Node 2", "BGPPeer 2", "BGPConfiguration 1"});
}

TEST_CASE_FIXTURE(Peering, "a mesh that rests on a variable which can't be evaluated stays as it is") {
  turn_mesh_off();
  CHECK(names_in(plan().definitions) == Strings{"default"});
  document["hosts"]["cp1"]["unreadable"]["nodeToNodeMeshEnabled"]["undefined"] = "x";
  CHECK(plan().definitions.empty());
  CHECK(warned("The mesh stays as it is") == 1);
}

TEST_CASE_FIXTURE(Peering, "a reflector's Node and ID are those that the reflector role uses") {
  register_node("rr1.example.org");
  add("calico_rr", "rr1", "{calico_route_reflector_node_name: rr1.example.org, calico_route_reflector_id: x}");
  CHECK(plan().pending == Strings{"reflector rr1.example.org is not configured"});
}

TEST_CASE_FIXTURE(Peering, "the mesh stays on for a host whose peers are not known until its own turn") {
  store.put(from_yaml("{kind: IPPool, metadata: {name: p}, spec: {cidr: 10.0.0.0/16}}"));
  set("{peer_with_router: true}").set("cp1", one_router).limit("cp1");
  REQUIRE(names_in(plan().definitions) == Strings{"cp1-192.0.2.1", "default"});
  SUBCASE("they name a fact") { document["hosts"]["w1"]["unreadable"]["peers"]["undefined"] = "x"; }
  SUBCASE("a task sets them") { document["hosts"]["cp1"]["from_tasks"]["peers"] = true; }
  CHECK(names_in(plan().definitions) == Strings{"cp1-192.0.2.1"});
  CHECK(warned("the peers of host w1 are not known") == 1);

  store_peer("name: w1-192.0.2.1, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 65001}");
  set("{calico_peering_prune: true}");
  CHECK(names_in(plan().definitions) == Strings{"cp1-192.0.2.1", "default"});
  CHECK(plan().removals.empty());
}

TEST_CASE_FIXTURE(Peering, "the mesh does not come back on because peer_with_router can't be evaluated") {
  turn_mesh_off();
  document["hosts"]["cp1"]["unreadable"]["peer_with_router"]["undefined"] = "x";
  CHECK(plan().definitions.empty());
}

TEST_CASE_FIXTURE(Peering, "a group's peer is not pruned while its reflector's IDs are not known") {
  add_reflector("rr1", "{cluster_id: 1.0.0.1, calico_group_id: a}");
  store_peer("name: x-to-node, " + annotated, "{nodeSelector: all(), peerSelector: all()}");
  limit("cp1");
  REQUIRE(plan().obsolete == Strings{"x-to-node"});
  SUBCASE("one names a fact") { document["hosts"]["rr1"]["unreadable"]["calico_rr_id"]["undefined"] = "x"; }
  SUBCASE("a task sets one") {
    set("cp1", "{calico_rr_id: x}").document["hosts"]["cp1"]["from_tasks"]["calico_rr_id"] = true;
  }
  CHECK(plan().obsolete.empty());
}

TEST_CASE_FIXTURE(Peering, "pruning keeps the peers that a node's routes rest on, and removes the others") {
  turn_mesh_off();
  set(one_router).set("w1", "{peers: null}").set("{calico_peering_prune: true}");
  store_peer("name: cp1-192.0.2.1, " + annotated, "{node: cp1, peerIP: 192.0.2.1, asNumber: 65001}");
  store_peer("name: cp1-old, " + annotated, "{node: cp1, peerIP: 192.0.2.9, asNumber: 65001}");
  store_peer("name: w1-tor, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 65001}");
  CHECK(names_in(plan().removals) == Strings{"cp1-old"});
  CHECK(warned("BGPPeer w1-tor is not pruned, since w1 would lose routes") == 1);
  CHECK(journal.warnings().size() == 1);
}

TEST_CASE_FIXTURE(Peering, "with VXLAN, pruning keeps the last router of a host that still peers with routers") {
  turn_mesh_off();
  store.put(from_yaml("{kind: IPPool, metadata: {name: pods}, spec: {cidr: 10.233.64.0/18, vxlanMode: Always}}"));
  set(one_router).set("w1", "{peers: null}").set("{calico_peering_prune: true}");
  store_peer("name: cp1-192.0.2.1, " + annotated, "{node: cp1, peerIP: 192.0.2.1, asNumber: 65001}");
  store_peer("name: w1-tor, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 65001}");
  CHECK(plan().removals.empty());
  CHECK(warned("BGPPeer w1-tor is not pruned, since w1 would lose routes") == 1);
  set("w1", "{peer_with_router: false}");
  CHECK(names_in(plan().removals) == Strings{"w1-tor"});
}

TEST_CASE_FIXTURE(Peering, "a router that the inventory dropped is named, and a hand-made one is not") {
  store_peer("name: w1-tor, " + annotated, "{node: w1, peerIP: 192.0.2.1, asNumber: 65001}");
  store_peer("name: global-192.0.2.2", "{peerIP: 192.0.2.2, asNumber: 65001}");
  store_peer("name: global-by-hand", "{peerIP: 192.0.2.3, asNumber: 65001}");
  CHECK(plan().removals.empty());
  CHECK(warned("no longer asks for BGPPeer w1-tor, which stays") == 1);
  CHECK(warned("BGPPeer global-192.0.2.2, which looks like Kubespray's") == 1);
  CHECK(warned("by-hand") == 0);
}

TEST_CASE_FIXTURE(Peering, "a router takes any field, and a password only as a reference") {
  set("{peer_with_router: true}");
  set("w1",
      "{peers: [{name: a, router_id: 192.0.2.1, as: 1, password: {secretKeyRef: {name: s, key: k}},"
      " spec: {sourceAddress: None, ttlSecurity: 1}}]}");
  CHECK(spec_of(plan(), "w1-a") == from_yaml("{node: w1, peerIP: 192.0.2.1, asNumber: 1, sourceAddress: None,"
                                             " ttlSecurity: 1, password: {secretKeyRef: {name: s, key: k}}}"));
  for (const std::string given :
       {"password: hunter2", "password: {value: hunter2}", "password: {secretKeyRef: hunter2}", "password: [hunter2]",
        "spec: {password: hunter2}", "spec: {Password: hunter2}"}) {
    set("w1", "{peers: [{name: a, router_id: 192.0.2.1, as: 1, " + given + "}]}");
    CHECK_FALSE(contains(to_text(plan().definitions), "hunter2"));
  }
  CHECK(warned("The password of router '192.0.2.1'") == 1);
  CHECK(warned("hunter2") == 0);
}

TEST_CASE_FIXTURE(Peering, "a router with a selector is one peer, whichever hosts have it") {
  add("kube_node", "w2");
  register_node("w2");
  set("{peer_with_router: true, calico_peering_prune: true}");
  for (const char* host : {"w1", "w2"}) {
    set(host, "{peers: [{name: a, router_id: 192.0.2.1, as: 1, spec: {nodeSelector: all()}}]}");
  }
  CHECK(names_in(plan().definitions) == Strings{"router-a", "default"});
  CHECK(spec_of(plan(), "router-a") == from_yaml("{nodeSelector: all(), peerIP: 192.0.2.1, asNumber: 1}"));

  store_peer("name: router-b, " + annotated, "{nodeSelector: all(), peerIP: 192.0.2.2, asNumber: 1}");
  CHECK(plan().obsolete == Strings{"router-b"});
  document["hosts"]["w2"]["values"].erase("peers");
  document["hosts"]["w2"]["unreadable"]["peers"]["undefined"] = "x";
  CHECK_MESSAGE(plan().obsolete.empty(), "it may be w2's");
}

TEST_CASE_FIXTURE(Peering, "our own variable gives a node its AS beside reflectors") {
  add_reflector("rr1", "{cluster_id: 1.0.0.1}");
  set("w1", "{peer_with_router: true, calico_peering_local_as: 65010}");
  CHECK(spec_of(plan(), "w1")["bgp"]["asNumber"] == 65010);
}

TEST_CASE_FIXTURE(Peering, "a dropped AS number goes only with pruning, and only while it is the role's own") {
  const std::string marked = "metadata: {annotations: {tortie.calico/local-as: '65010'}}";
  register_node("w1", "{" + marked + ", spec: {bgp: {asNumber: 65010}}}");
  register_node("cp1", "{" + marked + ", spec: {bgp: {asNumber: 65099}}}");
  CHECK(plan().definitions.empty());
  CHECK(warned("no longer has a local_as for Node w1,") == 1);
  set("{calico_peering_prune: true}");
  CHECK(names_in(plan().definitions) == Strings{"w1"});
  CHECK(spec_of(plan(), "w1") == from_yaml("{bgp: {asNumber: null}}"));
  SUBCASE("it can't be evaluated") { document["hosts"]["w1"]["unreadable"]["local_as"]["undefined"] = "x"; }
  SUBCASE("its host is left out") { limit("cp1"); }
  SUBCASE("a session rests on it") {
    turn_mesh_off();
    set("{calico_peering_mesh: false}");
    store_peer("name: to-w1",
               "{node: cp1, peerIP: " +
                   text_at(store.get({&kinds::node, "w1"})->resource, {"spec", "bgp", "ipv4Address"}).substr(0, 11) +
                   ", asNumber: 65010}");
  }
  CHECK(plan().definitions.empty());
}

TEST_CASE_FIXTURE(Peering, "the mesh follows calico_config_bgp, unless the role's own variable decides") {
  set(one_router).set("{calico_config_bgp: {nodeToNodeMeshEnabled: true}}");
  CHECK(peering_settings(read()).mesh);
  set("{calico_peering_mesh: false}");
  CHECK_FALSE(peering_settings(read()).mesh);
}

TEST_CASE_FIXTURE(Peering, "promoting one group of two takes the temporary peering, which goes when both are done") {
  const auto reflector = [](const std::string& group, const std::string& id) {
    return "{metadata: {labels: {calico-group-id: " + group + ", calico-rr-id: " + group +
           ", i-am-a-route-reflector: 'true'}}, spec: {bgp: {routeReflectorClusterID: " + id + "}}}";
  };
  set("{calico_rr_id: a, calico_group_id: a, cluster_id: 1.0.0.1}");
  add_reflector("rr1", "{}");
  add_reflector("rr2", "{calico_rr_id: b, calico_group_id: b, cluster_id: 1.0.0.2}");
  set("w1", "{calico_group_id: b}");
  for (const Json& definition : plan({"peerings"}).definitions) {
    const std::string& name = text_at(definition, {"metadata", "name"});
    definition["kind"] == "Node" ? register_node(name, to_text(definition)) : static_cast<void>(store.put(definition));
  }
  const auto bridged = [&] { return batch_needs_bridge(read(), read_peering_state(store, journal)); };
  document["current"] = "rr1";
  CHECK_FALSE(promotes_some_groups(read()));
  CHECK_FALSE(bridged());
  limit("rr1");
  CHECK(promotes_some_groups(read()));
  CHECK(bridged());

  store.put(topology::bridge_definition());
  register_node("rr1", reflector("a", "1.0.0.1"));
  CHECK(plan().removals.empty());
  CHECK(warned("for now, and stays: reflector rr2 is not configured") == 1);
  CHECK(warned("without routes") == 0);
  register_node("rr2", reflector("b", "1.0.0.2"));
  CHECK(names_in(plan().removals) == Strings{"tortie-migration"});

  set("{calico_on_harm: warn}");
  CHECK_FALSE(promotes_some_groups(read()));
}
