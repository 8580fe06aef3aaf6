#include "policy/host_designs.hpp"

namespace tortie::designs {
namespace {

/// Only etcd stores Profiles, and no module writes them. Here a policy "profile-NAME" stands for one.
struct WithProfiles : MemoryDatastore {
  using MemoryDatastore::MemoryDatastore;

  std::optional<Stored> get(const Ref& ref) override {
    const bool is_profile = ref.kind->name == "Profile";
    return MemoryDatastore::get(is_profile ? Ref{&kinds::global_network_policy, "profile-" + ref.name} : ref);
  }
};

/// "allow policy a ingress[0]", "deny default_deny", "null service a ingress[0]" and so on.
std::string fate(const Design& design, const policy::Flow& flow, std::string_view version = "v3.31.5") {
  WithProfiles store(Json(running(version) + workers() + design));
  policy::Stock stock(store);
  const policy::History history(stock, {});
  policy::Ruleset rules(history);
  const auto [allowed, by] = policy::answer(rules, {flow}).front();
  return join(
      split(fmt::format("{} {} {} {}", allowed ? (*allowed ? "allow" : "deny") : "null",
                        text_at(by, {allowed ? "type" : "reason"}), text_at(by, {"name"}), text_at(by, {"rule"})),
            ' '),
      " ");
}

policy::Flow leaving(policy::Flow flow) {
  flow.traffic.direction = policy::Direction::egress;
  return flow;
}

Design on_eth0() { return endpoint("w1", "interfaceName: eth0, expectedIPs: [192.0.2.1]", "", "eth0"); }

bool passes_rule(std::string_view rule, const policy::Flow& flow, const Design& more = {}) {
  const std::string result = fate(endpoint("w1") + global_policy("a", rule) + more, flow);
  REQUIRE_FALSE(result.starts_with("null"));
  return result.starts_with("allow");
}

TEST_CASE("an endpoint turns a host to default deny, but for the failsafe ports") {
  CHECK(fate(global_policy("a", "{action: Deny}"), flow_to_w1(80)) == "allow no_endpoint");
  CHECK(fate(endpoint("w1"), flow_to_w1(80)) == "deny default_deny");
  CHECK(fate(endpoint("w1"), flow_to_w1(22)) == "allow failsafe");
  CHECK(fate(endpoint("w1"), leaving(flow_to_w1(22))) == "deny default_deny");
  CHECK(fate(endpoint("w1"), leaving(flow_to_w1(53, "203.0.113.9", policy::udp))) == "allow failsafe");
  CHECK(fate(endpoint("w1") + no_failsafes(), flow_to_w1(22)) == "deny default_deny");
}

TEST_CASE("a node's own failsafe ports replace the cluster's, one direction at a time") {
  const Design design = endpoint("w1") + no_failsafes() +
                        object("FelixConfiguration", "node.w1",
                               "failsafeInboundHostPorts: [{protocol: tcp, port: 2222, net: 203.0.113.0/24}]");
  CHECK(fate(design, flow_to_w1(2222)) == "allow failsafe node.w1 failsafeInboundHostPorts[0]");
  CHECK(fate(design, flow_to_w1(2222, "198.51.100.1")) == "deny default_deny");
  CHECK(fate(design, leaving(flow_to_w1(179))) == "deny default_deny");
  const Design selective = object("FelixConfiguration", "some", "nodeSelector: all(), failsafeInboundHostPorts: []");
  CHECK(fate(endpoint("w1") + selective + node("w1", 1, "", "a: b"), flow_to_w1(22), "v3.32.1") == "deny default_deny");
  CHECK(fate(endpoint("w1") + selective, flow_to_w1(22), "v3.32.1") == "allow failsafe");
}

TEST_CASE("policies go by tier, order and name, and Pass skips the rest of a tier") {
  const Design base = endpoint("w1", "interfaceName: '*', profiles: [projectcalico-default-allow]");
  const Design edge = object("Tier", "edge", "order: 10");
  const Design deny = global_policy("b", "{action: Deny}", "order: 5");
  CHECK(fate(base, flow_to_w1(80)) == "allow profile projectcalico-default-allow ingress[0]");
  CHECK(fate(base + global_policy("a", on_port("Allow", 81)), flow_to_w1(80)) == "deny end_of_tier default");
  CHECK(fate(base + global_policy("a", on_port("Allow", 81)), leaving(flow_to_w1(80))).starts_with("allow profile"));
  CHECK(fate(base + deny + global_policy("a", "{action: Allow}"), flow_to_w1(80)) == "deny policy b ingress[0]");
  CHECK(fate(base + deny + global_policy("a", "{action: Log}, {action: Allow}", "order: 5"), flow_to_w1(80)) ==
        "allow policy a ingress[1]");
  CHECK(fate(base + deny + global_policy("a", "{action: Pass}", "order: 1"), flow_to_w1(80))
            .starts_with("allow profile"));
  CHECK(fate(base + deny + edge + global_policy("edge.a", "{action: Allow}", "tier: edge"), flow_to_w1(80)) ==
        "allow policy edge.a ingress[0]");
  CHECK(fate(base + deny + edge + global_policy("edge.a", "", "tier: edge"), flow_to_w1(80)) ==
        "deny end_of_tier edge");
  CHECK(fate(base + deny + object("Tier", "edge", "order: 10, defaultAction: Pass") +
                 global_policy("edge.a", "", "tier: edge"),
             flow_to_w1(80)) == "deny policy b ingress[0]");
  CHECK(fate(base + global_policy("a", "{action: Deny}", "selector: has(x)"), flow_to_w1(80)).starts_with("allow"));
  CHECK(fate(base + global_policy("a", "{action: Deny}", "namespaceSelector: all()"), flow_to_w1(80))
            .starts_with("allow"));
  CHECK(fate(endpoint("w1", "interfaceName: '*', profiles: [gone, projectcalico-default-allow]"), flow_to_w1(80)) ==
        "deny missing_profile gone");
}

TEST_CASE("after a Pass, a profile ends at its first Pass rule, whatever that matches") {
  const auto with = [](std::string_view first_rule, const Design& before) {
    const Design profiles =
        global_policy("profile-own", fmt::format("{}, {{action: Allow}}", first_rule), "selector: has(none)") +
        global_policy("profile-first", on_port("Pass", 80), "selector: has(none)");
    return fate(endpoint("w1", "interfaceName: '*', profiles: [own]") + profiles + before, flow_to_w1(80));
  };
  const Design passing = global_policy("a", "{action: Pass}");
  const std::string allowed = "allow profile own ingress[1]";
  CHECK(with(on_port("Pass", 81), {}) == allowed);
  CHECK(with(on_port("Pass", 81), passing) == "deny default_deny");
  CHECK(with(on_port("Pass", 81), endpoint("w1", "interfaceName: '*', profiles: [first, own]")) == "deny default_deny");
  CHECK(with(on_port("Deny", 81), passing) == allowed);
  CHECK(with("{action: Pass, protocol: ICMPv6}", passing) == allowed);
  CHECK(with(on_port("Pass", 81), global_policy("a", "{action: Pass}", "preDNAT: true")) == allowed);
  const Design late = object("Tier", "late", "order: 2000000, defaultAction: Pass");
  CHECK(with(on_port("Pass", 81), passing + late + global_policy("late.a", "", "tier: late")) == allowed);
}

TEST_CASE("equal orders are settled by the name that Felix sees") {
  const Design design = endpoint("w1") + global_policy("a", "{action: Allow}") + global_policy("a-b", "{action: Deny}");
  CHECK(fate(design, flow_to_w1(80), "v3.31.5") == "allow policy a ingress[0]");
  CHECK(fate(design, flow_to_w1(80), "v3.32.1") == "deny policy a-b ingress[0]");
}

TEST_CASE("a rule's matches") {
  const Design office = object("GlobalNetworkSet", "office", "nets: [203.0.113.0/24]", "place: office");
  CHECK(passes_rule("{action: Allow, source: {nets: [203.0.113.8/31]}}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, source: {notNets: [203.0.113.9/32]}}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, source: {notNets: [10.0.0.0/8]}}", flow_to_w1(80, "2001:db8::9")));
  CHECK(passes_rule("{action: Allow, destination: {nets: [192.0.2.1]}}", flow_to_w1(80)));
  CHECK(passes_rule("{action: Allow, protocol: 6, destination: {ports: ['70:80']}}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, protocol: TCP, destination: {notPorts: [80]}}", flow_to_w1(80)));
  CHECK(passes_rule("{action: Allow, protocol: TCP, source: {ports: ['1024:65535']}}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, protocol: TCP, source: {ports: [80]}}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, notProtocol: TCP}", flow_to_w1(80)));
  CHECK_FALSE(passes_rule("{action: Allow, ipVersion: 6}", flow_to_w1(80)));
  const policy::Flow ping = flow_to_w1(0, "203.0.113.9", policy::icmp);
  CHECK(passes_rule("{action: Allow, protocol: ICMP, icmp: {type: 8}}", ping));
  CHECK_FALSE(passes_rule("{action: Allow, protocol: ICMP, notICMP: {type: 8, code: 0}}", ping));
  CHECK(passes_rule("{action: Allow, source: {selector: has(place)}}", flow_to_w1(80), office));
  CHECK_FALSE(
      passes_rule("{action: Allow, source: {selector: '!has(place)'}}", flow_to_w1(80, "198.51.100.1"), office));
  CHECK(passes_rule("{action: Allow, source: {notSelector: has(place)}}", flow_to_w1(80, "198.51.100.1"), office));
  CHECK_FALSE(
      passes_rule("{action: Allow, source: {selector: all(), notSelector: has(place)}}", flow_to_w1(80), office));
  CHECK(passes_rule("{action: Allow, source: {namespaceSelector: global()}}", flow_to_w1(80), office));
  CHECK_FALSE(passes_rule("{action: Allow, source: {namespaceSelector: all()}}", flow_to_w1(80), office));
  // A host is selected by its expectedIPs, and not by its Node's address.
  CHECK_FALSE(passes_rule("{action: Allow, source: {selector: all()}}", flow_to_w1(80, "192.0.2.2"), endpoint("w2")));
  CHECK(passes_rule("{action: Allow, source: {selector: all()}}", flow_to_w1(80, "192.0.2.2"),
                    endpoint("w2", "expectedIPs: [192.0.2.2]")));
}

TEST_CASE("a named port is the selected endpoint's") {
  const Design design = endpoint("w1", "expectedIPs: [192.0.2.1], ports: [{name: web, protocol: TCP, port: 80}]") +
                        global_policy("a", "{action: Allow, protocol: TCP, destination: {ports: [web]}}");
  CHECK(fate(design, flow_to_w1(80)) == "allow policy a ingress[0]");
  CHECK(fate(design, flow_to_w1(81)) == "deny end_of_tier default");
}

TEST_CASE("pre-DNAT policy comes first, has no default, and falls back on the wildcard's") {
  const std::string early = "preDNAT: true, applyOnForward: true";
  const Design deny = global_policy("z", "{action: Deny}");
  CHECK(fate(endpoint("w1") + deny + global_policy("a", "{action: Allow}", early), flow_to_w1(80)) ==
        "allow policy a ingress[0]");
  CHECK(fate(endpoint("w1") + deny + global_policy("a", "", early), flow_to_w1(80)) == "deny policy z ingress[0]");
  CHECK(fate(endpoint("w1", "interfaceName: '*'", "wild: x") + on_eth0() + deny +
                 global_policy("a", "{action: Allow}", early + ", selector: has(wild)"),
             flow_to_w1(80)) == "allow policy a ingress[0]");
}

TEST_CASE("untracked policy needs a named interface, and both directions") {
  const auto untracked = [](std::string_view ingress, std::string_view egress) {
    return object("GlobalNetworkPolicy", "u",
                  fmt::format("doNotTrack: true, applyOnForward: true, ingress: [{}], egress: [{}]", ingress, egress));
  };
  const std::string replies = "{action: Allow, protocol: TCP, source: {ports: [80]}}";
  const Design allow = global_policy("z", "{action: Allow}");
  CHECK(fate(on_eth0() + untracked(on_port("Allow", 80), replies), flow_to_w1(80)) == "allow policy u ingress[0]");
  CHECK(fate(endpoint("w1") + untracked(on_port("Allow", 80), replies), flow_to_w1(80)) == "deny default_deny");
  CHECK(fate(on_eth0() + untracked(on_port("Allow", 80), ""), flow_to_w1(80)) == "deny half_tracked u ingress[0]");
  CHECK(fate(on_eth0() + allow + untracked("", replies), flow_to_w1(80)) == "deny half_tracked u egress[0]");
  CHECK(fate(on_eth0() + allow + untracked("", "{action: Deny}"), flow_to_w1(80)) == "deny policy u egress[0]");
  CHECK(fate(on_eth0() + untracked("{action: Deny}", "{action: Deny}"), flow_to_w1(22)) == "allow failsafe");
  CHECK(fate(on_eth0() + untracked("{action: Allow}", ""), flow_to_w1(80, "203.0.113.9", policy::udp)) ==
        "deny default_deny");
}

TEST_CASE("with nftables, an outgoing packet of no tracked connection meets no normal policy") {
  const Design host = on_eth0() + object("FelixConfiguration", "default", "nftablesMode: Enabled");
  const auto untracked = [](std::string_view way) {
    return object("GlobalNetworkPolicy", "u", fmt::format("doNotTrack: true, {}: [{{action: Allow}}]", way));
  };
  const Design open = object("GlobalNetworkPolicy", "z", "ingress: [{action: Allow}], egress: [{action: Allow}]");
  const policy::Flow web = flow_to_w1(80);
  CHECK(fate(host + untracked("ingress") + open, web) == "allow policy u ingress[0]");
  CHECK(fate(host + untracked("ingress") + open, leaving(web)) == "allow policy z egress[0]");
  CHECK(fate(host + untracked("ingress"), web) == "deny default_deny");
  CHECK(fate(host + untracked("ingress"), flow_to_w1(0, "203.0.113.9", policy::icmp)) == "allow policy u ingress[0]");
  CHECK(fate(host + untracked("egress") + open, web) == "deny half_tracked u egress[0]");
  CHECK(fate(host + untracked("egress") + open, leaving(web)) == "deny half_tracked u egress[0]");
  CHECK(fate(host + pool("vxlanMode: Always"), leaving(flow_to_w1(4789, "203.0.113.9", policy::udp))) ==
        "allow nftables");
  policy::Flow advertisement = flow_to_w1(0, "2001:db8::9", policy::icmpv6);
  advertisement.traffic.icmp_type = 136;
  advertisement.interface = "eth0";
  CHECK(fate(host, advertisement) == "deny default_deny");
  CHECK(fate(host, leaving(advertisement)) == "allow nftables");
  CHECK(fate(on_eth0(), leaving(advertisement)) == "deny default_deny");
}

TEST_CASE("the endpoint on a flow's interface decides") {
  const Design open = endpoint("w1", "interfaceName: '*', profiles: [projectcalico-default-allow]");
  const Design on_eth1 = endpoint("w1", "interfaceName: eth1", "", "eth1");
  policy::Flow flow = flow_to_w1(80);
  CHECK(fate(open + on_eth0(), flow) == "deny default_deny");
  CHECK(fate(open + on_eth1, flow) == "null interface");
  CHECK(fate(open + endpoint("w1", "expectedIPs: [198.51.100.1]", "", "other"), flow).starts_with("allow"));
  CHECK(fate(open + on_eth1 +
                 object("Node", "w1",
                        "bgp: {ipv4Address: 192.0.2.1/24}, interfaces: [{name: eth0, addresses: [192.0.2.1]}]"),
             flow)
            .starts_with("allow"));
  const Design by_address = endpoint("w1", "expectedIPs: [192.0.2.77]", "", "second");
  CHECK(fate(open + by_address, flow) == "null interface");
  flow.interface = "eth1";
  CHECK(fate(open + endpoint("w1", "expectedIPs: [198.51.100.1]", "", "other"), flow) == "null interface");
  CHECK(fate(open + on_eth1, flow) == "deny default_deny");
  CHECK(fate(on_eth0(), flow_to_w1(80, "192.0.2.1")) == "allow no_endpoint");
  CHECK(fate(endpoint("w1"), flow_to_w1(80, "127.0.0.1")) == "deny default_deny");
}

TEST_CASE("automatic endpoints have their Node's labels, and allow what no policy is about") {
  const Design automatic =
      object("KubeControllersConfiguration", "default", "controllers: {node: {hostEndpoint: {autoCreate: Enabled}}}") +
      node("w1", 1, "", "edge: x");
  CHECK(fate(automatic, flow_to_w1(80)) == "allow profile projectcalico-default-allow ingress[0]");
  CHECK(fate(automatic + global_policy("a", "", "selector: has(edge)"), flow_to_w1(80)) == "deny end_of_tier default");
  CHECK(fate(automatic + global_policy("a", "{action: Allow, source: {selector: all()}}"),
             flow_to_w1(80, "192.0.2.2")) == "allow policy a ingress[0]");
}

TEST_CASE("Felix admits the nodes' tunnels, and no others") {
  const Design design = endpoint("w1") + pool("vxlanMode: Always");
  CHECK(fate(design, flow_to_w1(4789, "192.0.2.2", policy::udp)) == "allow tunnel");
  CHECK(fate(design, flow_to_w1(4789, "203.0.113.9", policy::udp)) == "deny tunnel");
  const Design failsafe =
      object("FelixConfiguration", "default", "failsafeInboundHostPorts: [{protocol: UDP, port: 4789}]");
  const Design untracked = on_eth0() + global_policy("u", "{action: Allow}", "doNotTrack: true");
  for (const Design& early : {failsafe, untracked, global_policy("a", "{action: Allow}", "preDNAT: true")}) {
    CHECK(fate(design + early, flow_to_w1(4789, "203.0.113.9", policy::udp)) == "deny tunnel");
    CHECK(fate(design + early, flow_to_w1(4789, "192.0.2.2", policy::udp)).starts_with("allow"));
  }
  CHECK(fate(design, flow_to_w1(4789, "192.0.2.1", policy::udp)) == "deny tunnel");
  CHECK(fate(endpoint("w1") + pool("ipipMode: Always"), flow_to_w1(0, "192.0.2.1", policy::ipip)) == "allow tunnel");
  CHECK(fate(endpoint("w1"), flow_to_w1(4789, "192.0.2.2", policy::udp)) == "deny default_deny");
}

TEST_CASE("what can't be told is null only where it matters") {
  const auto with = [](std::string_view rules, std::string_view peer = "203.0.113.9") {
    return fate(endpoint("w1") + pool() + global_policy("a", rules), flow_to_w1(80, peer));
  };
  const std::string service = "{action: Allow, source: {services: {name: a, namespace: b}}}";
  CHECK(with(service) == "null service a ingress[0]");
  CHECK(with(service + ", {action: Allow}").starts_with("allow"));
  CHECK(with("{action: Deny}, " + service) == "deny policy a ingress[0]");
  CHECK(with("{action: Allow, http: {methods: [GET]}}") == "null http a ingress[0]");
  CHECK(with("{action: Allow, protocol: TCP, source: {ports: ['40000:50000']}}") == "null source_port a ingress[0]");
  CHECK(with("{action: Allow, source: {selector: has(app)}}", "198.18.0.7") == "null pod a ingress[0]");
  CHECK(with("{action: Allow, source: {nets: [198.18.0.0/16]}}", "198.18.0.7") == "allow policy a ingress[0]");
  CHECK(with("{action: Allow, source: {selector: '=='}}") == "null unreadable");
}

}  // namespace
}  // namespace tortie::designs
