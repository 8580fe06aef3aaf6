#include "policy/hosts.hpp"

#include <algorithm>

#include "policy/automatic.hpp"

namespace tortie::policy {
namespace {

std::optional<Address> address_in(const Json& text) {
  const auto network = parse_network_or_address(text_at(text, {}));
  return network ? std::optional(network->address) : std::nullopt;
}

void add_new(std::vector<Address>& addresses, const std::optional<Address>& address) {
  if (address && std::ranges::count(addresses, *address) == 0) {
    addresses.push_back(*address);
  }
}

Endpoint endpoint_of(const Era& era, Stock& stock) {
  Endpoint endpoint{{.when = era.when, .labels = era.labels().is_object() ? era.labels() : Json::object()},
                    era.ref.name,
                    text_at(era.spec(), {"interfaceName"})};
  for (const Json& expected : items_of(dig(era.spec(), {"expectedIPs"}))) {
    if (const auto address = address_in(expected)) {
      endpoint.nets.push_back(alone(*address));
    }
  }
  for (const Json& port : items_of(dig(era.spec(), {"ports"}))) {
    const auto number = parse_port_range(to_text(dig(port, {"port"})));
    const auto protocol = protocol_number(dig(port, {"protocol"}));
    if (number && protocol) {
      endpoint.ports.push_back({text_at(port, {"name"}), *protocol, number->first});
    }
  }
  for (const Json& profile : items_of(dig(era.spec(), {"profiles"}))) {
    endpoint.profiles.push_back(text_at(profile, {}));
  }
  for (const std::string& profile : endpoint.profiles) {
    for (const auto& [key, value] : dig(stock.profile(profile), {"labelsToApply"}).items()) {
      endpoint.labels.emplace(key, value);
    }
  }
  return endpoint;
}

void learn_addresses(Host& host) {
  if (!host.node.empty()) {
    const Json& spec = host.node.back().spec();
    host.addresses = addresses_in_node(spec);
    for (const char* field : {"ipv4Address", "ipv6Address"}) {
      if (const auto own = parse_network(text_at(spec, {"bgp", field})); own && *own != alone(own->address)) {
        host.subnets.push_back(own->masked());
      }
    }
    for (const Json& interface : dig(spec, {"interfaces"})) {
      for (const Json& text : dig(interface, {"addresses"})) {
        if (const auto address = address_in(text)) {
          host.interfaces.emplace(*address, text_at(interface, {"name"}));
        }
      }
    }
  }
  for (const Endpoint& endpoint : host.endpoints) {
    for (const Network& expected : endpoint.nets) {
      add_new(host.addresses, expected.address);
      if (!endpoint.interface.empty() && !endpoint.is_wildcard()) {
        host.interfaces.emplace(expected.address, endpoint.interface);
      }
    }
  }
}

}  // namespace

bool Endpoint::expects(const Address& address) const {
  return std::ranges::count(nets, address, &Network::address) > 0;
}

std::optional<Network> Host::subnet_of(const Address& address) const {
  const auto found = std::ranges::find_if(subnets, [&](const Network& own) { return own.contains(alone(address)); });
  return found == subnets.end() ? std::nullopt : std::optional(*found);
}

std::optional<Address> Host::address(int family) const {
  const auto found = std::ranges::find(addresses, family, &Address::family);
  return found == addresses.end() ? std::nullopt : std::optional(*found);
}

std::optional<Address> Host::address_near(const Address& other) const {
  const int widest = other.family == 4 ? 16 : 48;
  for (int prefix = alone(other).prefix; prefix >= widest; --prefix) {
    const Network around = Network{other, prefix}.masked();
    const auto near = std::ranges::find_if(addresses, [&](const Address& own) { return around.contains(alone(own)); });
    if (near != addresses.end()) {
      return *near;
    }
  }
  return address(other.family);
}

const Json& Host::labels() const {
  static const Json none;
  return node.empty() ? none : node.back().labels();
}

std::vector<Address> addresses_in_node(const Json& spec) {
  std::vector<Address> addresses;
  for (const Json& entry : dig(spec, {"addresses"})) {
    if (text_at(entry, {"type"}) == "InternalIP") {
      add_new(addresses, address_in(dig(entry, {"address"})));
    }
  }
  for (const char* field : {"ipv4Address", "ipv6Address", "ipv4IPIPTunnelAddr"}) {
    add_new(addresses, address_in(dig(spec, {"bgp", field})));
  }
  for (const char* field : {"ipv4VXLANTunnelAddr", "ipv6VXLANTunnelAddr"}) {
    add_new(addresses, address_in(dig(spec, {field})));
  }
  for (const char* field : {"interfaceIPv4Address", "interfaceIPv6Address"}) {
    add_new(addresses, address_in(dig(spec, {"wireguard", field})));
  }
  for (const Json& interface : dig(spec, {"interfaces"})) {
    for (const Json& text : dig(interface, {"addresses"})) {
      add_new(addresses, address_in(text));
    }
  }
  return addresses;
}

void read_era(const Era& era, std::vector<Unreadable>& unreadable, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_argument) {
      throw;
    }
    if (era.when.lasts()) {
      unreadable.push_back({era.ref, error});
    }
  }
}

bool has_automatic_endpoints(const History& history) { return AutomaticEndpoints(history).is_ever_on(); }

bool has_endpoints(const History& history) {
  return !history.eras(kinds::host_endpoint).empty() || !history.unreadable(kinds::host_endpoint).empty() ||
         has_automatic_endpoints(history);
}

Hosts read_hosts(const History& history, std::vector<Unreadable>& unreadable) {
  Hosts hosts;
  for (Era& era : history.eras(kinds::node)) {
    hosts[era.ref.name].node.push_back(std::move(era));
  }
  std::map<std::string, std::vector<Era>> by_host;
  for (Era& era : history.eras(kinds::host_endpoint)) {
    const std::string& name = text_at(era.spec(), {"node"});
    hosts.try_emplace(name);
    by_host[name].push_back(std::move(era));
  }
  AutomaticEndpoints automatic(history);
  for (auto& [name, host] : hosts) {
    host.name = name;
    std::vector<Era>& eras = by_host[name];
    automatic.amend(host.node, eras);
    for (const Era& era : eras) {
      if (!era.when.empty()) {
        read_era(era, unreadable, [&, &own = host.endpoints] { own.push_back(endpoint_of(era, history.stock)); });
      }
    }
    std::ranges::stable_sort(host.endpoints, {}, &Endpoint::name);
    learn_addresses(host);
  }
  return hosts;
}

}  // namespace tortie::policy
