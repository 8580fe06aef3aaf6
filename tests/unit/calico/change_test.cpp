#include "calico/change.hpp"

#include <doctest/doctest.h>

#include "base/documents.hpp"
#include "calico/resource.hpp"
#include "support/memory_datastore.hpp"
#include "write/planned_cluster.hpp"

using namespace tortie;

namespace change_test {

std::vector<Json> documents(std::string_view text) { return parse_documents(text, {"test", ErrorKind::internal}); }
Json yaml(std::string_view text) { return documents(text).at(0); }

Json object(const char* kind, const char* spec, const char* name = "default") {
  return {{"kind", kind}, {"metadata", {{"name", name}}}, {"spec", yaml(spec)}};
}

Change change(const Json& document, State state = State::present, UnknownFields unknown = UnknownFields::refuse) {
  return read_changes({document}, state, unknown).at(0);
}

std::string read_problems(const Json& document, State state = State::present) {
  return join(messages_of(read_definitions({document}, state, UnknownFields::refuse).problems), "\n");
}

std::string problems(const Change& wanted, const std::optional<Json>& stored) {
  return join(problems_with(wanted, apply_change(wanted, stored), stored), "\n");
}

TEST_CASE("definitions are read from documents, lists and List kinds, in order") {
  const auto changes = read_changes(documents(R"(
{kind: BGPPeer, metadata: {name: a}}
---
- {kind: bgppeers, metadata: {name: b}}
- kind: BGPPeerList
  metadata: {resourceVersion: "7"}
  items: [{metadata: {name: c}}]
---
{kind: List, items: [{kind: IPPoolList, items: null}, {kind: Node, metadata: {name: d}}]}
)"),
                                    State::present, UnknownFields::refuse);
  Strings labels;
  for (const Change& each : changes) {
    labels.push_back(each.ref.label());
  }
  CHECK(join(labels, ", ") == "BGPPeer a, BGPPeer b, BGPPeer c, Node d");
}

TEST_CASE("what the server and Calico's components keep is dropped from an export") {
  CHECK(change(yaml(R"(
kind: Node
metadata: {name: a, uid: u, resourceVersion: "1", creationTimestamp: null, annotations: {projectcalico.org/kube-labels: x}}
spec:
  bgp: {asNumber: 1, ipv4IPIPTunnelAddr: 10.0.0.1}
  ipv4VXLANTunnelAddr: 10.0.0.2
  wireguard: {interfaceIPv4Address: 10.0.0.3}
  addresses: [{address: 10.0.0.4}]
status: {podCIDRs: [10.0.0.0/24]}
)"))
            .patch == yaml("{metadata: {annotations: {}}, spec: {bgp: {asNumber: 1}}}"));
}

TEST_CASE("values are coerced by their field's type, at any depth and in any letter case") {
  CHECK(change(object("BGPFilter", "{exportV4: [{ACTION: Accept, interface: 7, priority: ' 5 '}]}")).patch["spec"] ==
        yaml("{exportV4: [{action: Accept, interface: '7', priority: 5}]}"));
  CHECK(change(object("IPPool", "{blockSize: 26.0, natOutgoing: 'Yes', disabled: 0}")).patch["spec"] ==
        yaml("{blockSize: 26, natOutgoing: true, disabled: false}"));
}

TEST_CASE("a problem gives the object, the path, the value and the rule") {
  CHECK(read_problems(object("BGPFilter", "{importV6: [{action: Accept}, {action: Acept}]}", "f")) ==
        "BGPFilter f: spec.importV6[1].action: 'Acept' must be one of Accept, Reject. Did you mean 'Accept'?");
  CHECK(read_problems(object("IPPool", "{natOutgoin: true}", "p")) ==
        "IPPool p: spec.natOutgoin is not a known field. Did you mean 'natOutgoing'?");
  CHECK(read_problems(object("Node", "{asNumber: 1}", "w")) ==
        "Node w: spec.asNumber is not a known field. It belongs under spec.bgp.");
  CHECK(read_problems(object("BGPPeer", "{password: hunter2}", "r")) ==
        "BGPPeer r: spec.password must be a dict, not a string.");
  CHECK(contains(read_problems(object("BGPPeer", "{asNumber: 1.10}")), "in quotes"));
  CHECK(contains(read_problems(object("BGPPeer", "{asNumber: 0.0}")), "in quotes"));
  CHECK(contains(read_problems(object("BGPPeer", "{peerIP: 192.0.2.1, peerIp: 192.0.2.2}")), "given twice"));
  CHECK(contains(read_problems(object("FelixConfiguration", "{bpfLogLevel: Off}")), "Put Off in quotes"));
  CHECK(contains(read_problems(yaml("{kind: Node}")), "Definition 1 (Node): metadata is required"));
  CHECK(contains(read_problems(yaml("[7, {spec: {}}]")), "Definition 2: kind is required"));
}

TEST_CASE("a refusal is unsupported only when nothing else is wrong") {
  const Json status = object("CalicoNodeStatus", "{}");
  const auto kind_of = [](const std::vector<Json>& batch) {
    return error_kind_of(read_definitions(batch, State::present, UnknownFields::refuse).problems);
  };
  CHECK(kind_of({status}) == ErrorKind::unsupported);
  CHECK(kind_of({object("IPPool", "{cidr: x}"), status}) == ErrorKind::invalid_argument);
}

TEST_CASE("a flood of problems is cut short") {
  Json flood = object("IPReservation", "{}");
  flood["spec"]["reservedCIDRs"] = Json::array_t(5000, "x");
  CHECK_THROWS_WITH(change(flood), doctest::Contains("More than 1000 problems"));
}

TEST_CASE("a rule that the stored object may satisfy waits for it") {
  const Change gateway = change(object("BGPPeer", "{reachableBy: 192.0.2.254}"));
  CHECK(problems(gateway, object("BGPPeer", "{peerIP: 192.0.2.1}")).empty());
  CHECK(contains(problems(gateway, std::nullopt), "needs spec.peerIP"));
  CHECK(contains(read_problems(object("BGPPeer", "{reachableBy: 192.0.2.254}"), State::replaced), "needs spec.peerIP"));

  const Change disable = change(object("IPPool", "{disabled: true}"));
  CHECK(problems(disable, object("IPPool", "{cidr: 10.0.0.0/8}")).empty());
  CHECK(contains(problems(disable, std::nullopt), "spec.cidr is required"));
}

TEST_CASE("maps merge, lists replace, null removes, and unknown fields survive without complaint") {
  const Json stored =
      object("BGPPeer", "{node: w, filters: [a, b], password: {secretKeyRef: {name: s, key: k}}, new: 0}");
  const Json wanted = object("BGPPeer", "{node: null, filters: [c], password: {secretKeyRef: {key: j}}}");
  CHECK(apply_change(change(wanted), stored)["spec"] ==
        yaml("{filters: [c], password: {secretKeyRef: {name: s, key: j}}, new: 0}"));
  CHECK(problems(change(wanted), stored).empty());
  CHECK(apply_change(change(wanted, State::replaced), stored)["spec"] ==
        yaml("{filters: [c], password: {secretKeyRef: {key: j}}}"));
  CHECK(apply_change(change(yaml("{kind: BGPPeer, metadata: {name: a}, spec: null}")), stored)["spec"] ==
        stored["spec"]);
}

TEST_CASE("null can't remove what Calico keeps on a Node") {
  Json stored = object("Node", "{bgp: {asNumber: 1, ipv4IPIPTunnelAddr: 10.0.0.1}}");
  stored["metadata"]["annotations"] = {{kube_labels_key, "{}"}, {"note", "x"}};
  Json wanted = object("Node", "{bgp: null}");
  wanted["metadata"]["annotations"] = nullptr;
  const Json result = apply_change(change(wanted), stored);
  CHECK(result["spec"] == yaml("{bgp: {ipv4IPIPTunnelAddr: 10.0.0.1}}"));
  CHECK(result["metadata"]["annotations"] == Json{{kube_labels_key, "{}"}});
  CHECK(apply_change(change(object("Node", "{bgp: {asNumber: null}}")), object("Node", "{bgp: {asNumber: 1}}"))["spec"]
            .empty());
}

TEST_CASE("a label that Kubernetes shadows may only be given its own value") {
  const Json stored =
      yaml(R"({metadata: {labels: {os: linux}, annotations: {projectcalico.org/kube-labels: '{"os":"linux"}'}}})");
  const auto labelling = [&](const char* labels) {
    return problems(change({{"kind", "Node"}, {"metadata", {{"name", "w"}, {"labels", yaml(labels)}}}}), stored);
  };
  CHECK(labelling("{os: linux, rack: a}").empty());
  CHECK(contains(labelling("{os: bsd}"), "is shadowed by the Kubernetes label"));
  CHECK(contains(labelling("{os: null}"), "is shadowed by the Kubernetes label"));
}

TEST_CASE("two spellings compare equal, but a stored value that Calico can't read does not") {
  const auto same = [](const char* kind, const char* a, const char* b) {
    return comparable(kind_named(kind), object(kind, a)) == comparable(kind_named(kind), object(kind, b));
  };
  CHECK(
      same("IPPool", "{cidr: 'FD00:0::/64', disabled: false}", "{cidr: 'fd00::/64', blockSize: 122, ipipMode: Never}"));
  CHECK(same("BGPPeer", "{peerIP: '[FD00::1]:179', asNumber: '1.0', maxRestartTime: 120s}",
             "{peerIP: '[fd00::1]:179', asNumber: 65536, maxRestartTime: 2m0s}"));
  CHECK_FALSE(same("IPPool", "{cidr: 10.0.0.0/8, blockSize: '24'}", "{cidr: 10.0.0.0/8, blockSize: 24}"));
  CHECK_FALSE(same("FelixConfiguration", "{ipipEnabled: false}", "{}"));
  CHECK_FALSE(same("FelixConfiguration", "{failsafeInboundHostPorts: []}", "{}"));
}

TEST_CASE("the cluster's release decides which fields and rules there are") {
  Change keepalive = change(object("BGPPeer", "{keepaliveTime: 10s}"));
  Change bare = change(object("BGPFilter", "{exportV4: [{action: Accept, matchOperator: In, cidr: 192.0.2.1}]}"));
  CHECK(problems(keepalive, std::nullopt).empty());
  CHECK(problems(bare, std::nullopt).empty());
  CHECK_FALSE(suits_every_release(keepalive, apply_change(keepalive, std::nullopt)));
  CHECK_FALSE(suits_every_release(bare, apply_change(bare, std::nullopt)));
  keepalive.release = 31;
  bare.release = 32;
  CHECK(contains(problems(keepalive, std::nullopt), "spec.keepaliveTime is not a field of Calico v3.31"));
  CHECK(contains(problems(bare, std::nullopt), "in CIDR form"));

  const Change twice = change(object("IPReservation", "{reservedCIDRs: [192.0.2.1, 192.0.2.1]}"));
  CHECK_FALSE(suits_every_release(twice, apply_change(twice, std::nullopt)));
  const Change pool = change(object("IPPool", "{cidr: 10.0.0.0/8}"));
  CHECK(suits_every_release(pool, apply_change(pool, std::nullopt)));
}

TEST_CASE("a field or a choice is refused before the release that brought it, and taken from then on") {
  const auto on = [](int release, const Json& document, UnknownFields unknown = UnknownFields::refuse) {
    Change wanted = change(document, State::present, unknown);
    wanted.release = release;
    return problems(wanted, std::nullopt);
  };
  const Json local_as = object("BGPPeer", "{localASNumber: 65001}");
  CHECK(contains(on(30, local_as), "spec.localASNumber is not a field of Calico v3.30"));
  CHECK(on(31, local_as).empty());
  for (const char* kind : {"BGPConfiguration", "FelixConfiguration"}) {
    const Json routes = object(kind, "{programClusterRoutes: EnabledIPIPOnly}");
    CHECK(contains(on(32, routes), "It came with Calico v3.33, and this cluster runs v3.32."));
    CHECK(on(33, routes).empty());
    CHECK(on(32, routes, UnknownFields::allow).empty());
  }
  CHECK(on(34, object("FelixConfiguration", "{bpfAttachType: Later}"), UnknownFields::allow).empty());
  CHECK_THROWS_WITH(on(33, object("FelixConfiguration", "{bpfAttachType: tcx}"), UnknownFields::allow),
                    doctest::Contains("must be one of TC, TCX, Netkit"));
}

TEST_CASE("a stored value that the release refuses blocks no other edit") {
  const Json stored = object("FelixConfiguration", "{bpfAttachType: Netkit}");
  Change edit = change(object("FelixConfiguration", "{healthPort: 9098}"));
  edit.release = 32;
  const Json desired = apply_change(edit, stored);
  CHECK(desired["spec"]["bpfAttachType"] == "Netkit");
  const ProblemList found = check_change(edit, desired, stored);
  REQUIRE(found.size() == 1);
  CHECK(found[0].code == ProblemCode::already_stored);
  CHECK(found[0].field == "spec.bpfAttachType");
}

TEST_CASE("a manifest may be as kubectl takes it or prints it") {
  const Change printed = change(yaml(R"(
apiVersion: crd.projectcalico.org/v1
kind: BGPPeer
metadata:
  name: tor
  namespace: kube-system
  generation: 2
  labels: {rack: b}
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "{}"
    projectcalico.org/metadata: '{"uid": "u", "labels": {"rack": "a"}, "annotations": {"note": "x"}}'
)"));
  CHECK(printed.ref.label() == "BGPPeer tor");
  CHECK(printed.patch == yaml("{metadata: {labels: {rack: a}, annotations: {note: x}}}"));
  REQUIRE(printed.warnings.size() == 2);
  CHECK(contains(printed.warnings[0], "metadata.labels.rack is ignored"));
  CHECK(contains(printed.warnings[1], "metadata.namespace 'kube-system' is ignored"));
}

TEST_CASE("the labels that an export has from Kubernetes are not Calico's") {
  const Change exported = change(yaml(R"(
kind: Node
metadata: {name: a, labels: {zone: z, rack: a}, annotations: {projectcalico.org/kube-labels: '{"zone": "z"}'}}
)"));
  CHECK(exported.patch["metadata"]["labels"] == yaml("{rack: a}"));
}

TEST_CASE("an advertised address gets its prefix length") {
  const char* given = "{serviceLoadBalancerIPs: [{cidr: 203.0.113.0/28}, {cidr: 203.0.113.77}, {cidr: '2001:db8::1'}]}";
  CHECK(change(object("BGPConfiguration", given)).patch["spec"]["serviceLoadBalancerIPs"] ==
        yaml("[{cidr: 203.0.113.0/28}, {cidr: 203.0.113.77/32}, {cidr: '2001:db8::1/128'}]"));
}

TEST_CASE("a kind that calicoctl doesn't know is left to kubectl") {
  CHECK(read_problems(object("CalicoNodeStatus", "{}", "a")) ==
        "CalicoNodeStatus a: this kind can be read but not written. Use kubectl.");
}

TEST_CASE("a new pool must fit beside other pools and the blocks that are left") {
  const Json pool = object("IPPool", "{cidr: 10.1.0.0/16, blockSize: 26}", "new");
  const auto beside = [&](const Json& other, const char* block, const char* another) {
    MemoryDatastore store(Json::array({other, object("IPAMBlock", block, "a"), object("IPAMBlock", another, "b")}));
    PlannedCluster cluster(store);
    Problems found({&kinds::ip_pool, "new"});
    kinds::ip_pool.rules->check_neighbours(pool, std::nullopt, cluster, found);
    return messages_of(found.list());
  };
  CHECK(beside(pool, "{cidr: 10.1.0.0/26}", "{cidr: 10.2.0.0/24}").empty());
  CHECK(beside(object("IPPool", "{cidr: banana}"), "{cidr: 10.1.0.0/26}", "{cidr: 10.2.0.0/24}").empty());
  CHECK(beside(object("IPPool", "{cidr: 10.0.0.0/8}", "old"), "{cidr: 10.1.1.0/24}", "{cidr: 10.1.2.0/24}") ==
        Strings{"IPPool new: spec.cidr: '10.1.0.0/16' overlaps IPPool old (10.0.0.0/8).",
                "IPPool new: spec.blockSize: 26 must be 24: spec.cidr overlaps the IPAM block 10.1.1.0/24, which is "
                "still allocated."});
}

}  // namespace change_test
