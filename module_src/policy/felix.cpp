#include "policy/felix.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

const char* far_end(Direction way) { return way == Direction::ingress ? "source" : "destination"; }

Json port_rule(std::string_view action, const Json& protocol, const Json& port) {
  Json rule = {{"action", action}, {"protocol", protocol}};
  if (!port.is_null()) {
    rule["destination"]["ports"] = Json::array({port});
  }
  return rule;
}

Json built_in_failsafes() {
  Json spec;
  spec["ingress"] = {port_rule("Allow", tcp, 22), port_rule("Allow", udp, 68)};
  spec["egress"] = {port_rule("Allow", udp, 53), port_rule("Allow", udp, 67)};
  for (Json& rules : spec) {
    for (const int port : {179, 2379, 2380, 5473, 6443, 6666, 6667}) {
      rules.push_back(port_rule("Allow", tcp, port));
    }
  }
  return spec;
}

Json failsafe_rules(const Json& ports, Direction way) {
  Json rules = Json::array();
  for (const Json& entry : items_of(ports)) {
    // Felix takes no other protocol. Such an entry keeps its place, and opens nothing.
    const int protocol = protocol_number(dig(entry, {"protocol"})).value_or(0);
    const Json& port = dig(entry, {"port"});
    rules.push_back(
        port_rule(protocol == tcp || protocol == udp ? "Allow" : "Log", protocol, port.is_null() ? Json(0) : port));
    if (const std::string& net = text_at(entry, {"net"}); !net.empty()) {
      rules.back()[far_end(way)]["nets"] = Json::array({net});
    }
  }
  return rules;
}

bool pools_use(const History& history, std::string_view mode, int family) {
  return std::ranges::any_of(history.eras(kinds::ip_pool), [&](const Era& pool) {
    const std::string& value = text_at(pool.spec(), {mode});
    return pool.when.lasts() && !value.empty() && value != "Never" &&
           contains(text_at(pool.spec(), {"cidr"}), ":") == (family == 6);
  });
}

Json tunnel_ends(const Hosts& hosts, const Json& felix) {
  Json ends = Json::array();
  for (const auto& [name, host] : hosts) {
    for (const char* field : {"ipv4Address", "ipv6Address"}) {
      const auto own =
          host.node.empty() ? std::nullopt : parse_network_or_address(text_at(host.node.back().spec(), {"bgp", field}));
      if (own) {
        ends.push_back(own->address.text());
      }
    }
  }
  std::ranges::copy(items_of(dig(felix, {"externalNodesList"})), std::back_inserter(ends));
  return ends;
}

Json tunnel_rules(const History& history, const Json& felix, const Json& ipip_ends, const Json& vxlan_ends) {
  Json spec;
  const auto setting = [&](std::string_view field, const Json& fallback) {
    return dig(felix, {field}).is_null() ? fallback : dig(felix, {field});
  };
  const auto add = [&](int family, int protocol, const Json& port, bool is_for_nodes) {
    const Json& ends = protocol == ipip ? ipip_ends : vxlan_ends;
    Json rule = port_rule("Allow", protocol, port);
    rule["ipVersion"] = family;
    for (const Direction way : directions) {
      Json& rules = spec[std::string(name_of(way))];
      if (!is_for_nodes || !ends.empty()) {
        rules.push_back(rule);
      }
      if (is_for_nodes && !ends.empty()) {
        rules.back()[far_end(way)]["nets"] = ends;
      }
    }
    if (is_for_nodes) {
      rule["action"] = "Deny";
      spec["ingress"].push_back(rule);
    }
  };
  if (setting("ipipEnabled", pools_use(history, "ipipMode", 4)) == true) {
    add(4, ipip, nullptr, true);
  }
  if (setting("vxlanEnabled", pools_use(history, "vxlanMode", 4)) == true) {
    add(4, udp, setting("vxlanPort", 4789), true);
  }
  if (pools_use(history, "vxlanMode", 6)) {
    add(6, udp, setting("vxlanPort", 4789), true);
  }
  if (dig(felix, {"wireguardEnabled"}) == true) {
    add(4, udp, setting("wireguardListeningPort", 51820), false);
  }
  if (dig(felix, {"wireguardEnabledV6"}) == true) {
    add(6, udp, setting("wireguardListeningPortV6", 51821), false);
  }
  return spec;
}

/// Linux leaves out neighbour and multicast discovery, and Felix the VXLAN port.
Json never_tracked_rules(const Json& tunnels) {
  Json rules = Json::array();
  for (const int type : {130, 131, 132, 133, 134, 135, 136, 143}) {
    rules.push_back({{"action", "Allow"}, {"protocol", icmpv6}, {"icmp", {{"type", type}}}});
  }
  for (const Json& rule : dig(tunnels, {"ingress"})) {
    if (text_at(rule, {"action"}) == "Deny" && rule.at("protocol") == udp) {
      rules.emplace_back(rule)["action"] = "Allow";
    }
  }
  return {{"egress", std::move(rules)}};
}

}  // namespace

