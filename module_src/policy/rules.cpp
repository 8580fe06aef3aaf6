#include "policy/rules.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"

namespace tortie::policy {
namespace {

constexpr std::string_view account_label = "projectcalico.org/serviceaccount";
constexpr auto protocol_names = std::to_array<std::pair<int, std::string_view>>(
    {{icmp, "ICMP"}, {tcp, "TCP"}, {udp, "UDP"}, {icmpv6, "ICMPv6"}, {sctp, "SCTP"}, {udplite, "UDPLite"}});

[[noreturn]] void not_a(std::string_view what, const Json& value) {
  throw Error(ErrorKind::invalid_argument, fmt::format("{} is not {}.", excerpt(to_text(value), 80), what));
}

const std::string& selector_text(const Json& holder, std::string_view field) {
  const Json& value = dig(holder, {field});
  if (!value.is_null() && !value.is_string()) {
    not_a("a selector", value);
  }
  return text_at(value, {});
}

std::optional<Selector> selector_from(const std::string& text) {
  return text.empty() ? std::nullopt : std::make_optional<Selector>(text);
}

/// Calico gives all() and global() another meaning by replacing their text.
std::string with_call_as(std::string selector, const RE2& call, const std::string& meaning) {
  RE2::GlobalReplace(&selector, call, meaning);
  return selector;
}

std::string with_all_as(std::string selector, std::string_view label) {
  static const RE2 all(R"(\ball\(\s*\))");
  return with_call_as(std::move(selector), all, fmt::format("has({})", label));
}

Scope scope_of_rule(const Json& given) {
  static const RE2 global(R"(\bglobal\(\s*\))");
  const std::string& own = selector_text(given, "selector");
  const std::string& spaces = selector_text(given, "namespaceSelector");
  Scope scope{.own = selector_from(own),
              .in_namespace = selector_from(
                  with_call_as(with_all_as(spaces, namespace_label), global, fmt::format("!has({})", namespace_label))),
              .account = selector_from(selector_text(dig(given, {"serviceAccounts"}), "selector")),
              .is_global = !spaces.empty() && Selector(spaces).is_global()};
  scope.asks_namespace = (!spaces.empty() && !scope.is_global) || contains(own, "pcns.") ||
                         contains(selector_text(given, "notSelector"), "pcns.");
  for (const Json& name : items_of(dig(given, {"serviceAccounts", "names"}))) {
    scope.account_names.push_back(text_at(name, {}));
  }
  return scope;
}

/// The labels behind a prefix, and `marker`, which says that there is a namespace or an account at all.
Json labels_behind(const Json& labels, std::string_view prefix, std::string_view marker) {
  Json found;
  for (const auto& [key, value] : labels.items()) {
    if (key.starts_with(prefix) || key == marker) {
      found[key == marker ? key : key.substr(prefix.size())] = value;
    }
  }
  return found;
}

Ports ports_of(const Json& list) {
  Ports ports;
  for (const Json& item : items_of(list)) {
    if (const auto range = parse_port_range(item.is_string() ? text_at(item, {}) : to_text(item))) {
      ports.ranges.push_back(*range);
    } else if (item.is_string()) {
      ports.names.push_back(text_at(item, {}));
    } else {
      not_a("a port", item);
    }
  }
  return ports;
}

std::optional<int> small_number(const Json& value) {
  if (!value.is_null() && !value.is_number_integer()) {
    not_a("a number", value);
  }
  return value.is_null() ? std::nullopt : std::optional(value.get<int>());
}

IcmpMatch icmp_of(const Json& given) {
  return {small_number(dig(given, {"type"})), small_number(dig(given, {"code"}))};
}

std::optional<int> protocol_in(const Json& value) {
  const auto number = protocol_number(value);
  if (!number && !value.is_null()) {
    not_a("a protocol", value);
  }
  return number;
}

int family_of(const Json& rule) {
  const std::string protocol = lower(text_at(rule, {"protocol"}));
  return small_number(dig(rule, {"ipVersion"})).value_or(protocol == "icmp" ? 4 : (protocol == "icmpv6" ? 6 : 0));
}

RuleAction action_of(const Json& value) {
  constexpr auto words = std::to_array<std::string_view>({"allow", "deny", "pass", "log"});
  const auto* const word = std::ranges::find(words, lower(text_at(value, {})));
  if (word == words.end()) {
    not_a("an action", value);
  }
  return static_cast<RuleAction>(word - words.begin());
}

}  // namespace

std::optional<int> protocol_number(const Json& protocol) {
  const std::string text = protocol.is_string() ? lower(text_at(protocol, {})) : to_text(protocol);
  for (const auto& [number, name] : protocol_names) {
    if (lower(name) == text) {
      return number;
    }
  }
  const auto number = parse_decimal(text, 255);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::string protocol_name(int number) {
  const auto* const named = std::ranges::find(protocol_names, number, &std::pair<int, std::string_view>::first);
  return named == protocol_names.end() ? std::to_string(number) : std::string(named->second);
}

const Json::array_t& items_of(const Json& list) {
  static const Json::array_t none;
  if (!list.is_null() && !list.is_array()) {
    not_a("a list", list);
  }
  return list.is_null() ? none : list.get_ref<const Json::array_t&>();
}

std::vector<Network> networks_of(const Json& list) {
  std::vector<Network> networks;
  for (const Json& item : items_of(list)) {
    const auto network = parse_network_or_address(text_at(item, {}));
    if (!network) {
      not_a("an address or a CIDR", item);
    }
    networks.push_back(network->masked());
  }
  return networks;
}

Network alone(const Address& address) { return {address, address.family == 4 ? 32 : 128}; }

bool Scope::holds(const Json& labels) const {
  return (!own || own->matches(labels)) &&
         (!in_namespace || in_namespace->matches(labels_behind(labels, "pcns.", namespace_label))) &&
         (!account || account->matches(labels_behind(labels, "pcsa.", account_label))) &&
         (account_names.empty() || std::ranges::count(account_names, text_at(labels, {account_label})) > 0);
}

Scope scope_of_policy(const Json& spec) {
  const std::string& spaces = selector_text(spec, "namespaceSelector");
  const std::string& accounts = selector_text(spec, "serviceAccountSelector");
  std::string own = selector_text(spec, "selector");
  if (!spaces.empty() || !accounts.empty()) {
    own = with_all_as(own, spaces.empty() ? account_label : namespace_label);
  }
  return {.own = selector_from(own),
          .in_namespace = selector_from(with_all_as(spaces, namespace_label)),
          .account = selector_from(with_all_as(accounts, account_label))};
}

RuleEnd RuleReader::end(const Json& given) {
  Json who = Json::object();
  for (const char* field : {"nets", "notNets", "selector", "notSelector", "namespaceSelector", "serviceAccounts"}) {
    if (const Json& value = dig(given, {field}); !value.is_null()) {
      who[field] = value;
    }
  }
  const std::string key = to_text(who);
  auto found = parties_.find(key);
  if (found == parties_.end()) {
    Party party{.number = static_cast<uint32_t>(parties_.size()),
                .nets = networks_of(dig(who, {"nets"})),
                .not_nets = networks_of(dig(who, {"notNets"})),
                .scope = scope_of_rule(who),
                .not_selector = selector_from(selector_text(who, "notSelector"))};
    found = parties_.emplace(key, std::move(party)).first;
  }
  return {.party = &found->second,
          .ports = ports_of(dig(given, {"ports"})),
          .not_ports = ports_of(dig(given, {"notPorts"})),
          .has_service = !text_at(given, {"services", "name"}).empty()};
}

Rule RuleReader::rule(const Json& given) {
  return {.action = action_of(dig(given, {"action"})),
          .family = family_of(given),
          .protocol = protocol_in(dig(given, {"protocol"})),
          .not_protocol = protocol_in(dig(given, {"notProtocol"})),
          .icmp = icmp_of(dig(given, {"icmp"})),
          .not_icmp = icmp_of(dig(given, {"notICMP"})),
          .has_http = !dig(given, {"http"}).empty(),
          .source = end(dig(given, {"source"})),
          .destination = end(dig(given, {"destination"}))};
}

Chain RuleReader::chain(Chain::Type type, std::string name, const Json& spec) {
  Chain chain{.type = type, .name = std::move(name)};
  for (const Direction way : directions) {
    for (const Json& given : items_of(dig(spec, {name_of(way)}))) {
      chain.rules[way].push_back(rule(given));
    }
  }
  return chain;
}

}  // namespace tortie::policy
