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
  if (value.in_doubt) {
    refuse_item(value.variable, "can't be evaluated.");
  }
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
  for (std::string text : texts_in(list, where)) {
    std::ranges::replace(text, '-', ':');
    const auto range = parse_port_range(text);
    if (!range || range->first == 0) {
      refuse_item(where,
                  fmt::format("has {}, which is no port from 1 to 65535 and no range such as 8000-8010.", quote(text)));
    }
    ports.push_back(*range);
  }
  return ports;
}

class ListReader {
 public:
  explicit ListReader(const Inventory& inventory) : inventory_(inventory), known_groups_(inventory.every_group()) {}

  FirewallLists read();

 private:
  void read_networks();
  void read_allowed();
  std::optional<Allowance> allowance(const Json& item, const std::string& where);
  Allowance service(std::string_view sources_key, std::vector<PortRange> ports);
  std::optional<Sources> sources(const Json& list, const std::string& where);
  void use_group(const std::string& name, const std::string& where, std::string_view wanted);
  void use_name(const std::string& name, const std::string& where);

  const Inventory& inventory_;
  const std::map<std::string, Strings> known_groups_;
  std::map<std::string, std::string> slugs_;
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
  for (const std::string& text : texts_in(list, where)) {
    if (lower(text) == "any") {
      return std::nullopt;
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
  return found;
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

Allowance ListReader::service(std::string_view sources_key, std::vector<PortRange> ports) {
  const Value from = inventory_.value(sources_key);
  if (from.in_doubt) {
    refuse_item(from.variable, "can't be evaluated.");
  }
  return {from.variable, policy::tcp, std::move(ports), sources(from.json, from.variable)};
}

void ListReader::read_networks() {
  const Value networks = inventory_.value("firewall_networks");
  for (const auto& [name, list] : dict_of(networks, "names, each with a list of CIDRs").items()) {
    const std::string where = fmt::format("{}.{}", networks.variable, excerpt(name, 80));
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
  const Value allowed = inventory_.value("firewall_allow");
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

FirewallLists ListReader::read() {
  const Strings states{"present", "staged", "absent"};
  const Value state = inventory_.value("firewall_state");
  if (state.in_doubt) {
    refuse_item(state.variable, "can't be evaluated.");
  }
  lists_.state = static_cast<FirewallState>(std::ranges::find(states, state.one_of(states)) - states.begin());
  if (lists_.state == FirewallState::absent) {
    return std::move(lists_);
  }
  read_networks();
  read_allowed();
  std::map<std::string, Value> ssh_ports;
  for (const std::string& host : inventory_.members) {
    const Value port = inventory_.value("firewall_ssh_port", host);
    ssh_ports.emplace(to_text(port.list()), port);
  }
  std::vector<PortRange> ports;
  for (const auto& [text, port] : ssh_ports) {
    std::ranges::copy(ports_in(port.json, port.variable), std::back_inserter(ports));
  }
  lists_.ssh = service("firewall_ssh_sources", std::move(ports));
  const Value api_port = inventory_.value("firewall_api_port");
  lists_.api = service("firewall_api_sources", ports_in(api_port.json, api_port.variable));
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