FelixRules::FelixRules(const History& history, const Hosts& hosts, RuleReader& reader, std::deque<Chain>& chains) {
  const auto keep = [&](Chain::Type type, const std::string& name, const Json& spec) {
    return &chains.emplace_back(reader.chain(type, name, spec));
  };
  const Json& general = history.last_spec(kinds::felix_configuration, "default");
  built_in_ = keep(Chain::Type::failsafe, "", built_in_failsafes());
  const Json ends = tunnel_ends(hosts, general);
  const Json between_nodes = tunnel_rules(history, general, ends, ends);
  tunnels_ = keep(Chain::Type::tunnel, "", between_nodes);
  never_tracked_ = keep(Chain::Type::nftables, "", never_tracked_rules(between_nodes));
  // Felix admits VXLAN only from the other nodes.
  inner_tunnels_ = keep(Chain::Type::tunnel, "", tunnel_rules(history, general, ends, tunnel_ends({}, general)));
  for (const Era& era : history.eras(kinds::felix_configuration)) {
    const std::string& created = text_at(*era.resource, {"metadata", "creationTimestamp"});
    Configuration configuration{.when = era.when, .created = created.empty() ? "not yet" : created};
    for (const Direction way : directions) {
      if (const Json& ports = dig(era.spec(), {failsafe_field(way)}); !ports.is_null()) {
        Json spec;
        spec[std::string(name_of(way))] = failsafe_rules(ports, way);
        configuration.failsafes[way] = keep(Chain::Type::failsafe, era.ref.name, spec);
      }
    }
    if (const Json& is_off = dig(era.spec(), {invalid_check_field}); is_off.is_boolean()) {
      configuration.keeps_invalid = is_off == true;
    }
    if (const std::string& mode = text_at(era.spec(), {nftables_field}); !mode.empty()) {
      // Older releases, and Auto, get the stricter reading of iptables.
      configuration.uses_nftables = mode == "Enabled" && history.is_at_least(31);
    }
    if (era.ref.name == "default" || era.ref.name.starts_with("node.")) {
      named_[era.ref.name].push_back(std::move(configuration));
    } else if (const std::string& selector = text_at(era.spec(), {"nodeSelector"}); !selector.empty()) {
      configuration.nodes.emplace(selector);
      selective_.push_back(std::move(configuration));
    }
  }
  std::ranges::stable_sort(selective_, {}, &Configuration::created);
}

std::vector<std::pair<const FelixRules::Configuration*, Times>> FelixRules::configurations_of(const Host& host) const {
  std::vector<std::pair<const Configuration*, Times>> found;
  const auto add_named = [&](const std::string& name) {
    if (const auto eras = named_.find(name); eras != named_.end()) {
      for (const Configuration& each : eras->second) {
        found.emplace_back(&each, each.when);
      }
    }
  };
  add_named("node." + host.name);
  // Only the oldest that selects a node counts, whatever it sets. None selects a node without labels.
  Times unselected = Times::always();
  for (const Configuration& each : selective_) {
    for (const Era& node : host.node) {
      if (!node.labels().empty() && each.nodes->matches(node.labels())) {
        found.emplace_back(&each, unselected & each.when & node.when);
        unselected -= each.when & node.when;
      }
    }
  }
  add_named("default");
  return found;
}

std::vector<TimedChain> FelixRules::failsafes(const Host& host, Direction way) const {
  std::vector<TimedChain> found;
  Times open = Times::always();
  const auto offer = [&](const Chain* chain, const Times& when) {
    if (chain != nullptr && !(open & when).empty()) {
      found.push_back({chain, open & when});
      open -= when;
    }
  };
  for (const auto& [configuration, when] : configurations_of(host)) {
    offer(configuration->failsafes[way], when);
  }
  offer(built_in_, Times::always());
  return found;
}

Times FelixRules::when_on(const Host& host, std::optional<bool> Configuration::*setting) const {
  Times on;
  Times unset = Times::always();
  for (const auto& [configuration, when] : configurations_of(host)) {
    if (const std::optional<bool>& is_on = configuration->*setting; is_on.has_value()) {
      on |= *is_on ? unset & when : Times();
      unset -= when;
    }
  }
  return on;
}

Times FelixRules::drops_invalid(const Host& host) const {
  return Times::always() - when_on(host, &Configuration::keeps_invalid);
}

Times FelixRules::uses_nftables(const Host& host) const { return when_on(host, &Configuration::uses_nftables); }

}  // namespace tortie::policy
