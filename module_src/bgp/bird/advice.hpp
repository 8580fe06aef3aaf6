#pragma once

#include <string>
#include <string_view>

#include "calico/values/address.hpp"

namespace tortie::bird {

/// A session that is not established, as one end sees it.
struct Outage {
  Address address;
  /// The Node at that address. Empty for a router.
  std::string node;
  /// Kubernetes has no such Node.
  bool stale = false;
  std::string state;
  /// BIRD's last error, or "".
  std::string error;

  /// "w1 (192.0.2.1)", or the address alone.
  [[nodiscard]] std::string peer() const;
  /// BIRD's state and error.
  [[nodiscard]] std::string symptom() const;
};

/// What BIRD's error points to, from the vaguest to the most telling.
enum class Cause {
  unknown,
  silent,
  unreachable,
  closed,
  refused,
  stalled,
  unwanted,
  shut_down,
  too_many_routes,
  same_router_id,
  no_md5,
  /// The peer refuses our AS number.
  our_as,
  /// We refuse the peer's.
  their_as,
};

Cause cause_of(const Outage& outage);

/// The likely cause and the next step. `here` names the end that sees the outage.
std::string advice_for(const Outage& outage, std::string_view here);
/// The same, when the peer is stale.
std::string stale_advice_for(const Outage& outage);

}  // namespace tortie::bird
