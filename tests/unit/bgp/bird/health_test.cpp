#include "bgp/bird/health.hpp"

#include "bgp/designs.hpp"

namespace tortie::designs::health_test {

using bird::Daemon;
using bird::Protocol;
using Level = bird::Demand::Level;

Protocol session(int number, const std::string& state = "Established", const std::string& type = "mesh") {
  return {.name = fmt::format("{}_{}", type, number),
          .type = type,
          .address = parse_address(fmt::format("192.0.2.{}", number)),
          .protocol_state = state == "Established" ? "up" : "start",
          .state = state};
}

std::vector<Daemon> running(std::vector<Protocol> protocols) {
  return {{.present = true, .protocols = std::move(protocols)}};
}

bird::Expectation of_w1(const topology::Resources& resources) {
  const bird::Roster roster = bird::roster_of(topology::Survey(resources));
  return expect(roster, roster.find("w1"));
}

bird::Expectation in_mesh(int count = 3) { return of_w1(stored(workers(count))); }

/// The levels of wait_for that are met.
std::string met(const std::vector<Daemon>& daemons, const bird::Expectation& expectation, bird::Demand demand = {}) {
  Strings names;
  for (const auto& [level, name] :
       {std::pair(Level::any, "any"), std::pair(Level::all, "all"), std::pair(Level::exact, "exact")}) {
    demand.level = level;
    if (assess(daemons, expectation, demand).obstacles.empty()) {
      names.emplace_back(name);
    }
  }
  return join(names, " ");
}

std::string found(const std::vector<Daemon>& daemons, const bird::Expectation& expectation) {
  return brief(assess(daemons, expectation, {}).findings);
}

TEST_CASE("the expected sessions, all established, meet every demand") {
  const auto daemons = running({session(2), session(3)});
  CHECK(found(daemons, in_mesh()) == "");
  CHECK(met(daemons, in_mesh()) == "any all exact");
  CHECK(met(daemons, {}) == "any all");
}

TEST_CASE("a peer that is down holds up all, unless it doesn't count") {
  const auto daemons = running({session(2), session(3, "Active")});
  CHECK(found(daemons, in_mesh()) == "error peer_down IPv4 w3");
  CHECK(met(daemons, in_mesh()) == "any");
  CHECK(met(daemons, in_mesh(), {.ignored = {"w3"}}) == "any all exact");
  CHECK(met(daemons, in_mesh(), {.ignored = {"192.0.2.3"}}) == "any all exact");
  CHECK(met(daemons, in_mesh(), {.types = {"global"}}) == "any all exact");
  CHECK(met(daemons, in_mesh(), {.ignored = {"w2"}}) == "");
}

TEST_CASE("a missing session holds up all, and an unknown one exact") {
  CHECK(found(running({session(2)}), in_mesh()) == "error missing_session IPv4 w3");
  CHECK(met(running({session(2)}), in_mesh()) == "any");
  CHECK(found(running({session(2), session(9)}), in_mesh(2)) == "warning unknown_peer IPv4");
  CHECK(met(running({session(2), session(9)}), in_mesh(2)) == "any all");
}

TEST_CASE("withheld routes meet no demand, and the stale Node behind them is named") {
  topology::Resources resources = stored(workers());
  resources.kubernetes_nodes = {"w1", "w2"};
  auto daemons = running({session(2), session(3, "Connect")});
  daemons[0].status.graceful_restart = true;
  CHECK(found(daemons, of_w1(resources)) ==
        "error stale_node IPv4 w3; error peer_down IPv4 w3; error graceful_restart IPv4 w3");
  CHECK(met(daemons, of_w1(resources), {.ignored = {"w3"}}) == "");
}

TEST_CASE("a session that still sends its routes holds up all") {
  auto daemons = running({session(2)});
  daemons[0].protocols[0].protocol_state = "feed";
  CHECK(met(daemons, in_mesh(2)) == "any");
}

TEST_CASE("an idle second session to a peer is only a warning") {
  const auto expectation = of_w1(stored(workers(2) + peer("again", "peerSelector: all()")));
  const auto daemons = running({session(2), session(2, "Idle", "global")});
  CHECK(found(daemons, expectation) == "warning duplicate_session IPv4 w2");
  CHECK(met(daemons, expectation) == "any all exact");
}

TEST_CASE("having no session is enough only where none is needed") {
  CHECK(met(running({}), in_mesh(1)) == "any all exact");
  CHECK(met(running({}), of_w1(stored(workers() + mesh_off() + vxlan()))) == "any all exact");
  CHECK(met(running({}), {}) == "");
  CHECK(met(running({}), of_w1(stored(object("Node", "w1", "")))) == "");
  const auto isolated = of_w1(stored(workers() + mesh_off()));
  CHECK(met(running({}), isolated) == "");
  CHECK(met(running({}), isolated, {.ignores_isolation = true}) == "any all exact");
}

TEST_CASE("a silent daemon matters only if it has sessions to run") {
  auto daemons = running({session(2)});
  daemons.push_back({.family = 6, .present = true, .failure = Error(ErrorKind::connect, "silent")});
  CHECK(found(daemons, in_mesh(2)) == "warning bird_unreachable IPv6");
  CHECK(met(daemons, in_mesh(2)) == "any all exact");
  CHECK(met(daemons, of_w1(stored(workers(2, dual_node)))) == "");
}

TEST_CASE("an abridged report keeps what is down, and every kind of finding") {
  const auto health = assess(running({session(2), session(3, "Active"), session(4, "Active")}), in_mesh(6), {});
  CHECK(to_text(summarise(health)) == R"({"errors":3,"established":1,"sessions":3,"warnings":0})");
  const auto little = abridged(health, 1);
  CHECK(brief(little.findings) == "error peer_down IPv4 w3; error missing_session IPv4 w5");
  REQUIRE(little.sessions.size() == 1);
  CHECK(little.sessions[0]["peer_node"] == "w3");
}

}  // namespace tortie::designs::health_test
