#pragma once

#include "inventory/firewall_lists.hpp"
#include "policy/hosts.hpp"

namespace tortie::firewall {

/// The enforced firewall and the staged one share nothing but the endpoints, so staging can't change what is enforced.
struct Edition {
  bool is_staged = false;

  /// What the names of its objects begin with.
  [[nodiscard]] std::string stem() const { return is_staged ? "host-firewall-staged-" : "host-firewall-"; }
  /// What the keys of its labels on an endpoint begin with.
  [[nodiscard]] std::string domain() const {
    return is_staged ? "staged.firewall.tortie.calico/" : "firewall.tortie.calico/";
  }
  /// The label by which it selects an endpoint at all.
  [[nodiscard]] std::string mark() const { return domain() + "all"; }
};

/// Those of a host's Node, tunnels' too.
std::vector<Address> own_addresses(const policy::Host& host);

/// The sets, and then the policies. Reads what the cluster needs open from `history` and `hosts`.
std::vector<Json> sets_and_policies(const Inventory& inventory, const FirewallLists& lists, const Edition& edition,
                                    const policy::History& history, const policy::Hosts& hosts);

/// The labels by which those policies select each member's endpoint.
std::map<std::string, Strings> labels_by_host(const Inventory& inventory, const FirewallLists& lists,
                                              const Edition& edition);

/// The hosts that only run etcd, and that no set can hold.
Strings etcd_without_address(const Inventory& inventory, const policy::Hosts& hosts);

/// One warning for each port that the lists keep to some sources, and Felix opens to all.
Strings undone_by_failsafes(const FirewallLists& lists, const policy::History& history, const policy::Hosts& hosts);

}  // namespace tortie::firewall
