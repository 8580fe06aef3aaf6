#pragma once

#include "policy/hosts.hpp"

namespace tortie::policy {

/// A host's end of a flow.
struct Station {
  const Host* host = nullptr;
  std::optional<Address> address;
  /// Empty for that of the address.
  std::string interface;

  bool operator<(const Station& other) const {
    return std::tie(host->name, address, interface) < std::tie(other.host->name, other.address, other.interface);
  }
};

inline constexpr std::string_view loopback_interface = "lo";

/// An endpoint that Felix may have on a station's interface.
struct Claim {
  /// Null for none.
  const Endpoint* endpoint;
  Times when;
  bool is_sure = true;
};

/// Every moment has at least one.
std::vector<Claim> claims_on(const Station& station);
/// When each `*` endpoint is the one in use.
std::vector<Claim> wildcards_of(const Host& host, Times when);

}  // namespace tortie::policy
