#pragma once

#include "bgp/topology/migration.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// Whether calico_migration_ignore_peers lists the host's Node.
bool is_known_down(const Inventory& inventory, const std::string& host);

/// The hosts that may write a migration's steps: those that are not known to be down, unless all are.
Strings migration_writers(const Inventory& inventory);

/// Why this run can't migrate, whatever the cluster holds. `passed_over` has the results of hosts that didn't answer.
Strings migration_problems(const Inventory& inventory, const Json& passed_over);

/// The steps from what is `stored` to where the inventory wants to go. Throws as plan_peerings and the plans do.
topology::Migration plan_migration(const Inventory& inventory, const topology::Resources& stored, Journal& journal);

/// What in the inventory would undo the migration at the next ordinary run.
Strings migration_reminders(const Inventory& inventory);

}  // namespace tortie
