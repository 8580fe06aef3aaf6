#include "guard/guard.hpp"
#include "policy/host_designs.hpp"

namespace tortie::designs {
namespace {

/// w1 is the control plane, and the run comes from 203.0.113.9 to port 2222.
struct Hosted {
  explicit Hosted(const Design& design = {})
      : store(Json(running("v3.31.5") + workers() + node("w1", 1, "", "node-role.kubernetes.io/control-plane: ''") +
                   design)) {}

  Findings write(const Design& changes, State state = State::present, OnHarm on_harm = OnHarm::warn) {
    guard::Sight sight(store);
    sight.expect_access(access);
    const std::array subjects{&guard::subjects::lockout};
    guard::Guard guard(sight, {.on_harm = on_harm}, journal, subjects);
    Batch batch(store, DatastoreType::etcdv3, Deadline(60), journal);
    std::vector<Change> read = read_changes(changes, state, UnknownFields::refuse);
    overlaps ? batch.add_stage(std::move(read)) : batch.add_in_order(std::move(read));
    guard.run(batch, BatchMode::write);
    return guard.verdict().findings;
  }

  /// What is blocked and where, for each finding.
  std::string blocked(const Design& changes, State state = State::present) {
    std::set<std::string> heads;
    for (const Finding& finding : write(changes, state)) {
      constexpr std::string_view opening = "Host policy would block ";
      REQUIRE(finding.msg.starts_with(opening));
      heads.insert(finding.msg.substr(opening.size(), finding.msg.find(". ") - opening.size()));
    }
    return join({heads.begin(), heads.end()}, "; ");
  }

