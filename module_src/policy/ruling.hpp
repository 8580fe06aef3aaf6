#pragma once

#include "policy/packet.hpp"

namespace tortie::policy {

/// What ends a packet's way through the rules.
struct Decider {
  enum class Type {
    /// No endpoint is on the interface.
    unprotected,
    /// Of a policy, a profile, the failsafe ports or the tunnels.
    rule,
    end_of_tier,
    missing_profile,
    /// An endpoint denies what nothing allows.
    default_deny,
    /// An untracked policy has only one direction of a connection, so the kernel finds the other invalid.
    half_tracked,
  };

  Type type = Type::unprotected;
  const Endpoint* endpoint = nullptr;
  /// At the end of a tier, that of its first policy.
  const Chain* chain = nullptr;
  const Policy* policy = nullptr;
  /// Of the rule, or of the missing profile.
  size_t index = 0;
  /// That of the packet, which is not the flow's for a reply.
  Direction direction = Direction::ingress;
  bool is_reply = false;
};

struct Ending {
  bool allowed;
  Times when;
  Decider by;
};

struct OpenPoint {
  Doubt doubt;
  Times when;
  Decider at;
};

/// What becomes of a flow at every moment. Where something can't be told, a moment has an ending for each possibility.
struct Ruling {
  std::vector<Ending> endings;
  std::vector<OpenPoint> open_points;

  /// When it may be allowed.
  [[nodiscard]] Times allowed() const;
  /// Null when no such ending is possible then.
  [[nodiscard]] const Ending* ending_at(Moment moment, bool allowed) const;
  [[nodiscard]] const OpenPoint* open_point_at(Moment moment) const;
};

/// In the form of `decided_by`.
Json to_json(const Decider& decider);
/// "ingress[2] of GlobalNetworkPolicy a" and the like.
std::string describe(const Decider& decider);
/// Why the flow can't be decided, as a clause.
std::string describe(const OpenPoint& point, const Ruleset& rules);

}  // namespace tortie::policy
