#pragma once

#include "inventory/layout.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {

/// Completes the declaration of a calico_role_* module, to which the action plugin gives the inventory.
Module for_roles(Module module);

/// For Module::prepare: makes `factor` times a setting the task's `timeout`, unless the setting has no value.
void take_timeout(Json& arguments, std::string_view key, double factor = 1);

/// One run of such a module.
class RoleTask {
 public:
  explicit RoleTask(Task& role_task);

  /// Finds this host's credentials, and gives them to the task. False when the control plane has to be asked first:
  /// the result's `ask` then names its hosts, and nothing else may be done.
  bool use_own_credentials();
  /// The same, on the host that acts for the whole cluster.
  bool use_cluster_credentials();
  /// Before the first install check mode has no datastore, since the tasks that make the credentials have not run.
  [[nodiscard]] bool is_new_cluster() const { return task.mode.check && !located.found; }
  /// Null for a new cluster.
  [[nodiscard]] Datastore* store() const { return is_new_cluster() ? nullptr : &task.store(); }

  /// Needs with_names or whole_inventory.
  void warn_of_mistakes() const;

  /// Leaves something for the later tasks of this Ansible run, which get it from Inventory::notes.
  void note(const std::string& topic, Json content) const;

  Task& task;
  const Inventory inventory;
  Located located;
};

}  // namespace tortie