  MemoryDatastore store;
  Journal journal;
  guard::Access access{.openings = {{"ssh", policy::tcp, 2222, parse_network("203.0.113.9/32")}}};
  bool overlaps = false;
};

Design allowing_all_but(int port) {
  return object("GlobalNetworkPolicy", "most",
                fmt::format("ingress: [{}, {{action: Allow}}], egress: [{{action: Allow}}]", on_port("Deny", port)));
}

Design everywhere() { return endpoint("w1") + endpoint("w2") + endpoint("w3"); }

TEST_CASE("a bare endpoint is refused, with the node, the flow, the rule and a fix") {
  Hosted hosted;
  CHECK_THROWS_WITH(
      hosted.write(endpoint("w2"), State::present, OnHarm::automatic),
      doctest::Contains(
          "lockout: Host policy would block ssh on w2. On w2, TCP 2222 from 203.0.113.9 would be denied by "
          "the default of HostEndpoint w2-all, which denies what no policy or profile allows. To keep it "
          "open, give a GlobalNetworkPolicy that selects the endpoint this ingress rule: {action: Allow, "
          "protocol: TCP, source: {nets: [203.0.113.9/32]}, destination: {ports: [2222]}}"));
  CHECK(hosted.store.writes().empty());
  CHECK(hosted.blocked(endpoint("w2")) == "ssh on w2; the kubelet from the control plane on w2");
}

TEST_CASE("the rules that the findings suggest do open the flows") {
  const Design cluster = no_failsafes() + router();
  std::map<std::string, Strings> rules;
  for (const Finding& finding : Hosted(cluster).write(everywhere())) {
    rules[contains(finding.msg, "ingress rule") ? "ingress" : "egress"].push_back(
        finding.msg.substr(finding.msg.find('{')));
  }
  const Design fix =
      object("GlobalNetworkPolicy", "fix",
             fmt::format("ingress: [{}], egress: [{}]", join(rules["ingress"], ", "), join(rules["egress"], ", ")));
  CHECK(rules["ingress"].size() == 5);
  CHECK(Hosted(cluster).blocked(fix + everywhere()) == "");
}

TEST_CASE("each of the cluster's own flows is guarded") {
  const auto closing = [](int port, const Design& more = {}) {
    return Hosted(no_failsafes() + everywhere() + allowing_all_but(1) + more).blocked(allowing_all_but(port));
  };
  CHECK(closing(80) == "");
  CHECK(closing(6443) == "the API server on w1");
  CHECK(closing(6443, running("v3.31.5", "kubespray,bgp")) ==
        "the API server on localhost on w1, w2 and w3; the API server on w1");
  CHECK(closing(2379) == "etcd on w1");
  CHECK(closing(2380) == "");
  CHECK(closing(2380, node("w2", 2, "", "node-role.kubernetes.io/master: ''")) ==
        "etcd between its members on w1 and w2");
  CHECK(closing(10250) == "the kubelet from the control plane on w1, w2 and w3");
  CHECK(closing(5473) == "");
  CHECK(closing(5473, running("v3.31.5", "typha,k8s")) == "Typha on w1, w2 and w3");
  CHECK(closing(179) == "BGP on w1, w2 and w3");
  CHECK(closing(179, mesh_off()) == "");
  CHECK(closing(179, mesh_off() + router("router", "node: w2")) == "BGP on w2");
  CHECK(closing(1179, object("BGPConfiguration", "default", "listenPort: 1179")) == "BGP on w1, w2 and w3");
}

TEST_CASE("a flow for a node that is unknown is guarded on all") {
  const auto closing_for = [](Strings nodes) {
    Hosted hosted(everywhere() + allowing_all_but(1));
    hosted.access.openings = {{"web", policy::tcp, 80, std::nullopt, std::move(nodes)}};
    return hosted.blocked(allowing_all_but(80));
  };
  CHECK(closing_for({"w3"}) == "web on w3");
  CHECK(closing_for({"w3", "w2.example.org"}) ==
        "web (for every host, since none is named 'w2.example.org') on w1, w2 and w3");
}

TEST_CASE("one blocked peer is found among many that each have a rule of their own") {
  constexpr int peers = 128;
  for (const int odd : {-1, 0, 31, 32, 77, peers - 1}) {
    Strings rules;
    for (int last = 0; last < peers; ++last) {
      rules.push_back(
          fmt::format("{{action: {}, source: {{nets: [198.51.100.{}/32]}}}}", last == odd ? "Deny" : "Allow", last));
    }
    Hosted hosted(everywhere() + allowing_all_but(1));
    hosted.access.openings = {{"web", policy::tcp, 80, parse_network("198.51.100.0/25"), {"w3"}}};
    const Findings found =
        hosted.write(object("GlobalNetworkPolicy", "each", fmt::format("order: 1, ingress: [{}]", join(rules, ", "))));
    REQUIRE(found.size() == (odd < 0 ? 0 : 1));
    CHECK((odd < 0 || contains(found.front().msg, fmt::format("from 198.51.100.{} would", odd))));
  }
}

TEST_CASE("every address of a range must stay open") {
  const auto denying = [](std::string_view net) {
    Hosted hosted(everywhere() + allowing_all_but(1));
    hosted.access.openings = {{"web", policy::tcp, 80, parse_network("198.51.100.0/24"), {"w3"}}};
    return hosted.blocked(global_policy("a", fmt::format("{{action: Deny, source: {{{}}}}}", net), "order: 1"));
  };
  CHECK(denying("nets: [198.51.100.77/32]") == "web on w3");
  CHECK(denying("nets: [198.51.0.0/16], notNets: [198.51.100.0/25]") == "web on w3");
  CHECK(denying("nets: [198.51.0.0/16], notNets: [198.51.100.0/25, 198.51.100.128/25]") == "");
}

TEST_CASE("an opening without a source is for each family that a host has") {
  const auto denying = [](std::string_view match, int protocol, const Design& cluster) {
    Hosted hosted(everywhere() + allowing_all_but(1) + cluster);
    hosted.access.openings = {{"it", protocol, static_cast<uint16_t>(protocol == policy::udp ? 53 : 0)}};
    return hosted.blocked(global_policy("a", fmt::format("{{action: Deny, {}}}", match), "order: 1"));
  };
  const Design dual = dual_node("w2", 2);
  CHECK(denying("protocol: UDP, ipVersion: 6", policy::udp, {}) == "");
  CHECK(denying("protocol: UDP, ipVersion: 6", policy::udp, dual) == "it on w2");
  CHECK(denying("protocol: ICMPv6, icmp: {type: 128}", policy::icmpv6, dual) == "it on w2");
  CHECK(denying("notProtocol: TCP, source: {nets: ['2001:db8:f::/48']}", policy::icmp, dual) == "");
}

TEST_CASE("a client reaches a server in the server's family") {
  Hosted hosted(no_failsafes() + dual_node("w2", 2) + endpoint("w2") + allowing_all_but(1));
  hosted.access.etcd = {parse_url("https://[2001:db8::9]:2379", {"", ErrorKind::invalid_argument})};
  const std::string spec = fmt::format("order: 1, types: [Egress], egress: [{}]", on_port("Deny", 2379));
  CHECK(hosted.blocked(object("GlobalNetworkPolicy", "a", spec)) == "etcd on w2");
}

TEST_CASE("only what is newly blocked counts") {
  CHECK(Hosted(everywhere() + allowing_all_but(2222)).blocked(global_policy("other", on_port("Allow", 80))) == "");
  const Design unsure = global_policy("a", "{action: Deny, source: {services: {name: a, namespace: b}}}", "order: 1");
  CHECK(Hosted(everywhere() + allowing_all_but(1) + unsure).blocked(allowing_all_but(2)) == "");
  CHECK(Hosted(everywhere() + allowing_all_but(1) + unsure).blocked(allowing_all_but(2222)) == "ssh on w1, w2 and w3");
  const Findings doubted = Hosted(endpoint("w2") + allowing_all_but(1)).write(unsure);
  REQUIRE_FALSE(doubted.empty());
  CHECK(contains(doubted.front().msg, "can't be decided, since ingress[0] of GlobalNetworkPolicy a matches a Service"));
}

TEST_CASE("a flow that its other end blocks already is not newly blocked") {
  const auto silent = [](std::string_view selector) {
    return object("GlobalNetworkPolicy", "silent",
                  fmt::format("order: 1, selector: '{}', types: [Egress], egress: [{}, {{action: Allow}}]", selector,
                              on_port("Deny", 5473)));
  };
  const Design open = running("v3.31.5", "typha") + no_failsafes() + allowing_all_but(1) + endpoint("w1") +
                      endpoint("w2") + endpoint("w3", "interfaceName: '*'", "last: x");
  CHECK(Hosted(open + silent("all()")).blocked(allowing_all_but(5473)) == "");
  CHECK(Hosted(open + silent("!has(last)")).blocked(allowing_all_but(5473)) == "Typha on w1, w2 and w3");
}

TEST_CASE("IPv6 needs neighbour discovery, which no failsafe port covers") {
  const auto allowing = [](std::string_view ingress, std::string_view egress, const Design& cluster) {
    const std::string spec =
        fmt::format("ingress: [{{action: Allow, protocol: TCP}}, {}], egress: [{}]", ingress, egress);
    return Hosted(cluster).blocked(object("GlobalNetworkPolicy", "a", spec) + endpoint("w2"));
  };
  const Design dual = dual_node("w2", 2) + dual_node("w3", 3);
  const std::string any = "{action: Allow, protocol: ICMPv6}";
  const std::string lost = "IPv6 neighbour discovery on w2";
  CHECK(allowing("", "", {}) == "");
  CHECK(allowing(any, any, dual) == "");
  CHECK(allowing("", any, dual) == lost);
  CHECK(allowing(any, "", dual) == lost);
  CHECK(allowing("{action: Allow, protocol: ICMPv6, icmp: {type: 135}}", any, dual) == lost);
  // A solicitation goes to a multicast group.
  CHECK(allowing(any, "{action: Allow, destination: {nets: ['2001:db8::/64']}}", dual) == lost);
  CHECK(allowing("{action: Allow, destination: {nets: ['2001:db8::/64']}}", any, dual) == lost);
  // Only a peer beyond the link needs the router.
  const std::string on_link = "{action: Allow, source: {nets: ['2001:db8::/64']}}";
  CHECK(allowing(on_link, any, dual) == "");
  CHECK(allowing(on_link, any, dual + peer("far", "peerIP: '2001:db8:f::1', asNumber: 65500")) == lost);
}

TEST_CASE("a Node's labels choose its failsafe ports") {
  Hosted hosted(running("v3.32.1") + endpoint("w1") +
                object("FelixConfiguration", "edge", "nodeSelector: has(edge), failsafeInboundHostPorts: []"));
  hosted.access.openings.front().port = 22;
  CHECK(contains(hosted.blocked(node("w1", 1, "", "edge: x")), "ssh on w1"));
}

TEST_CASE("the check for invalid packets counts from its write") {
  const auto checking = [](bool is_on) {
    return object("FelixConfiguration", "default", fmt::format("disableConntrackInvalidCheck: {}", !is_on));
  };
  const Design one_way = endpoint("w2", "interfaceName: eth0, expectedIPs: [192.0.2.2]") + allowing_all_but(1) +
                         global_policy("a", on_port("Allow", 2222), "doNotTrack: true, applyOnForward: true");
  CHECK(Hosted(one_way + checking(false)).blocked(checking(true)) == "ssh on w2");
  CHECK(Hosted(one_way + checking(true)).blocked(checking(false)) == "");
}

TEST_CASE("a host's connection to itself must be untracked at both ends or at neither") {
  const Design cluster = no_failsafes() + endpoint("w1", "interfaceName: lo") + allowing_all_but(1);
  const auto untracking = [&](std::string_view ingress, std::string_view egress, const Design& more = {}) {
    const std::string spec =
        fmt::format("doNotTrack: true, applyOnForward: true, ingress: [{}], egress: [{}]", ingress, egress);
    return Hosted(cluster).blocked(object("GlobalNetworkPolicy", "fast", spec) + more);
  };
  const std::string request = on_port("Allow", 6443);
  const std::string reply = "{action: Allow, protocol: TCP, source: {ports: [6443]}}";
  const std::string both = request + ", " + reply;
  CHECK(untracking(both, both) == "");
  CHECK(untracking(request, reply) == "the API server on w1");
  CHECK(untracking(reply, request) == "the API server on w1");
  CHECK(untracking(both, both,
                   object("FelixConfiguration", "node.w1",
                          "failsafeInboundHostPorts: [{protocol: TCP, port: 6443}]")) == "the API server on w1");
}

TEST_CASE("deletions and the states on the way are judged") {
  CHECK(Hosted().blocked(allowing_all_but(1) + endpoint("w2")) == "");
  const Findings early = Hosted().write(endpoint("w2") + allowing_all_but(1));
  REQUIRE(early.size() == 2);
  CHECK(contains(early.front().msg, "only from the write of HostEndpoint w2-all to that of GlobalNetworkPolicy most"));
  const Design both = endpoint("w2") + allowing_all_but(1);
  CHECK(Hosted(both).blocked(both, State::absent) == "");
  CHECK(Hosted(both).blocked(allowing_all_but(1), State::absent).starts_with("ssh on w2"));
}

TEST_CASE("writes of policy don't overlap once a host has an endpoint") {
  const auto allowing = [](std::string_view name) { return global_policy(name, "{action: Allow}"); };
  const Design outgoing = object("GlobalNetworkPolicy", "out", "types: [Egress], egress: [{action: Allow}]");
  const Design cluster = endpoint("w2") + outgoing + allowing("old");
  const Design narrowed = global_policy("old", on_port("Allow", 80));
  const auto refuse_one = [](Hosted& hosted) {
    hosted.overlaps = true;
    hosted.store.fail("GlobalNetworkPolicy", {ErrorKind::forbidden, "no"}, MemoryDatastore::On::writes, 1);
  };

  Hosted moving(cluster);
  moving.overlaps = true;
  CHECK(moving.blocked(allowing("a") + narrowed) == "");

  // Safe from either end, and not with the middle write alone.
  const Design batch = allowing("a") + narrowed + allowing("c") + object("BGPFilter", "f", "");
  Hosted failing(cluster);
  refuse_one(failing);
  CHECK_THROWS(failing.write(batch));
  CHECK(failing.store.writes() == Strings{"create GlobalNetworkPolicy a", "create BGPFilter f"});

  Hosted unprotected(outgoing + allowing("old"));
  refuse_one(unprotected);
  CHECK_THROWS(unprotected.write(batch));
  CHECK(unprotected.store.writes().size() == 4);
}

TEST_CASE("a policy and an endpoint in one wave are written and judged in their order") {
  Hosted safe;
  safe.overlaps = true;
  CHECK(safe.blocked(allowing_all_but(1) + endpoint("w2")) == "");
  CHECK(safe.store.writes() == Strings{"create GlobalNetworkPolicy most", "create HostEndpoint w2-all"});
  Hosted unsafe;
  unsafe.overlaps = true;
  CHECK(unsafe.blocked(endpoint("w2") + allowing_all_but(1)).starts_with("ssh on w2"));
}

TEST_CASE("the endpoints of different hosts overlap, and two of one host don't") {
  const auto writes_with_one_refused = [](const Design& batch) {
    Hosted hosted(allowing_all_but(1));
    hosted.overlaps = true;
    hosted.store.fail("HostEndpoint", {ErrorKind::forbidden, "no"}, MemoryDatastore::On::writes, 1);
    CHECK_THROWS(hosted.write(batch));
    return hosted.store.writes().size();
  };
  CHECK(writes_with_one_refused(everywhere()) == 3);
  CHECK(writes_with_one_refused(endpoint("w2") + endpoint("w2", "interfaceName: eth1", "", "eth1")) == 1);
}

TEST_CASE("endpoints that overlap are judged both ways round") {
  const Design members = object("GlobalNetworkPolicy", "members",
                                "ingress: [{action: Allow, source: {selector: all()}}, " + on_port("Allow", 2222) +
                                    "], egress: [{action: Allow}]");
  const Design batch = endpoint("w1", "interfaceName: '*', expectedIPs: [192.0.2.1]") + endpoint("w2");
  CHECK(Hosted(members).blocked(batch) == "");
  Hosted overlapping(members);
  overlapping.overlaps = true;
  CHECK(overlapping.blocked(batch) == "the kubelet from the control plane on w2");
}

TEST_CASE("automatic endpoints are foreseen") {
  const Design on =
      object("KubeControllersConfiguration", "default", "controllers: {node: {hostEndpoint: {autoCreate: Enabled}}}");
  const Design strict = global_policy("a", on_port("Allow", 10250), "selector: has(edge)");
  CHECK(Hosted(strict).blocked(on) == "");
  CHECK(Hosted(strict + node("w3", 3, "", "edge: x")).blocked(on) == "ssh on w3");
  CHECK(Hosted(strict + on).blocked(node("w3", 3, "", "edge: x")) == "ssh on w3");
}

TEST_CASE("a lockout by a kind that 1.0.0 wrote only warns") {
  Hosted hosted(endpoint("w2"));
  CHECK_FALSE(hosted.write(no_failsafes(), State::present, OnHarm::automatic).empty());
  CHECK(hosted.store.writes().size() == 1);
  CHECK_THROWS(Hosted(endpoint("w2")).write(no_failsafes(), State::present, OnHarm::fail));
}

TEST_CASE("policy that can't be read counts as blocked") {
  Hosted refused(endpoint("w2") + allowing_all_but(1));
  refused.store.fail("GlobalNetworkSet", {ErrorKind::forbidden, "no sets"});
  CHECK_THROWS_WITH(refused.write(allowing_all_but(2), State::present, OnHarm::automatic),
                    doctest::Contains("no sets"));
  Hosted damaged(endpoint("w2") + allowing_all_but(1) + global_policy("odd", ""));
  damaged.store.damaged.insert("GlobalNetworkPolicy odd");
  CHECK_THROWS_WITH(damaged.write(allowing_all_but(2), State::present, OnHarm::automatic),
                    doctest::Contains("GlobalNetworkPolicy odd can't be read"));
  CHECK(refused.store.writes().size() + damaged.store.writes().size() == 0);
}

TEST_CASE("without endpoints, the guard lists no Nodes and no policies") {
  Hosted hosted;
  CHECK(hosted.blocked(global_policy("a", "{action: Deny}")) == "");
  const Strings calls = hosted.store.calls();
  CHECK(std::ranges::count(calls, "list HostEndpoint") == 1);
  CHECK(std::ranges::count(calls, "list Node") + std::ranges::count(calls, "list GlobalNetworkSet") == 0);
}

}  // namespace
}  // namespace tortie::designs
