#pragma once

#include <algorithm>

#include "calico/values/address.hpp"
#include "calico/values/scalars.hpp"
#include "inventory/inventory.hpp"

namespace tortie::firewall {

struct Sources {
  std::vector<Network> nets;
  /// Of FirewallLists' `networks` or `groups`.
  Strings names;
};

/// One item of a group's list.
struct Allowance {
  /// Such as calico_host_firewall_allow.kube_node[0].
  std::string where;
  /// Nothing for any.
  std::optional<int> protocol;
  /// None for all.
  std::vector<PortRange> ports;
  /// Nothing for anywhere. An empty list, as a template may leave it, admits nobody.
  std::optional<Sources> sources;
};

enum class FirewallState { present, staged, absent };

/// What the variables of calico_host_firewall say.
struct FirewallLists {
  /// `absent` only if that is the state of every host whose turn it is.
  FirewallState state = FirewallState::present;
  /// The members whose turn it is, each with its own state.
  std::map<std::string, FirewallState> due;
  /// The interface of each of them that is to have a firewall.
  std::map<std::string, std::string> interfaces;
  /// The Nodes, by the port on which Ansible reaches them.
  std::map<uint16_t, Strings> logins;
  std::map<std::string, std::vector<Allowance>> allowed;
  std::map<std::string, std::vector<Network>> networks;
  /// The hosts of each group that has a list, or is a source.
  std::map<std::string, Strings> groups;
  Allowance ssh;
  Allowance api;
  Allowance health;
};

template <typename See>
void each_allowance(const FirewallLists& lists, const See& see) {
  see(lists.ssh);
  see(lists.api);
  see(lists.health);
  for (const auto& [group, allowed] : lists.allowed) {
    std::ranges::for_each(allowed, see);
  }
}

/// Throws `invalid_argument`, naming the item.
FirewallLists read_lists(const Inventory& inventory);

/// A group's or a network's name, as it can stand in that of an object and of a label.
std::string slug_of(std::string_view name);

}  // namespace tortie::firewall
