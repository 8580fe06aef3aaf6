#include "inventory/firewall_lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "policy/rules.hpp"

namespace tortie::firewall {
namespace {

[[noreturn]] void refuse_item(std::string_view where, std::string_view why) {
  throw Error(ErrorKind::invalid_argument, fmt::format("{} {} Nothing was written.", where, why));
}

Strings texts_in(const Json& list, const std::string& where) { return Value{list, where}.list(); }

const Json& dict_of(const Value& value, std::string_view holding) {
  if (!value.json.is_null() && !value.json.is_object()) {
    refuse_item(value.variable, fmt::format("must be a dict of {}, not {}.", holding, type_word(value.json)));
  }
  return value.json;
}

/// A slip in the prefix length must not open more than was meant.
std::optional<Network> network_in(const std::string& text, const std::string& where) {
  const auto network = parse_network_or_address(text);
  if (network && *network != network->masked()) {
    refuse_item(where, fmt::format("has {}, which is no network's address. Write {} or {}.", quote(text),
                                   network->masked().text(), network->address.text()));
  }
  return network;
}

std::vector<PortRange> ports_in(const Json& list, const std::string& where) {
  std::vector<PortRange> ports;
  for (const std::string& text : texts_in(list, where)) {
    std::string with_colon = text;
    std::ranges::replace(with_colon, '-', ':');
    const auto range = parse_port_range(with_colon);
    if (!range || range->first == 0) {
      refuse_item(where,
                  fmt::format("has {}, which is no port from 1 to 65535 and no range such as 8000-8010.", quote(text)));
    }
    ports.push_back(*range);
  }
  return ports;
}

/// A rule without ports would open them all.
std::vector<PortRange> ports_or_default(const Value& value, std::string_view key) {
  const std::string where =
      value.host.empty() ? value.variable : fmt::format("{} of {}", value.variable, quote(value.host));
  const std::vector<PortRange> ports = ports_in(value.json, where);
  return ports.empty() ? ports_in(Json::parse(setting_named(key).fallback), where) : ports;
}

/// A default in place of what was meant could close a port, or open one.
Value sure(Value value, std::string_view key) {
  if (value.in_doubt) {
    refuse_item(join(split(setting_named(key).variables, ' '), " or "),
                fmt::format("can't be evaluated{}.", value.host.empty() ? "" : " for " + quote(value.host)));
  }
  return value;
}

FirewallState state_in(const Value& value) {
  const Strings states{"present", "staged", "absent"};
  const std::string word = sure(value, "firewall_state").one_of(states);
  return static_cast<FirewallState>(std::ranges::find(states, word) - states.begin());
}

class ListReader {
 public:
  explicit ListReader(const Inventory& inventory) : inventory_(inventory), known_groups_(inventory.every_group()) {}

  FirewallLists read();

 private:
  void read_states();
  void read_hosts();
  void read_services();
  void read_networks();
  void read_allowed();
  /// A setting that the hosts of `concerned` have in common.
  [[nodiscard]] Value shared(std::string_view key, const Strings& concerned) const;
  std::optional<Allowance> allowance(const Json& item, const std::string& where);
  Allowance service(const Value& from, std::vector<PortRange> ports);
  std::optional<Sources> sources(const Json& list, const std::string& where);
  void use_group(const std::string& name, const std::string& where, std::string_view wanted);
  void use_name(const std::string& name, const std::string& where);

