#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "calico/kinds/kinds.hpp"
#include "calico/values/address.hpp"
#include "calico/values/scalars.hpp"
#include "calico/values/selector.hpp"

namespace tortie::policy {

enum class Direction { ingress, egress };

inline std::string_view name_of(Direction way) { return way == Direction::ingress ? "ingress" : "egress"; }
inline Direction opposite(Direction way) { return way == Direction::ingress ? Direction::egress : Direction::ingress; }

/// One of something for each direction.
template <typename Item>
struct BothWays {
  Item ingress{};
  Item egress{};

  Item& operator[](Direction way) { return way == Direction::ingress ? ingress : egress; }
  const Item& operator[](Direction way) const { return way == Direction::ingress ? ingress : egress; }
};
inline constexpr std::array directions{Direction::ingress, Direction::egress};

inline constexpr int icmp = 1;
inline constexpr int ipip = 4;
inline constexpr int tcp = 6;
inline constexpr int udp = 17;
inline constexpr int icmpv6 = 58;
inline constexpr int sctp = 132;
inline constexpr int udplite = 136;

/// The number of a protocol that is given by number, or by name in any letter case.
std::optional<int> protocol_number(const Json& protocol);
/// As Calico spells it.
std::string protocol_name(int number);
inline bool has_ports(int protocol) { return protocol == tcp || protocol == udp || protocol == sctp; }

inline constexpr std::string_view namespace_label = "projectcalico.org/namespace";

/// The endpoints and network sets that a policy or a rule is about.
struct Scope {
  std::optional<Selector> own;
  std::optional<Selector> in_namespace;
  std::optional<Selector> account;
  Strings account_names;
  bool is_global = false;
  /// Whether the labels of a set's namespace can count.
  bool asks_namespace = false;

  [[nodiscard]] bool is_set() const { return own || in_namespace || account || !account_names.empty(); }
  /// `labels` has those of the profiles too, with Calico's prefixes.
  [[nodiscard]] bool holds(const Json& labels) const;
};

/// That of a GlobalNetworkPolicy's spec. Throws `invalid_argument`.
Scope scope_of_policy(const Json& spec);

/// What one end of a rule says of an address.
struct Party {
  /// Its place among the RuleReader's.
  uint32_t number = 0;
  std::vector<Network> nets;
  std::vector<Network> not_nets;
  Scope scope;
  std::optional<Selector> not_selector;
};

struct Ports {
  std::vector<PortRange> ranges;
  Strings names;

  [[nodiscard]] bool empty() const { return ranges.empty() && names.empty(); }
};

struct RuleEnd {
  const Party* party = nullptr;
  Ports ports;
  Ports not_ports;
  bool has_service = false;
};

struct IcmpMatch {
  std::optional<int> type;
  std::optional<int> code;
};

enum class RuleAction { allow, deny, pass, log };

struct Rule {
  RuleAction action = RuleAction::log;
  /// 0 for both.
  int family = 0;
  std::optional<int> protocol;
  std::optional<int> not_protocol;
  IcmpMatch icmp;
  IcmpMatch not_icmp;
  bool has_http = false;
  RuleEnd source;
  RuleEnd destination;
};

/// Rules that are tried in turn.
struct Chain {
  enum class Type { policy, profile, failsafe, tunnel, nftables };

  Type type = Type::policy;
  /// The object that they come from. Empty for what is built into Felix.
  std::string name;
  BothWays<std::vector<Rule>> rules;
};

/// Reads rules, and keeps one Party for all that say the same, so that each is held against an address once.
class RuleReader {
 public:
  /// `spec` has `ingress` and `egress`. Throws `invalid_argument` for what Calico would not have stored.
  Chain chain(Chain::Type type, std::string name, const Json& spec);
  [[nodiscard]] const std::map<std::string, Party>& parties() const { return parties_; }

 private:
  Rule rule(const Json& given);
  RuleEnd end(const Json& given);

  std::map<std::string, Party> parties_;
};

/// The items of a list, or none for null. Throws `invalid_argument` for anything else.
const Json::array_t& items_of(const Json& list);
/// Addresses and CIDRs, without their host bits. Throws `invalid_argument`.
std::vector<Network> networks_of(const Json& list);
Network alone(const Address& address);

}  // namespace tortie::policy
