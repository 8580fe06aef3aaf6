#pragma once

#include "policy/directory.hpp"

namespace tortie::policy {

/// A flow, but for its two addresses.
struct Traffic {
  Direction direction = Direction::ingress;
  int family = 4;
  int protocol = tcp;
  /// The one that is connected to.
  uint16_t port = 0;
  int icmp_type = 0;
  /// It goes to the receiver's `solicited_group`.
  bool is_to_group = false;

  auto operator<=>(const Traffic&) const = default;
};

/// Why it can't be told whether a rule matches, or which rules apply.
enum class Doubt { none, service, http, source_port, pod, address, interface, unreadable };

/// A rule that may match a packet, depending on its addresses.
struct Candidate {
  const Rule* rule;
  size_t index;
  Doubt doubt;
  /// Places in the result of `Packet::match`.
  size_t local;
  size_t remote;
};

/// A flow's first packet or its reply, and the few rules that can concern it.
class Packet {
 public:
  Packet(const Ruleset& rules, const Traffic& traffic, bool is_reply);

  [[nodiscard]] const std::vector<Candidate>& candidates(const Chain& chain) const { return candidates_.at(&chain); }
  /// Whether Felix has the rule in its tables for this family.
  [[nodiscard]] bool is_rendered(const Rule& rule) const;
  /// How the other party's address fares with the candidates.
  [[nodiscard]] std::vector<const Odds*> match_remote(Directory& directory, Place& place) const;
  /// How the host's own fares with one.
  const Odds* match_local(Directory& directory, Place& place, const Candidate& candidate) const;

  const Direction direction;
  const bool is_reply;

 private:
  /// A Party, or a whole end where it names ports.
  using Check = std::pair<const Party*, const RuleEnd*>;
  struct Side {
    PortInPacket port;
    std::vector<Check> checks;
    std::map<Check, size_t> places;

    size_t add(const RuleEnd& end);
  };

  [[nodiscard]] bool fits_headers(const Rule& rule) const;
  void consider(const Rule& rule, size_t index, std::vector<Candidate>& candidates);
  const Odds* match(Directory& directory, Place& place, const Side& side, const Check& check) const;

  Traffic traffic_;
  Side local_;
  Side remote_;
  std::map<const Chain*, std::vector<Candidate>> candidates_;
};

/// The multicast group in which an IPv6 address is asked for its link-layer address (RFC 4291).
Address solicited_group(const Address& address);

/// The type of an echo request, for ICMP or ICMPv6.
inline int echo_request(int protocol) { return protocol == icmp ? 8 : 128; }

}  // namespace tortie::policy
