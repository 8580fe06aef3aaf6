#pragma once

#include "policy/hosts.hpp"

namespace tortie::policy {

/// A chain, and when it applies.
struct TimedChain {
  const Chain* chain;
  Times when;
};

/// The rules that Felix adds of its own accord, by its configuration.
class FelixRules {
 public:
  /// The chains go into `chains`.
  FelixRules(const History& history, const Hosts& hosts, RuleReader& reader, std::deque<Chain>& chains);

  [[nodiscard]] std::vector<TimedChain> failsafes(const Host& host, Direction way) const;
  /// Admits the cluster's own tunnels, and drops anyone else's.
  [[nodiscard]] const Chain& tunnels() const { return *tunnels_; }
  /// The same, for a host's packets to itself.
  [[nodiscard]] const Chain& inner_tunnels() const { return *inner_tunnels_; }
  /// Allows what the kernel never tracks on its way out.
  [[nodiscard]] const Chain& never_tracked() const { return *never_tracked_; }
  /// When a packet that fits no tracked connection is dropped.
  [[nodiscard]] Times drops_invalid(const Host& host) const;
  /// When such a packet, or an untracked one, leaves the host without meeting normal policy.
  [[nodiscard]] Times uses_nftables(const Host& host) const;

 private:
  struct Configuration {
    Times when;
    /// Null where it leaves them to the next.
    BothWays<const Chain*> failsafes;
    std::optional<bool> keeps_invalid;
    std::optional<bool> uses_nftables;
    std::optional<Selector> nodes;
    std::string created;
  };

  /// Those that a host takes its settings from, and when. The first that has a setting gives it.
  [[nodiscard]] std::vector<std::pair<const Configuration*, Times>> configurations_of(const Host& host) const;
  /// For a setting that is off by default.
  [[nodiscard]] Times when_on(const Host& host, std::optional<bool> Configuration::*setting) const;

  std::map<std::string, std::vector<Configuration>> named_;
  /// Those with a nodeSelector, the oldest first.
  std::vector<Configuration> selective_;
  const Chain* built_in_;
  const Chain* tunnels_;
  const Chain* inner_tunnels_;
  const Chain* never_tracked_;
};

inline constexpr std::string_view invalid_check_field = "disableConntrackInvalidCheck";
inline constexpr std::string_view nftables_field = "nftablesMode";

inline std::string_view failsafe_field(Direction way) {
  return way == Direction::ingress ? "failsafeInboundHostPorts" : "failsafeOutboundHostPorts";
}

}  // namespace tortie::policy
