#include "bgp/designs.hpp"

namespace tortie::designs::sessions_test {

/// Those of w1, each as "type address port AS".
std::string first_sessions(const Design& design) {
  const topology::Topology topology(stored(design));
  Strings lines;
  for (const topology::Session& session : topology.peerings.sessions(topology.cluster.find("w1").value())) {
    lines.push_back(
        fmt::format("{} {} {} {}", name_of(session.type), session.address.text(), session.port, session.as_number));
  }
  return join(lines, "; ");
}

TEST_CASE("port 179 is the same as no port") {
  const auto own = [](int port) {
    return peer("own", fmt::format("node: w1, peerIP: '203.0.113.1:{}', asNumber: 65500", port));
  };
  CHECK(first_sessions(workers(1) + router() + own(179)) == "global 203.0.113.1 0 65500");
  CHECK(first_sessions(workers(1) + router() + own(180)) == "global 203.0.113.1 0 65500; node 203.0.113.1 180 65500");

  const Design both_ways = workers(2) + mesh_off() +
                           peer("there", "node: w1, peerIP: '192.0.2.2:179', asNumber: 64512") +
                           peer("back", "node: w2, peerIP: 192.0.2.1, asNumber: 64512");
  CHECK(first_sessions(both_ways) == "node 192.0.2.2 179 64512");
  CHECK(verdict(both_ways) == "");
}

TEST_CASE("since v3.32 the mesh takes the local AS for a peer that has none") {
  const Design mixed = node("w1", 1, "asNumber: 65001") + node("w2", 2);
  for (const Design& earlier : {Design(), release("v3.27.0"), release("v3.31.5")}) {
    CHECK(first_sessions(mixed + earlier) == "mesh 192.0.2.2 0 64512");
    CHECK(verdict(mixed + earlier) == "");
  }
  for (const Design& later : {release("v3.32.0"), release("v3.33.0-0.dev")}) {
    CHECK(first_sessions(mixed + later) == "mesh 192.0.2.2 0 65001");
    CHECK(verdict(mixed + later) == "error isolated_node IPv4 w1 w2; error as_mismatch IPv4 w1 w2");
    CHECK(verdict(mixed + later + node("w2", 2, "asNumber: 64512")) == "");
  }
}

TEST_CASE("a peerIP finds its Node only in canonical spelling") {
  const auto spelt = [](std::string_view address) {
    return workers(2, dual_node) + mesh_off() +
           peer("direct", fmt::format("node: w2, peerIP: '{}', asNumber: 64512", address));
  };
  CHECK(first_sessions(spelt("2001:db8::1")) == "node 2001:db8::2 0 64512");
  for (const std::string_view address : {"2001:DB8::1", "2001:db8:0::01"}) {
    CHECK(first_sessions(spelt(address)) == "");
    CHECK(message(examine(spelt(address)), topology::Code::one_sided_session) ==
          doctest::Contains("Spell its peerIP 2001:db8::1"));
  }
}

TEST_CASE("only a peerIP in canonical spelling inherits its Node's port") {
  const auto spelt = [](std::string_view address) {
    return workers(2, dual_node) + mesh_off() + object("BGPConfiguration", "node.w2", "listenPort: 1790") +
           peer("direct", fmt::format("node: w1, peerIP: '{}', asNumber: 64512", address));
  };
  CHECK(first_sessions(spelt("2001:db8::2")) == "node 2001:db8::2 1790 64512");
  CHECK(first_sessions(spelt("2001:DB8::2")) == "node 2001:db8::2 0 64512");
}

TEST_CASE("a port with a leading zero is octal") {
  CHECK(first_sessions(workers(1) + peer("tor", "peerIP: '203.0.113.1:0177', asNumber: 65500")) ==
        "global 203.0.113.1 127 65500");
  const Design skipped = workers(1) + peer("tor", "peerIP: '203.0.113.1:0179', asNumber: 65500");
  CHECK(first_sessions(skipped) == "");
  CHECK(message(examine(skipped), topology::Code::invalid_peer) == doctest::Contains("octal"));
}

}  // namespace tortie::designs::sessions_test
