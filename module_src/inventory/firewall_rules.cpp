#include "inventory/firewall_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "policy/felix.hpp"

namespace tortie::firewall {
namespace {

/// Before a policy that has no order, and after one that has a usual one.
constexpr int policy_order = 10'000;
constexpr std::string_view control_plane_label = "control-plane";

Json cidrs_of(const std::vector<Network>& nets, int family = 0) {
  Json texts = Json::array();
  for (const Network& net : std::set(nets.begin(), nets.end())) {
    if (family == 0 || net.address.family == family) {
      texts.push_back(net.text());
    }
  }
  return texts;
}

/// Its own domain, so that no group's name can be taken for it.
std::string own_label(const Edition& edition, std::string_view name) {
  return fmt::format("role.{}{}", edition.domain(), name);
}

std::string set_label(const Edition& edition, const std::string& name) {
  return fmt::format("net.{}{}", edition.domain(), slug_of(name));
}

Json network_set(const std::string& name, const std::string& label, const std::vector<Network>& nets) {
  Json set = definition_of(kinds::global_network_set, name, {{"nets", cidrs_of(nets)}});
  set["metadata"]["labels"][label] = "true";
  return set;
}

/// Without global(), a pod could give itself the label.
Json from_set(const std::string& label) {
  return {{"namespaceSelector", "global()"}, {"selector", fmt::format("has({})", label)}};
}

void add_rules(const Allowance& allowance, const Edition& edition, Json& rules) {
  Json rule = {{"action", "Allow"}};
  if (allowance.protocol) {
    const std::string name = policy::protocol_name(*allowance.protocol);
    rule["protocol"] = parse_integer(name) ? Json(*allowance.protocol) : Json(name);
  }
  for (const auto& [first, last] : allowance.ports) {
    rule["destination"]["ports"].push_back(first == last ? Json(first) : Json(fmt::format("{}:{}", first, last)));
  }
  if (!allowance.sources) {
    rules.push_back(std::move(rule));
    return;
  }
  // Calico takes one family in a rule, and each kind of ICMP only with its own.
  for (const int family : {4, 6}) {
    const Json nets = cidrs_of(allowance.sources->nets, family);
    if (!nets.empty() && allowance.protocol != (family == 4 ? policy::icmpv6 : policy::icmp)) {
      rule["source"] = {{"nets", nets}};
      rules.push_back(rule);
    }
  }
  for (const std::string& name : allowance.sources->names) {
    rule["source"] = from_set(set_label(edition, name));
    rules.push_back(rule);
  }
}

Json host_policy(const Edition& edition, const std::string& name, const std::string& label, Json ingress) {
  Json spec = {{"order", policy_order},
               {"selector", fmt::format("has({}) && !has({})", label, policy::namespace_label)},
               {"types", {"Ingress"}},
               {"ingress", std::move(ingress)}};
  return definition_of(edition.is_staged ? kinds::staged_global_network_policy : kinds::global_network_policy,
                       edition.stem() + name, std::move(spec));
}

/// A host may send from an address that its Node lacks, such as access_ip, and a new one has no Node yet.
void add_addresses_of(const std::string& host, const Inventory& inventory, const policy::Hosts& hosts,
                      std::vector<Network>& nets) {
  const size_t others = nets.size();
  if (const auto known = hosts.find(inventory.node_of(host)); known != hosts.end() && inventory.is_member(host)) {
    std::ranges::transform(own_addresses(known->second), std::back_inserter(nets), policy::alone);
  }
  for (const Value& stated : inventory.every_value("stated_addresses", host)) {
    const auto address = parse_address(trim(text_at(stated.json, {})));
    // ansible_host is the last resort, as it may be a gateway that others share.
    if (address && (stated.variable != "ansible_host" || nets.size() == others)) {
      nets.push_back(policy::alone(*address));
    }
  }
}

/// The nodes, etcd's hosts, the pods, and the addresses from which a host reaches itself.
std::vector<Network> cluster_networks(const Inventory& inventory, const policy::History& history,
                                      const policy::Hosts& hosts) {
  std::vector<Network> nets{*parse_network("127.0.0.0/8"), *parse_network("::1/128")};
  for (const auto& [name, host] : hosts) {
    std::ranges::transform(own_addresses(host), std::back_inserter(nets), policy::alone);
  }
  for (const Strings* group : {&inventory.members, &inventory.etcd}) {
    for (const std::string& host : *group) {
      add_addresses_of(host, inventory, hosts, nets);
    }
  }
  Strings ranges;
  for (const policy::Era& pool : history.eras(kinds::ip_pool)) {
    if (dig(pool.spec(), {"allowedUses"}) != Json::array({"LoadBalancer"})) {
      ranges.push_back(text_at(pool.spec(), {"cidr"}));
    }
  }
  for (const char* key : {"service_subnet", "service_subnet_ipv6", "node_local_dns", "api_virtual_address"}) {
    ranges.push_back(inventory.value(key).text());
  }
  for (const std::string& text : ranges) {
    if (const auto range = parse_network_or_address(text)) {
      nets.push_back(range->masked());
    }
  }
  return nets;
}

Allowance for_routers(const policy::History& history) {
  Allowance bgp{.protocol = policy::tcp, .sources = Sources()};
  for (const policy::Era& peer : history.eras(kinds::bgp_peer)) {
    if (const auto router = parse_peer_address(text_at(peer.spec(), {"peerIP"}))) {
      bgp.sources->nets.push_back(policy::alone(router->address));
    }
  }
  std::set<uint16_t> ports{179};
  for (const policy::Era& settings : history.eras(kinds::bgp_configuration)) {
    if (const auto port = parse_port_range(to_text(dig(settings.spec(), {"listenPort"}))); port && port->first != 0) {
      ports.insert(port->first);
    }
  }
  for (const uint16_t port : ports) {
    bgp.ports.push_back({port, port});
  }
  return bgp;
}

Json base_policy(const FirewallLists& lists, const Edition& edition, const policy::History& history) {
  Json rules = Json::array({{{"action", "Allow"}, {"source", from_set(own_label(edition, "cluster"))}}});
  // Neighbour discovery, path MTU discovery and DHCP's answers belong to no connection that the host has made.
  for (const Allowance& each :
       {lists.ssh, lists.health, for_routers(history), Allowance{.protocol = policy::icmp},
        Allowance{.protocol = policy::icmpv6}, Allowance{.protocol = policy::udp, .ports = {{68, 68}, {546, 546}}}}) {
    add_rules(each, edition, rules);
  }
  Json base = host_policy(edition, "cluster", edition.mark(), std::move(rules));
  // Otherwise a default deny that was meant for pods would now stop what the hosts send.
  base["spec"].update({{"types", {"Ingress", "Egress"}}, {"egress", Json::array({{{"action", "Allow"}}})}});
  return base;
}

}  // namespace

std::vector<Address> own_addresses(const policy::Host& host) {
  if (host.node.empty()) {
    return {};
  }
  // Its interfaces come and go, and may have addresses that any machine has, such as a container bridge's.
  Json spec = host.node.back().spec();
  if (spec.is_object()) {
    spec.erase("interfaces");
  }
  return policy::addresses_in_node(spec);
}

std::vector<Json> sets_and_policies(const Inventory& inventory, const FirewallLists& lists, const Edition& edition,
                                    const policy::History& history, const policy::Hosts& hosts) {
  std::vector<Json> objects;
  objects.push_back(network_set(edition.stem() + "cluster", own_label(edition, "cluster"),
                                cluster_networks(inventory, history, hosts)));
  std::set<std::string> used;
  each_allowance(lists, [&](const Allowance& allowance) {
    if (allowance.sources) {
      used.insert(allowance.sources->names.begin(), allowance.sources->names.end());
    }
  });
  for (const std::string& name : used) {
    const auto listed = lists.networks.find(name);
    std::vector<Network> nets = listed == lists.networks.end() ? std::vector<Network>() : listed->second;
    for (const std::string& host : listed == lists.networks.end() ? lists.groups.at(name) : Strings()) {
      add_addresses_of(host, inventory, hosts, nets);
    }
    objects.push_back(
        network_set(fmt::format("{}net-{}", edition.stem(), slug_of(name)), set_label(edition, name), nets));
  }
  objects.push_back(base_policy(lists, edition, history));
  const auto add_policy = [&](const std::string& name, const std::string& label, std::span<const Allowance> allowed) {
    Json rules = Json::array();
    for (const Allowance& allowance : allowed) {
      add_rules(allowance, edition, rules);
    }
    if (!rules.empty()) {
      objects.push_back(host_policy(edition, name, label, std::move(rules)));
    }
  };
  add_policy("api-server", own_label(edition, control_plane_label), {&lists.api, 1});
  for (const auto& [group, allowed] : lists.allowed) {
    add_policy("group-" + slug_of(group), edition.domain() + slug_of(group), allowed);
  }
  return objects;
}

std::map<std::string, Strings> labels_by_host(const Inventory& inventory, const FirewallLists& lists,
                                              const Edition& edition) {
  std::map<std::string, Strings> labels;
  for (const std::string& host : inventory.members) {
    labels[host].push_back(edition.mark());
  }
  for (const std::string& host : inventory.control_plane) {
    labels[host].push_back(own_label(edition, control_plane_label));
  }
  for (const auto& [group, allowed] : lists.allowed) {
    for (const std::string& host : lists.groups.at(group)) {
      labels[host].push_back(edition.domain() + slug_of(group));
    }
  }
  return labels;
}

Strings etcd_without_address(const Inventory& inventory, const policy::Hosts& hosts) {
  Strings unknown;
  for (const std::string& host : inventory.etcd) {
    std::vector<Network> nets;
    add_addresses_of(host, inventory, hosts, nets);
    if (nets.empty() && !inventory.is_member(host)) {
      unknown.push_back(host);
    }
  }
  return unknown;
}

Strings undone_by_failsafes(const FirewallLists& lists, const policy::History& history, const policy::Hosts& hosts) {
  policy::RuleReader reader;
  std::deque<policy::Chain> chains;
  const policy::FelixRules felix(history, hosts, reader, chains);
  std::set<std::pair<int, uint16_t>> open;
  for (const auto& [name, host] : hosts) {
    for (const policy::Rule& rule : felix.failsafes(host, policy::Direction::ingress).front().chain->rules.ingress) {
      const std::vector<Network>& nets = rule.source.party->nets;
      if (rule.action == policy::RuleAction::allow && (nets.empty() || nets.front().prefix == 0)) {
        open.emplace(*rule.protocol, rule.destination.ports.ranges.at(0).first);
      }
    }
  }
  Strings warnings;
  each_allowance(lists, [&](const Allowance& allowance) {
    for (const auto& [protocol, port] : open) {
      const auto has_it = [wanted = port](const PortRange& range) {
        return range.first <= wanted && wanted <= range.last;
      };
      if (allowance.sources && allowance.protocol == protocol && std::ranges::any_of(allowance.ports, has_it)) {
        warnings.push_back(fmt::format(
            "{} keeps {} {} to some sources, but it is one of Felix's failsafe ports and so stays open to all. To "
            "close it, list the others in failsafeInboundHostPorts, for example through calico_config_felix.",
            allowance.where, policy::protocol_name(protocol), port));
      }
    }
  });
  return warnings;
}

}  // namespace tortie::firewall
