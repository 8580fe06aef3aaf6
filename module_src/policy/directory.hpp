#pragma once

#include <set>

#include "policy/ruleset.hpp"

namespace tortie::policy {

/// Addresses that no rule can tell apart.
struct Place {
  /// 0 for an address that isn't known.
  int family = 0;
  /// It is in a pool, and no host's. The labels of pods are not read.
  bool is_pod = false;
  std::vector<const Member*> members;
  /// The lists of `nets` and `notNets` that have it.
  std::set<const std::vector<Network>*> lists;
  /// By the number of a Party, once it is asked for.
  std::vector<const Odds*> odds;
};

/// A port in a packet, or nothing for one that the kernel picks.
using PortInPacket = std::optional<uint16_t>;

/// Holds addresses against the ends of rules.
class Directory {
 public:
  explicit Directory(const Ruleset& rules);

  Place& place_of(const std::optional<Address>& address);
  /// Addresses of `range`, among which is one of each place that it touches.
  [[nodiscard]] std::vector<Address> samples_of(const Network& range) const;

  // Equal odds have one address.

  const Odds* match(const Party& party, Place& place);
  /// With the ports too, which takes longer. It is for an end that names some.
  const Odds* match(const RuleEnd& end, int protocol, PortInPacket port, Place& place);
  /// For an address that has the one or the other.
  const Odds* either(const Odds* one, const Odds* other);

 private:
  struct Holders {
    std::vector<const Member*> members;
    std::vector<const std::vector<Network>*> lists;
    bool is_pool = false;
    bool is_host = false;
  };

  Holders& at(const Network& network);
  const Json& labels_of(const Member& member, const Scope& scope);
  bool selects(const Party& party, const Member& member);
  Odds by_selectors(const Party& party, const Place& place);
  Odds by_names(const Party& party, const Strings& names, int protocol, PortInPacket port, const Place& place);
  const Odds* kept(Odds odds) { return &*odds_.insert(std::move(odds)).first; }

  const Ruleset& rules_;
  std::map<Network, Holders> holders_;
  /// The families and prefix lengths in `holders_`.
  std::set<std::pair<int, int>> lengths_;
  std::map<std::tuple<int, bool, std::vector<const Member*>, std::set<const std::vector<Network>*>>, Place> places_;
  std::map<Address, Place*> placed_;
  Place unknown_;
  std::map<const Member*, Json> full_labels_;
  std::set<Odds> odds_;
};

/// Whether a port is in one of `ranges`.
Odds in_ranges(const std::vector<PortRange>& ranges, PortInPacket port);

}  // namespace tortie::policy
