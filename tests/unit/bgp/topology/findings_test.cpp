#include "bgp/designs.hpp"

namespace tortie::designs::findings_test {

using doctest::Contains;
using topology::Code;

Design two_groups(std::string_view second_id) {
  return node("a1", 1, "", "calico-group-id: a") + node("a2", 2, "", "calico-group-id: a") +
         node("b1", 3, "", "calico-group-id: b") + node("b2", 4, "", "calico-group-id: b") +
         reflector(1, "1.0.0.1", "calico-rr-id: a") + reflector(2, second_id, "calico-rr-id: b") + group_peering("a") +
         group_peering("b") + mesh_off();
}

TEST_CASE("a sound cluster has no finding") {
  CHECK(verdict({}) == "");
  CHECK(verdict(workers(1)) == "");
  CHECK(verdict(workers()) == "");
  CHECK(verdict(node("w1", 1, "asNumber: 65001") + node("w2", 2, "asNumber: 65002") +
                node("w3", 3, "asNumber: 65003")) == "");
  CHECK(verdict(workers() + router()) == "");
  CHECK(verdict(workers() + reflector(1) + reflector(2) + to_reflectors() + between_reflectors() + mesh_off()) == "");
  CHECK(verdict(workers() + reflector(1) + to_reflectors() + between_reflectors()) == "");
  CHECK(verdict(workers() + router() + mesh_off()) == "");
  CHECK(verdict(workers() + peer("router", "peerIP: 203.0.113.1, asNumber: 64512") + mesh_off()) == "");
  CHECK(verdict(workers(2) + router("w1", "node: w1") + router("w2", "node: w2") + mesh_off()) == "");
  CHECK(verdict(workers(2, dual_node) + router() + mesh_off()) == "");
  CHECK(verdict(object("Node", "w1", "") + object("Node", "w2", "") + mesh_off()) == "");
  CHECK(verdict(workers() + vxlan() + mesh_off()) == "");
  CHECK(verdict(workers(2, dual_node) + vxlan() + mesh_off()) == "");
  CHECK(verdict(workers() + peer("pods", "localWorkloadSelector: has(bgp), asNumber: 65400")) == "");
}

TEST_CASE("the mesh off before any reflector isolates everyone") {
  const auto findings = examine(workers() + to_reflectors() + mesh_off());
  CHECK(brief(findings) == "error isolated_node IPv4 w1 w2 w3; warning empty_selector BGPPeer peer-to-rrs");
  CHECK(message(findings, Code::empty_selector) == Contains("peerSelector \"has(i-am-a-route-reflector)\""));
}

TEST_CASE("a fault in both families is reported once") {
  const auto findings = examine(workers(2, dual_node) + mesh_off());
  REQUIRE(brief(findings) == "error isolated_node IPv4 IPv6 w1 w2");
  CHECK(findings.front().msg.starts_with("IPv4 and IPv6: "));
}

TEST_CASE("an IPv6 pool without IPv6 sessions is a warning") {
  const auto findings = examine(workers(2, dual_node) + ipv6_pool() + router() + mesh_off());
  REQUIRE(brief(findings) == "warning isolated_node IPv6 w1 w2");
  CHECK(findings.front().msg.starts_with("IPv6: "));
}

TEST_CASE("nodes that VXLAN connects may do without sessions") {
  CHECK(verdict(workers() + vxlan() + router("border", "node: w1") + mesh_off()) == "warning isolated_node IPv4 w2 w3");
}

TEST_CASE("a hub without a cluster ID passes nothing on") {
  const auto findings = examine(workers() + node("hub", 9, "", reflector_label) + to_reflectors() + mesh_off());
  CHECK(brief(findings) == "error partitioned IPv4 w1 w2 w3");
  CHECK(message(findings, Code::partitioned) == Contains("w2 never learns those of w1"));
}

TEST_CASE("groups need their reflectors to peer") {
  const std::string single = "warning single_reflector IPv4 rr1; warning single_reflector IPv4 rr2";
  CHECK(verdict(two_groups("1.0.0.2")) == "error partitioned IPv4 a1 a2 b1 b2 rr1 rr2; " + single);
  CHECK(verdict(two_groups("1.0.0.2") + between_reflectors()) == single);
}

TEST_CASE("a single reflector is a warning") {
  CHECK(verdict(workers() + reflector(1) + to_reflectors() + between_reflectors() + mesh_off()) ==
        "warning single_reflector IPv4 rr1");
}

TEST_CASE("an address is a duplicate in any spelling") {
  const auto findings = examine(workers() + node("old", 7, "ipv6Address: '2001:DB8:0::7/64'") +
                                node("new", 8, "ipv6Address: '2001:db8::7/48'"));
  CHECK(brief(findings) == "error duplicate_address IPv6 new old");
  CHECK(message(findings, Code::duplicate_address) == Contains("2001:db8::7"));
}

TEST_CASE("a peer for the inventory's name suggests the real one") {
  const auto text = message(examine(node("w1.example.org", 1) + router("w1-tor", "node: w1")), Code::unknown_node);
  CHECK(text == Contains("BGPPeer w1-tor"));
  CHECK(text == Contains("'w1.example.org'"));
}

TEST_CASE("a wrong AS is named with the right one") {
  for (const auto& [spec, words] :
       {std::pair("asNumber: 65009", "w1 expects AS 65009 of w2, which presents AS 64512"),
        std::pair("", "w1 expects AS 0 of w2"),
        std::pair("asNumber: 64512, localASNumber: 65009", "w2 expects AS 64512 of w1, which presents AS 65009")}) {
    const auto findings =
        examine(workers(2) + peer("direct", fmt::format("node: w1, peerIP: 192.0.2.2, {}", spec)) + mesh_off());
    CHECK(brief(findings) == "error isolated_node IPv4 w1 w2; error as_mismatch IPv4 w1 w2 BGPPeer direct");
    CHECK(message(findings, Code::as_mismatch) == Contains(words));
  }
}

TEST_CASE("a router needs an AS number") {
  CHECK(message(examine(workers() + peer("tor", "peerIP: 203.0.113.1")), Code::as_mismatch) == Contains("no asNumber"));
}

TEST_CASE("manual reverse peering needs its other half") {
  const Design half =
      workers(2) + mesh_off() + peer("there", "node: w1, peerIP: 192.0.2.2, asNumber: 64512, reversePeering: Manual");
  CHECK(verdict(half) == "error isolated_node IPv4 w1 w2; error one_sided_session IPv4 w1 w2 BGPPeer there");
  CHECK(verdict(half + peer("back", "node: w2, peerIP: 192.0.2.1, asNumber: 64512, reversePeering: Manual")) == "");
}

TEST_CASE("a label without a cluster ID doubles the mesh") {
  CHECK(verdict(workers() + node("rr1", 9, "", reflector_label) + to_reflectors()) ==
        "warning duplicate_session IPv4 rr1 w1 w2 w3 BGPPeer peer-to-rrs");
}

TEST_CASE("a peer that Calico ignores is named and ignored") {
  for (const std::string_view spec : {"peerIP: banana", "peerSelector: has(", "", "peerIP: 7, node: []"}) {
    const topology::Survey survey(stored(workers() + peer("broken", spec)));
    CHECK(brief(survey.findings) == "error invalid_peer BGPPeer broken");
    CHECK(message(survey.findings, Code::invalid_peer) == Contains("BGPPeer broken"));
    CHECK(summarise(survey.topology)["sessions"] == 6);
  }
}

TEST_CASE("the diagram groups like nodes") {
  const topology::Topology topology(stored(workers(5) + reflector(1) + reflector(2) + to_reflectors() +
                                           between_reflectors() +
                                           router("tor", "nodeSelector: has(i-am-a-route-reflector)")));
  CHECK(trim(draw(topology)) == R"(graph TD
  n0["rr1, rr2<br/>route reflectors, cluster ID 1.0.0.1<br/>AS 64512"]
  n1["5 nodes<br/>w1, w2, w3, ...<br/>AS 64512"]
  subgraph mesh ["full mesh"]
    n1
  end
  n0 ---|iBGP| n0
  n0 -->|reflects to| n1
  r0(["outside router<br/>203.0.113.1, AS 65500"])
  r0 -.- n0)");
}

TEST_CASE("the diagram frames each rack with its routers") {
  const auto racks = [](int count) {
    Design design = mesh_off();
    for (int rack = 1; rack <= count; ++rack) {
      const std::string as = fmt::format("asNumber: {}", 65000 + rack);
      const std::string label = rack == 2 ? "" : fmt::format("example.com/rack: r{}", rack);
      for (const int place : {0, 1}) {
        const std::string name = fmt::format("w{}-{}", rack, place);
        design = std::move(design) + node(name, 2 * rack + place, as, label) +
                 peer(name, fmt::format("node: {}, peerIP: 203.0.113.{}, {}", name, rack, as));
      }
    }
    return draw(topology::Topology(stored(design)));
  };
  CHECK(trim(racks(2)) == R"(graph TD
  n0["w1-0, w1-1<br/>AS 65001"]
  n1["w2-0, w2-1<br/>AS 65002"]
  subgraph rack1 ["rack r1"]
    r0(["outside router<br/>203.0.113.1, AS 65001"])
    r0 -.- n0
  end
  subgraph rack2 ["rack 2"]
    r1(["outside router<br/>203.0.113.2, AS 65002"])
    r1 -.- n1
  end)");
  const std::string many = racks(40);
  CHECK(contains(many, R"(subgraph rack12 ["29 more racks"])"));
  CHECK(split(many, '\n').size() == 1 + 12 * 5);
}

TEST_CASE("stored text is not read as Mermaid") {
  const Strings lines = split(draw(topology::Topology(stored(reflector(1, R"("\"]\nclick n0 <script>")")))), '\n');
  REQUIRE(lines.size() == 2);
  std::string box = lines[1];
  for (size_t place = box.find("<br/>"); place != std::string::npos; place = box.find("<br/>")) {
    box.erase(place, 5);
  }
  CHECK((box.starts_with("n0[\"") && box.ends_with("\"]")));
  CHECK(box.find_first_of("\"<>", 4) == box.size() - 2);
}

}  // namespace tortie::designs::findings_test
