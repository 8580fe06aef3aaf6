#pragma once

#include "policy/history.hpp"
#include "policy/rules.hpp"

namespace tortie::policy {

struct NamedPort {
  std::string name;
  int protocol = tcp;
  uint16_t port = 0;
};

/// What a rule's selector can match: a host endpoint or a network set.
struct Member {
  Times when;
  /// With those of its profiles. A set's namespace gives its own only when a rule asks.
  Json labels;
  std::string in_namespace;
  std::vector<Network> nets;
  std::vector<NamedPort> ports;
};

/// A HostEndpoint, for as long as it stays as it is.
struct Endpoint : Member {
  std::string name;
  /// Empty for one that is found by its addresses.
  std::string interface;
  Strings profiles;

  [[nodiscard]] bool is_wildcard() const { return interface == "*"; }
  [[nodiscard]] bool expects(const Address& address) const;
};

/// A Node, or a host outside the cluster that has an endpoint.
struct Host {
  std::string name;
  std::vector<Era> node;
  /// In order of name, which is Felix's order of preference.
  std::vector<Endpoint> endpoints;
  /// Kubernetes' own first, then BGP's, then any other.
  std::vector<Address> addresses;
  /// The interface of each address, where the Node or an endpoint tells.
  std::map<Address, std::string> interfaces;
  /// Those of the Node's BGP addresses.
  std::vector<Network> subnets;

  [[nodiscard]] std::optional<Network> subnet_of(const Address& address) const;
  [[nodiscard]] std::optional<Address> address(int family) const;
  /// Its first address of that family, unless another is clearly in the network of `other`.
  [[nodiscard]] std::optional<Address> address_near(const Address& other) const;
  [[nodiscard]] const Json& labels() const;
};

using Hosts = std::map<std::string, Host>;

/// Whether any host has an endpoint at any moment, or would get one. Reads no Nodes.
bool has_endpoints(const History& history);
/// Whether kube-controllers makes endpoints from Nodes at any moment.
bool has_automatic_endpoints(const History& history);

/// What can't be understood of the end state goes to `unreadable`.
Hosts read_hosts(const History& history, std::vector<Unreadable>& unreadable);

/// Every address that a Node's spec has, tunnels' too.
std::vector<Address> addresses_in_node(const Json& spec);

/// Runs `read` on an era, and notes one that it refuses. Calico passes over such an object.
void read_era(const Era& era, std::vector<Unreadable>& unreadable, const std::function<void()>& read);

}  // namespace tortie::policy
