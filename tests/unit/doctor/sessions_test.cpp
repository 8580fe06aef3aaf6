#include "doctor/sessions.hpp"

#include <random>

#include "bgp/designs.hpp"
#include "doctor/told.hpp"
#include "support/inventory_document.hpp"

namespace tortie::doctor::sessions_test {
namespace {

Address address_of(int number) { return parse_address(fmt::format("192.0.2.{}", number)).value_or(Address()); }

bird::Outage to_node(int number, const std::string& error = "Socket: Connection refused") {
  return {address_of(number), fmt::format("w{}", number), false, "Active", error};
}

/// Hosts w1 and up of a full mesh, as they come back from the nodes. `is_down` says which sessions are.
std::vector<Sighting> mesh(int answering, int size, const std::function<bool(int, int)>& is_down) {
  std::vector<Sighting> sightings;
  for (int host = 1; host <= answering; ++host) {
    bird::Health health;
    for (int peer = 1; peer <= size; ++peer) {
      if (peer != host) {
        health.sessions.push_back({{"address", address_of(peer).text()}, {"established", !is_down(host, peer)}});
        if (is_down(host, peer)) {
          health.outages.push_back(to_node(peer));
          health.findings.push_back({.code = FindingCode::peer_down, .msg = "Down."});
        }
      }
    }
    const std::string name = fmt::format("w{}", host);
    sightings.push_back(read_sighting(write_sighting(sighting_of(name, name, health, ""))));
  }
  return sightings;
}

}  // namespace

TEST_CASE("twenty dead peers among a hundred hosts are twenty entries") {
  const Strings lines = told(describe_sessions(mesh(100, 120, [](int, int peer) { return peer > 100; }), nullptr));
  REQUIRE(lines.size() == 21);
  CHECK(lines[0].starts_with("error peer_down: w101 (192.0.2.101) has no established session with 100 nodes, w1, "));
  CHECK(count_holding(lines, {"Active, Socket: Connection refused", "is up, but refuses"}) == 20);
  CHECK(lines[20] == "info 100 hosts answered: 9900 of their 11900 sessions are established.");
}

TEST_CASE("a host that is cut off is one entry, whichever end tells of it") {
  const Strings lines =
      told(describe_sessions(mesh(30, 30, [](int host, int peer) { return host == 7 || peer == 7; }), nullptr));
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].starts_with("error peer_down: w7 (192.0.2.7) has no established session with 29 nodes"));
}

TEST_CASE("more dead peers than fit a page are counted") {
  const Strings lines = told(describe_sessions(mesh(1, 71, [](int, int) { return true; }), nullptr));
  REQUIRE(lines.size() == 52);
  CHECK(lines[50].starts_with("error And 20 more dead peers."));
}

TEST_CASE("a few hosts each name ten peers, and share what they all say") {
  std::vector<Sighting> sightings = mesh(2, 13, [](int, int) { return false; });
  sightings[0].shortfall = sightings[1].shortfall = "Why.";
  const Strings lines = told(describe_sessions(sightings, nullptr));
  REQUIRE(lines.size() == 3);
  CHECK(lines[0] == "warning w1 and w2: not compared with the expected sessions: Why.");
  CHECK(lines[1].starts_with("ok w1: 12 of 12 sessions are established: (192.0.2.2, "));
  CHECK(lines[1].ends_with("(192.0.2.11, ) and more."));
}

TEST_CASE("Bad peer AS names the BGPPeer and the AS numbers") {
  using namespace designs;
  const topology::Topology topology(stored(node("w1", 1, "asNumber: 65001") + router("tor") + mesh_off()));
  const auto entry = [&](const std::string& error, const topology::Topology* known) {
    const Sighting seen{.host = "h1",
                        .node = "w1",
                        .outages = {{parse_address("203.0.113.1").value_or(Address()), "", false, "Idle", error}}};
    return describe_sessions({seen}, [&] { return known; }).front().text;
  };
  CHECK(entry("BGP Error: Bad peer AS", &topology) ==
        "peer_down: 203.0.113.1 has no established session with w1. BIRD on h1 says: Idle, BGP Error: Bad peer AS. "
        "BGPPeer tor has w1 speak as AS 65001, and expect AS 65500 of 203.0.113.1. 203.0.113.1 has another AS number "
        "than w1 expects. Correct the BGPPeer's asNumber, or the peer's own.");
  CHECK(contains(entry("Received: Bad peer AS", &topology), "of 203.0.113.1. 203.0.113.1 expects another AS number"));
  CHECK(contains(entry("Received: Bad peer AS", nullptr), "Bad peer AS. 203.0.113.1 expects another AS number"));
}

TEST_CASE("advice follows BIRD's error, and only a broken connection suggests that a machine is gone") {
  for (const auto& [error, words, may_be_gone] : std::vector<std::tuple<std::string, std::string, bool>>{
           {"", "Check that w2 is running", true},
           {"Socket: No route to host", "w2 can't be reached", true},
           {"Socket: Connection timed out", "same password", true},
           {"BGP Error: Hold timer expired", "MTU", true},
           {"Socket: Connection refused", "its BGP daemon runs", true},
           {"Socket: Connection closed", "w2 hung up", true},
           {"Received: Connection rejected", "has no session for w1", false},
           {"Received: Administrative shutdown", "on purpose", false},
           {"Received: Maximum number of prefixes reached", "prefix limit", false},
           {"BGP Error: Bad BGP identifier", "one router ID", false},
           {"Error: Kernel MD5 auth failed", "CONFIG_TCP_MD5SIG", false}}) {
    const std::string advice = bird::advice_for(to_node(2, error), "w1");
    CAPTURE(advice);
    CHECK(contains(advice, words));
    CHECK(contains(advice, "If its machine is gone") == may_be_gone);
  }
}

TEST_CASE("a damaged sighting is refused or read, and nothing else") {
  const std::string whole = write_sighting(mesh(1, 4, [](int, int peer) { return peer > 2; }).front());
  CHECK(write_sighting(read_sighting(whole)) == whole);
  std::mt19937 random(11);
  size_t refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = "[]{}\":,0a"[random() % 9];
    try {
      describe_sessions({read_sighting(damaged)}, [] { return nullptr; });
    } catch (const Error& error) {
      CHECK(error.kind() == ErrorKind::invalid_argument);
      ++refused;
    }
  }
  CHECK((refused > 0 && refused < 500));
}

}  // namespace tortie::doctor::sessions_test
