#include <random>

#include "base/limits.hpp"
#include "bgp/bird/expectation.hpp"
#include "bgp/designs.hpp"

namespace tortie::designs::roster_test {

std::string text_of(const Design& design) { return write_roster(bird::roster_of(topology::Survey(stored(design)))); }

Design random_design(unsigned seed) {
  std::mt19937 dice(seed);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[dice() % choices.size()];
  };
  Design design = (dice() % 2 == 0 ? mesh_off() : Design()) + release(pick({"v3.31.5", "v3.32.1"}));
  for (int mould = 0, count = 0; mould < 4; ++mould) {
    const auto make = dice() % 2 == 0 ? node : dual_node;
    const char* bgp = pick({"", "", "asNumber: 65001", "routeReflectorClusterID: 1.0.0.1"});
    const char* labels = pick({"rack: a", "rack: b", ""});
    for (auto left = dice() % 5; left > 0; --left) {
      ++count;
      design = std::move(design) + make(fmt::format("n{}", count), dice() % 20 == 0 ? 1 : count, bgp, labels);
    }
  }
  for (auto left = dice() % 5; left > 0; --left) {
    const char* local = pick({"", "node: n2,", "nodeSelector: rack == 'a',", "nodeSelector: has(rack),"});
    const char* remote = pick({"peerSelector: all()", "peerSelector: rack == 'b'", "peerSelector: has(rack)",
                               "peerIP: 192.0.2.1, asNumber: 64512", "peerIP: '192.0.2.3:180', asNumber: 64512",
                               "peerIP: '2001:db8::3', asNumber: 64512", "peerIP: 203.0.113.1, asNumber: 65500"});
    design = std::move(design) + peer(fmt::format("p{}", left), fmt::format("{} {}", local, remote));
  }
  return design + object("Node", "bare", "");
}

TEST_CASE("a roster that was written and read gives each node the sessions of the topology") {
  size_t compared = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const topology::Survey survey(stored(random_design(seed)));
    const bird::Roster roster = bird::read_roster(write_roster(bird::roster_of(survey)));
    for (const topology::NodeId id : survey.topology.cluster.everyone()) {
      std::set<bird::Expectation::Session> sessions;
      for (const topology::Session& session : survey.topology.peerings.sessions(id)) {
        sessions.insert({session.address, std::string(name_of(session.type))});
      }
      REQUIRE(expect(roster, roster.find(survey.topology.cluster.nodes[id].name)).sessions == sessions);
      compared += sessions.size();
    }
  }
  CHECK(compared > 5000);
}

TEST_CASE("a roster grows with the nodes, and not with their sessions") {
  for (const Design& design : {Design(), mesh_off() + peer("all", "peerSelector: all()")}) {
    CHECK(text_of(workers(200) + design).size() < 200 * size_t{40});
  }
}

TEST_CASE("a roster tells a node of its own isolation alone") {
  const auto roster = bird::read_roster(text_of(workers(2) + reflector(1) + reflector(2)) + "\r\n");
  CHECK(brief(expect(roster, roster.find("rr1")).isolation) == "error isolated_node IPv4 rr1");
  CHECK(expect(roster, roster.find("w1")).isolation.empty());
}

TEST_CASE("a host is known by its router ID, then by its name, and a live Node goes before a stale one") {
  topology::Resources resources = stored(workers(2) + node("old", 1));
  resources.kubernetes_nodes = {"w1", "w2"};
  const auto roster = bird::read_roster(write_roster(bird::roster_of(topology::Survey(resources))));
  const Address first = parse_address("192.0.2.1").value();
  CHECK(identify(roster, {first}, "w2") == roster.find("w1"));
  CHECK(identify(roster, {first}, "old") == roster.find("old"));
  CHECK(identify(roster, {parse_address("203.0.113.9").value()}, "w2") == roster.find("w2"));
  CHECK(identify(roster, {}, "nobody") == nullptr);
}

TEST_CASE("a damaged roster is refused, or is one that can be used") {
  const std::string sound = text_of(workers(2, dual_node) + reflector(1) + to_reflectors() + router());
  std::mt19937 dice(sound.size());
  const std::string_view marks = "0129-[],\"{}";
  size_t refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = sound;
    const size_t place = dice() % text.size();
    text[place] = marks[dice() % marks.size()];
    const auto refusal = refusal_of([&] {
      const bird::Roster roster = bird::read_roster(text);
      for (const bird::Roster::Member& member : roster.members) {
        CHECK(expect(roster, &member).node == member.name);
      }
    });
    refused += refusal.size() > 0 ? 1 : 0;
  }
  CHECK(refused > 500);
  CHECK(refusal_of([&] { bird::read_roster(sound + std::string(limits::roster_bytes, 'x')); }) ==
        doctest::Contains("larger than 4 MiB"));
}

TEST_CASE("a roster that no host could read is not written") {
  bird::Roster roster;
  roster.members.push_back({.name = std::string(limits::roster_bytes, 'x')});
  CHECK_THROWS_WITH(write_roster(roster), doctest::Contains("nodes option"));
}

}  // namespace tortie::designs::roster_test
