#include "bgp/bird/briefing.hpp"

#include <doctest/doctest.h>

#include <random>

using namespace tortie;

namespace {

bird::Briefing random_briefing(std::mt19937& random) {
  const Strings words = {"", "w1", "a \"b\"", "{{ c }}", "d\ne", "192.0.2.1"};
  const auto word = [&] { return words.at(random() % words.size()); };
  bird::Briefing briefing{.aim = bird::Briefing::Aim::wait, .started = 1e9 + 0.25, .round_end = 2e9, .unread = word()};
  for (int host = 0; host < 8; ++host) {
    briefing.hosts[word()] = {word(),
                              {.socket_dir = word(),
                               .demand = {.level = static_cast<bird::Demand::Level>(random() % 3),
                                          .ignored = {word()},
                                          .ignores_isolation = random() % 2 == 0},
                               .timeout = static_cast<double>(random() % 3) / 2,
                               .max_listed = random() % 2}};
  }
  return briefing;
}

}  // namespace

TEST_CASE("each host reads its own part of a briefing, and a cut one is refused") {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int run = 0; run < 50; ++run) {
    const bird::Briefing briefing = random_briefing(random);
    const std::string text = bird::write_briefing(briefing);
    for (const auto& host : briefing.hosts) {
      bird::Briefing own = briefing;
      own.hosts = {host};
      CHECK(bird::write_briefing(bird::read_briefing(text, host.first)) == bird::write_briefing(own));
      CHECK_THROWS_AS(bird::read_briefing(text.substr(0, random() % text.size()), host.first), Error);
    }
    CHECK_THROWS_WITH(bird::read_briefing(text, "stranger"), doctest::Contains("nothing for host 'stranger'"));
  }
}

TEST_CASE("no turn lasts beyond the deadline, however late it begins") {
  const auto turn = [](double now, double round_end) {
    const bird::Turn own = bird::turn_at(now, {.started = 100, .round_end = round_end}, {.timeout = 60});
    return std::pair(own.seconds, own.is_last);
  };
  CHECK(turn(101, 110) == std::pair(9.0, false));
  CHECK(turn(120, 110) == std::pair(0.0, false));
  CHECK(turn(141, 180) == std::pair(19.0, true));
  CHECK(turn(300, 110) == std::pair(0.0, true));
  // The 2 s that would be left are too few for another read.
  CHECK(turn(141, 158) == std::pair(19.0, true));
}
