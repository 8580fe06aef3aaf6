#pragma once

#include <map>

#include "bgp/bird/health.hpp"

namespace tortie::bird {

/// What each host of a play is to look at in one round. Its times are seconds on the controller's clock.
struct Briefing {
  enum class Aim {
    /// Only to show that a module can run there.
    answer,
    /// One look, for the doctor.
    describe,
    /// To wait until the demand is met.
    wait,
  };
  /// What many hosts have in common.
  struct Terms {
    std::string socket_dir;
    Demand demand;
    /// Seconds from `started` to the deadline, or for the one look.
    double timeout = 0;
    /// 0 for all.
    size_t max_listed = 0;
  };
  struct Host {
    std::string node;
    Terms terms;
  };

  Aim aim = Aim::answer;
  std::map<std::string, Host> hosts;
  double started = 0;
  /// When those that still wait come back for a fresh read of the datastore.
  double round_end = 0;
  /// Why there are no expected sessions, where a host has to say so.
  std::string unread;
};

/// As a parcel.
std::string write_briefing(const Briefing& briefing);
/// The reverse, with only that host. Throws `invalid_argument` for any other text, and when the host is not in it.
Briefing read_briefing(std::string_view text, const std::string& host);

/// How long one host may wait in one round.
struct Turn {
  /// 0 still gives one look.
  double seconds = 0;
  bool is_last = false;
};

/// Hosts wait for a fork, so a turn can begin at any time. None lasts beyond the deadline.
Turn turn_at(double now, const Briefing& briefing, const Briefing::Terms& terms);

}  // namespace tortie::bird
