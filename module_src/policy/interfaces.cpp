#include "policy/interfaces.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

enum class Fit { no, maybe, yes };

Fit fit_if(bool holds) { return holds ? Fit::yes : Fit::no; }

const std::string& interface_of(const Host& host, const std::optional<Address>& address) {
  static const std::string unknown;
  const auto found = address ? host.interfaces.find(*address) : host.interfaces.end();
  return found == host.interfaces.end() ? unknown : found->second;
}

/// For two addresses of which nothing says so.
bool may_share_interface(const Host& host, const Address& one, const Address& other) {
  if (one.family != other.family) {
    return other == host.address(other.family);
  }
  return host.subnet_of(one) && host.subnet_of(one) == host.subnet_of(other);
}

Fit fit_of(const Endpoint& endpoint, const Station& station) {
  const Host& host = *station.host;
  const std::string& used = station.interface.empty() ? interface_of(host, station.address) : station.interface;
  // Felix goes by the name alone. Other expectedIPs prove nothing, as they may be mistyped.
  if (!endpoint.interface.empty()) {
    return used.empty() && endpoint.interface != loopback_interface ? Fit::maybe : fit_if(endpoint.interface == used);
  }
  Fit best = Fit::no;
  for (const Network& expected : endpoint.nets) {
    const std::string& its = interface_of(host, expected.address);
    if (!used.empty() && (!its.empty() || used == loopback_interface)) {
      best = std::max(best, fit_if(its == used));
    } else if (expected.address == station.address && station.interface.empty()) {
      best = Fit::yes;
    } else if (!station.address || !station.interface.empty() ||
               may_share_interface(host, *station.address, expected.address)) {
      best = std::max(best, Fit::maybe);
    }
  }
  return best;
}

}  // namespace

std::vector<Claim> wildcards_of(const Host& host, Times when) {
  std::vector<Claim> claims;
  for (const Endpoint& endpoint : host.endpoints) {
    if (endpoint.is_wildcard() && !(when & endpoint.when).empty()) {
      claims.push_back({&endpoint, when & endpoint.when});
      when -= endpoint.when;
    }
  }
  if (!when.empty()) {
    claims.push_back({nullptr, when});
  }
  return claims;
}

std::vector<Claim> claims_on(const Station& station) {
  std::vector<Claim> claims;
  Times free = Times::always();
  for (const Endpoint& endpoint : station.host->endpoints) {
    const Fit fit = endpoint.is_wildcard() ? Fit::no : fit_of(endpoint, station);
    if (fit != Fit::no && !(free & endpoint.when).empty()) {
      claims.push_back({&endpoint, free & endpoint.when, fit == Fit::yes});
      free -= fit == Fit::yes ? endpoint.when : Times();
    }
  }
  std::ranges::move(wildcards_of(*station.host, free), std::back_inserter(claims));
  return claims;
}

}  // namespace tortie::policy
