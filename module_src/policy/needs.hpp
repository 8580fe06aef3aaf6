#pragma once

#include "policy/gate.hpp"

namespace tortie::policy {

/// Flows that must stay open: those between each of some hosts and each of some peers.
struct Need {
  /// "the API server", to follow "blocks".
  std::string what;
  Direction direction = Direction::ingress;
  int protocol = tcp;
  uint16_t port = 0;
  /// Each is judged with the peers of its own family.
  std::vector<Station> stations;
  std::vector<Network> peers;
  /// The peer isn't known, so `peers` has every address. Those of pods don't count.
  bool is_for_anyone = false;
  /// Whether a host that is among the peers connects to itself too.
  bool with_itself = true;
  /// The ICMPv6 type of a message of neighbour discovery, or 0.
  int discovery = 0;
};

inline constexpr int solicitation = 135;
inline constexpr int advertisement = 136;

/// One of those flows that is blocked, or may be.
struct Blockage {
  const Need& need;
  const Station& station;
  const Address& peer;
  const Decider& by;
  /// Why it only may be.
  const OpenPoint* open_point;
  /// Its first moment, and the one at which it is over unless it lasts.
  Moment from;
  std::optional<Moment> until;
};

enum class Blocked {
  /// As the cluster is.
  now,
  /// After some write, and at neither end before the first.
  newly,
};

/// Shows at most one for each station of a need: one that lasts, if there is one.
void each_blockage(Ruleset& rules, const std::vector<Need>& needs, Blocked which,
                   const std::function<void(const Blockage& blockage)>& see);

}  // namespace tortie::policy
