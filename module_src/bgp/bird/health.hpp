#pragma once

#include "bgp/bird/advice.hpp"
#include "bgp/bird/control.hpp"
#include "bgp/bird/expectation.hpp"

namespace tortie::bird {

/// What `wait_for` waits for.
struct Demand {
  /// Each includes the one before.
  enum class Level { any, all, exact };
  Level level = Level::all;
  /// Only sessions of these types count. Empty for all.
  Strings types;
  /// The Node names and addresses whose sessions don't count.
  Strings ignored;
  bool ignores_isolation = false;
};

struct Health {
  Json sessions = Json::array();
  bool graceful_restart = false;
  topology::Findings findings;
  /// Why the demand is not met, the likeliest cause first. Empty when it is.
  Strings obstacles;
  /// One for each peer_down finding.
  std::vector<Outage> outages;
};

/// Compares what BIRD says with what is expected. It reads nothing itself.
Health assess(const std::vector<Daemon>& daemons, const Expectation& expectation, const Demand& demand);

/// The counts of sessions, established sessions, errors and warnings.
Json summarise(const Health& health);

/// Keeps at most `most` sessions, those that are down first, as many findings of each code, and as many nodes in each.
Health abridged(Health health, size_t most);

}  // namespace tortie::bird
