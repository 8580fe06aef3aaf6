#include "bgp/topology/filters.hpp"

#include <random>

#include "bgp/designs.hpp"

namespace tortie::designs::filters_test {

using doctest::Contains;
using Share = topology::Rejection::Share;

Design filter(std::string_view spec, std::string_view name = "f") { return object("BGPFilter", name, spec); }
Design spokes() {
  return workers(3) + reflector(1) + reflector(2) + mesh_off() + between_reflectors() +
         peer("spokes",
              "nodeSelector: '!has(i-am-a-route-reflector)', peerSelector: has(i-am-a-route-reflector), filters: [f]");
}
Design behind_router() { return workers(2) + mesh_off() + pool() + router("router", "filters: [f]"); }

TEST_CASE("a filter that withholds pod routes is named, with its peering and the pool") {
  const auto findings = examine(spokes() + pool() + filter("exportV4: [{action: Reject, source: RemotePeers}]"));
  CHECK(brief(findings) == "error filtered_routes IPv4 w1 w2 w3 BGPFilter f BGPPeer spokes IPPool pool");
  CHECK(message(findings, topology::Code::filtered_routes) == Contains("w2 never learns those of w1"));
  CHECK(message(findings, topology::Code::filtered_routes) == Contains("Accept the /26 blocks of 198.18.0.0/16"));
}

TEST_CASE("a filter costs nothing where the routes go another way, or aren't BIRD's") {
  const Design all = filter("exportV4: [{action: Reject}], importV4: [{action: Reject}]");
  CHECK(verdict(workers(3) + pool() + all + router("router", "filters: [f]")) == "");
  CHECK(verdict(spokes() + vxlan() + all) == "");
  CHECK(verdict(spokes() + pool("allowedUses: [LoadBalancer]") + all) == "");
  CHECK(verdict(spokes() + pool("disableBGPExport: true") + all) == "");
  CHECK(verdict(spokes() + pool() + filter("exportV6: [{action: Reject}]")) == "");
}

TEST_CASE("what is lacking without the filter is not blamed on it") {
  const Design apart = workers(3) + mesh_off() + pool() + filter("exportV4: [{action: Reject, source: RemotePeers}]") +
                       peer("hub", "node: w1, peerSelector: all(), filters: [f]");
  CHECK(verdict(apart) == "error partitioned IPv4 w2 w3");
}

TEST_CASE("only the nodes that a pool selects have pods in it") {
  const Design racks = spokes() + node("w3", 3, "", "rack: b") + filter("exportV4: [{action: Reject}]");
  CHECK(verdict(racks + pool("nodeSelector: rack == 'b'")) ==
        "error filtered_routes IPv4 w3 BGPFilter f BGPPeer spokes IPPool pool");
  CHECK(verdict(racks + pool("nodeSelector: '!all()'")) == "");
}

TEST_CASE("nodes that differ only in their filters are told apart") {
  const Design towards_router = workers(3) + mesh_off() + pool() + filter("exportV4: [{action: Reject}]") +
                                router("a", "node: w1") + router("b", "node: w2") +
                                router("c", "node: w3, filters: [f]");
  CHECK(verdict(towards_router) == "error filtered_routes IPv4 w3 BGPFilter f BGPPeer c IPPool pool");
}

TEST_CASE("it is a warning where it depends on a node's blocks, or a default route may serve") {
  const std::string doubtful = "warning filtered_routes IPv4 w1 w2 BGPFilter f BGPPeer router IPPool pool";
  CHECK(verdict(behind_router() + filter("exportV4: [{action: Reject, cidr: 198.18.7.0/24, matchOperator: In}]")) ==
        doubtful);
  CHECK(verdict(behind_router() + filter("importV4: [{action: Reject}]")) == doubtful);
}

TEST_CASE("a rule on what only a live route has gets the benefit of the doubt") {
  for (const std::string_view unknown : {"communities: {values: ['1:2']}", "asPathPrefix: [65001]", "priority: 7"}) {
    CHECK(verdict(behind_router() + filter(fmt::format("exportV4: [{{action: Reject, {}}}]", unknown))) == "");
    CHECK(verdict(behind_router() +
                  filter(fmt::format("exportV4: [{{action: Accept, {}}}, {{action: Reject}}]", unknown))) == "");
  }
  // A node's own block has no interface.
  CHECK(contains(verdict(behind_router() + filter("exportV4: [{action: Accept, interface: eth0}, {action: Reject}]")),
                 "error filtered_routes"));
}

TEST_CASE("a service range that no router can learn is a warning") {
  const Design advertising = workers(2) + router("router", "filters: [f]") +
                             object("BGPConfiguration", "default", "serviceLoadBalancerIPs: [{cidr: 198.51.100.0/24}]");
  const Design all = filter("exportV4: [{action: Reject, cidr: 198.51.0.0/16, matchOperator: In}]");
  CHECK(verdict(advertising + all) == "warning filtered_services IPv4 BGPFilter f BGPPeer router");
  CHECK(verdict(advertising + all + peer("other", "peerIP: 203.0.113.2, asNumber: 65500")) == "");
  // The routes of single services still get out.
  CHECK(verdict(advertising + filter("exportV4: [{action: Reject, cidr: 198.51.100.0/24, matchOperator: Equal}]")) ==
        "");
}

TEST_CASE("a pool is judged as if each block were tried against each rule") {
  std::mt19937 dice(12);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto below = [&](int count) { return static_cast<int>(dice() % static_cast<unsigned>(count)); };
  const auto prefix = [](int third, int length) {
    return parse_network(fmt::format("198.18.{}.0/{}", third, length)).value().masked();
  };
  std::map<Share, int> seen;
  for (int round = 0; round < 500; ++round) {
    Strings rules;
    std::map<int, bool> rejected;
    for (int count = below(6); count > 0; --count) {
      const Network cidr = prefix(below(20), 18 + below(8));
      const bool rejects = below(3) > 0;
      const bool equal = below(4) == 0;
      const bool negated = below(4) == 0;
      rules.push_back(fmt::format("{{action: {}, cidr: {}, matchOperator: {}{}}}", rejects ? "Reject" : "Accept",
                                  cidr.text(), negated ? "Not" : "", equal ? "Equal" : "In"));
      for (int block = 0; block < 16; ++block) {
        if ((equal ? cidr == prefix(block, 24) : cidr.contains(prefix(block, 24))) != negated) {
          rejected.try_emplace(block, rejects);
        }
      }
    }
    const auto count = std::ranges::count_if(rejected, [](const auto& block) { return block.second; });
    const Share partly = count == 0 ? Share::none : Share::some;
    const Share expected = count == 16 ? Share::all : partly;
    const topology::Filters filters({.peers = router("router", "filters: [f]"),
                                     .filters = filter(fmt::format("exportV4: [{}]", join(rules, ",")))});
    INFO(join(rules, ", "));
    CHECK(filters.judge({"f"}, {prefix(0, 20), 24}, {}).share == expected);
    ++seen[expected];
  }
  CHECK(std::min({seen[Share::none], seen[Share::some], seen[Share::all]}) > 50);
}

}  // namespace tortie::designs::filters_test
