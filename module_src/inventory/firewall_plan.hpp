#pragma once

#include "calico/change.hpp"
#include "datastore/datastore.hpp"
#include "inventory/firewall_lists.hpp"

namespace tortie::firewall {

inline constexpr std::string_view firewall_owner = "calico_host_firewall";

/// The stages of the role's writes. A host changes over with the one write of its endpoint, after all that the endpoint
/// needs is there, and before any of it is taken away.
std::vector<std::vector<Change>> plan(const Inventory& inventory, const FirewallLists& lists, Datastore& store,
                                      Journal& journal);

}  // namespace tortie::firewall