  const Inventory& inventory_;
  const std::map<std::string, Strings> known_groups_;
  /// Every endpoint has the label of `all`, whether or not that group has a list.
  std::map<std::string, std::string> slugs_{{"all", "all"}};
  FirewallLists lists_;
};

void ListReader::use_name(const std::string& name, const std::string& where) {
  constexpr size_t longest = 63;
  const std::string slug = slug_of(name);
  if (slug.empty() || slug.size() > longest) {
    refuse_item(where, fmt::format("has the name {}, which needs 1 to {} letters or digits.", quote(name), longest));
  }
  if (const std::string& other = slugs_.emplace(slug, name).first->second; other != name) {
    refuse_item(where, fmt::format("has the name {}, which Calico can't tell from {}.", quote(name), quote(other)));
  }
}

void ListReader::use_group(const std::string& name, const std::string& where, std::string_view wanted) {
  const auto group = known_groups_.find(name);
  if (group == known_groups_.end()) {
    Strings names;
    for (const auto& each : known_groups_) {
      names.push_back(each.first);
    }
    for (const auto& each : lists_.networks) {
      names.push_back(each.first);
    }
    refuse_item(where, fmt::format("has {}, which is no {}.{}", quote(name), wanted, did_you_mean(name, names)));
  }
  use_name(name, where);
  lists_.groups.insert(*group);
}

std::optional<Sources> ListReader::sources(const Json& list, const std::string& where) {
  Sources found;
  bool is_anywhere = false;
  for (const std::string& text : texts_in(list, where)) {
    if (lower(text) == "any") {
      is_anywhere = true;
      continue;
    }
    if (const auto network = network_in(text, where)) {
      found.nets.push_back(*network);
      continue;
    }
    found.names.push_back(text);
    if (lists_.networks.contains(text)) {
      continue;
    }
    use_group(text, where, "address, CIDR, group, or name in calico_host_firewall_networks");
    for (const std::string& host : lists_.groups[text]) {
      if (!inventory_.is_member(host) && std::ranges::count(inventory_.etcd, host) == 0) {
        refuse_item(where, fmt::format("has the group {}, whose host {} is not in the cluster. Give the addresses "
                                       "under that name in calico_host_firewall_networks.",
                                       quote(text), quote(host)));
      }
    }
  }
  return is_anywhere ? std::nullopt : std::optional(std::move(found));
}

std::optional<Allowance> ListReader::allowance(const Json& item, const std::string& where) {
  const Json given = item.is_object() ? item : Json{{"ports", item}};
  const Strings keys{"ports", "protocol", "sources"};
  for (const auto& [key, value] : given.items()) {
    if (std::ranges::count(keys, key) == 0) {
      refuse_item(where, fmt::format("has the unknown key {}.{}", quote(key), did_you_mean(key, keys)));
    }
    if (value.is_null()) {
      refuse_item(where, fmt::format("has no value for {}. Leave the key out to allow any.", key));
    }
  }
  if (given.empty()) {
    refuse_item(where, "is empty. To allow everything, write {sources: any}.");
  }
  Allowance read{.where = where, .ports = ports_in(dig(given, {"ports"}), where + ".ports")};
  if (given.contains("protocol") || given.contains("ports")) {
    read.protocol = policy::protocol_number(given.value("protocol", Json("TCP")));
    if (read.protocol.value_or(0) == 0 || (given.contains("ports") && !policy::has_ports(*read.protocol))) {
      refuse_item(where + ".protocol", given.contains("ports")
                                           ? "must be TCP, UDP or SCTP, as the item has ports."
                                           : "must be a name such as UDP, or a number from 1 to 255.");
    }
  }
  if (given.contains("sources")) {
    read.sources = sources(given["sources"], where + ".sources");
  }
  return given.contains("ports") && read.ports.empty() ? std::nullopt : std::optional(std::move(read));
}

Value ListReader::shared(std::string_view key, const Strings& concerned) const {
  for (const std::string& host : concerned) {
    if (const auto variable = inventory_.differing_variable(key, host)) {
      refuse_item(*variable, fmt::format("is not the same for {} as for {}, whose value counts for all hosts. Set it "
                                         "in one place, such as group_vars/all.",
                                         quote(host), quote(inventory_.first)));
    }
  }
  return sure(inventory_.value(key), key);
}

Allowance ListReader::service(const Value& from, std::vector<PortRange> ports) {
  if (from.json.is_null()) {
    refuse_item(from.variable, "has no value. Write [any] for anywhere, or [] for the cluster alone.");
  }
  return {from.variable, policy::tcp, std::move(ports), sources(from.json, from.variable)};
}

void ListReader::read_networks() {
  const Value networks = shared("firewall_networks", inventory_.members);
  for (const auto& [name, list] : dict_of(networks, "names, each with a list of CIDRs").items()) {
    const std::string where = fmt::format("{}.{}", networks.variable, excerpt(name, 80));
    if (lower(name) == "any") {
      refuse_item(networks.variable, fmt::format("has the name {}, which stands for anywhere.", quote(name)));
    }
    use_name(name, networks.variable);
    std::vector<Network>& nets = lists_.networks[name];
    for (const std::string& text : texts_in(list, where)) {
      const auto network = network_in(text, where);
      if (!network) {
        refuse_item(where, fmt::format("has {}, which is no address or CIDR.", quote(text)));
      }
      nets.push_back(*network);
    }
  }
}

void ListReader::read_allowed() {
  const Value allowed = shared("firewall_allow", inventory_.members);
  size_t count = 0;
  for (const auto& [group, list] : dict_of(allowed, "groups, each with a list").items()) {
    use_group(group, allowed.variable, "group of the inventory");
    const Json items = list.is_array() || list.is_null() ? list : Json::array({list});
    if (count += items.size(); count > limits::flows) {
      refuse_item(allowed.variable, fmt::format("has more than the limit of {} items.", limits::flows));
    }
    std::vector<Allowance>& own = lists_.allowed[group];
    for (size_t index = 0; index < items.size(); ++index) {
      if (auto read = allowance(items[index], fmt::format("{}.{}[{}]", allowed.variable, group, index))) {
        own.push_back(std::move(*read));
      }
    }
  }
}

void ListReader::read_states() {
  constexpr std::string_view key = "firewall_state";
  const bool is_from_outside = inventory_.is_from_outside();
  const Value of_run = inventory_.value(key);
  const bool is_for_all = is_from_outside && (inventory_.comes_from_play(key) || inventory_.comes_from_task(key));
  std::map<FirewallState, std::string> first_with;
  for (const std::string& host : inventory_.members) {
    if (is_from_outside || inventory_.in_batch(host)) {
      const Value own = inventory_.value(key, host);
      const bool follows = is_for_all || (is_from_outside && !own.is_set && !own.in_doubt);
      first_with.emplace(lists_.due[host] = state_in(follows ? of_run : own), host);
    }
  }
  if (first_with.contains(FirewallState::present) && first_with.contains(FirewallState::staged)) {
    refuse_item(of_run.variable,
                fmt::format("is present for {} and staged for {}. Run them apart, with --limit.",
                            quote(first_with[FirewallState::present]), quote(first_with[FirewallState::staged])));
  }
  if (!first_with.empty()) {
    lists_.state = first_with.begin()->first;
  } else {
    // A host outside the cluster lacks the cluster's group variables.
    lists_.state = state_in(of_run.is_set || of_run.in_doubt ? of_run : inventory_.value(key, inventory_.first));
  }
}

void ListReader::read_hosts() {
  std::set<std::pair<uint16_t, uint16_t>> ranges;
  for (const std::string& host : inventory_.members) {
    constexpr std::string_view key = "firewall_ssh_port";
    for (const PortRange& range : ports_or_default(sure(inventory_.value(key, host), key), key)) {
      ranges.emplace(range.first, range.last);
      lists_.logins[range.first].push_back(inventory_.node_of(host));
    }
  }
  std::vector<PortRange> ports;
  ports.reserve(ranges.size());
  for (const auto& [first, last] : ranges) {
    ports.push_back({first, last});
  }
  lists_.ssh = service(shared("firewall_ssh_sources", inventory_.members), std::move(ports));
  for (const auto& [host, state] : lists_.due) {
    if (constexpr std::string_view key = "firewall_interface"; state != FirewallState::absent) {
      const Value interface = sure(inventory_.value(key, host), key);
      if (interface.text().empty()) {
        refuse_item(interface.variable, fmt::format("is empty for {}. Name an interface, or write '*'.", quote(host)));
      }
      lists_.interfaces[host] = interface.text();
    }
  }
}

void ListReader::read_services() {
  const auto ports_of = [&](std::string_view key) { return ports_or_default(sure(inventory_.value(key), key), key); };
  lists_.api = service(shared("firewall_api_sources", inventory_.control_plane), ports_of("firewall_api_port"));
  // The nodes themselves come by this way.
  const auto balancer = parse_address(text_at(inventory_.value("api_balancer").json, {"address"}));
  if (balancer && lists_.api.sources) {
    lists_.api.sources->nets.push_back(policy::alone(*balancer));
  }
  // kube-proxy answers a Service's healthCheckNodePort itself, so that is not forwarded as other NodePorts are.
  constexpr uint16_t usual_health_port = 10256;
  const auto bound = parse_peer_address(inventory_.value("proxy_health_address").text());
  const uint16_t health_port = bound && bound->port != 0 ? bound->port : usual_health_port;
  std::vector<PortRange> ports = ports_of("node_ports");
  ports.insert(ports.begin(), {health_port, health_port});
  lists_.health = service(shared("firewall_health_sources", inventory_.members), std::move(ports));
}

FirewallLists ListReader::read() {
  read_states();
  if (lists_.state != FirewallState::absent) {
    read_networks();
    read_allowed();
    read_hosts();
    read_services();
  }
  return std::move(lists_);
}

}  // namespace

FirewallLists read_lists(const Inventory& inventory) {
  inventory.require_whole();
  return ListReader(inventory).read();
}

std::string slug_of(std::string_view name) {
  std::string words = lower(name);
  std::ranges::replace_if(
      words, [](char each) { return (each < 'a' || each > 'z') && (each < '0' || each > '9'); }, '-');
  return join(split(words, '-'), "-");
}

}  // namespace tortie::firewall
