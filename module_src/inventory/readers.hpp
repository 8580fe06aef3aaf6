#pragma once

#include "inventory/inventory.hpp"

namespace tortie {

/// The hosts that may reach the datastore for the whole cluster, the best first.
Strings readers_of(const Inventory& inventory);

/// Which of `readers` is to do the work: the host where the module runs, or else the first that is not among the keys
/// of `passed_over`. Nothing when none is left.
std::optional<std::string> next_reader(const Inventory& inventory, const Strings& readers, const Json& passed_over);

/// What Ansible's result of a failed task says about its host, as a sentence.
std::string failure_on(const std::string& host, const Json& result);

/// Why there is no reader. `passed_over` has the results of the hosts that were tried.
std::string explain_no_reader(const Json& passed_over);

/// Why the gate looks at no host, where a reader might take its silence for health. Else "".
std::string explain_idle_gate(const Inventory& inventory);

/// Whether a host of the play is known to run no calico-node, as an etcd host, a bastion or the controller.
bool is_bystander(const Inventory& inventory, const std::string& host);

}  // namespace tortie
