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
  /// Whether a packet that fits no tracked connection is dropped.
  [[nodiscard]] bool drops_invalid() const { return drops_invalid_; }

 private:
  struct Configuration {
    Times when;
    /// Null where it leaves them to the next.
    BothWays<const Chain*> failsafes;
    std::optional<Selector> nodes;
    std::string created;
  };

  std::map<std::string, std::vector<Configuration>> named_;
  /// Those with a nodeSelector, the oldest first.
  std::vector<Configuration> selective_;
  const Chain* built_in_;
  const Chain* tunnels_;
  bool drops_invalid_;
};

inline std::string_view failsafe_field(Direction way) {
  return way == Direction::ingress ? "failsafeInboundHostPorts" : "failsafeOutboundHostPorts";
}

}  // namespace tortie::policy
