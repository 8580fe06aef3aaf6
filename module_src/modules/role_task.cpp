#include "modules/role_task.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inventory/mistakes.hpp"

namespace tortie {

Module for_roles(Module module) {
  module.audience = Audience::roles;
  module.version_added = "1.1.0";
  module.options.insert(
      module.options.end(),
      {{.name = "inventory",
        .type = Type::dict,
        .description = "The groups and the hosts' variables. The action plugin gathers it.",
        .required = true},
       {.name = "whole_inventory",
        .type = Type::boolean,
        .description = "Whether the action plugin gathers the settings of every host, and not only of the reflectors.",
        .fallback = "false"},
       {.name = "batch_settings",
        .type = Type::boolean,
        .description = "Whether the action plugin gathers what each host of the batch says of looking at its BIRD.",
        .fallback = "false"},
       {.name = "with_names",
        .type = Type::boolean,
        .description = "Whether the action plugin gathers the names of all variables and groups, as whole_inventory "
                       "makes it do.",
        .fallback = "false"},
       {.name = "asked",
        .type = Type::boolean,
        .description = "Whether the hosts of an earlier result's ask have been asked.",
        .fallback = "false"}});
  module.returns.push_back({"ask", "list",
                            "The control plane hosts whose CNI configuration may show another datastore. Nothing was "
                            "done: run calico_role_locate on each with answer, and then this module with asked.",
                            "while the datastore is in doubt"});
  return module;
}

void take_timeout(Json& arguments, std::string_view key, double factor) {
  // The run itself reads the inventory again, and gives its warnings.
  Journal unheard;
  const Value seconds = Inventory(dig(arguments, {"inventory"}), unheard).value(key);
  if (seconds.json.is_null()) {
    return;
  }
  if (seconds.seconds() <= 0) {
    throw Error(ErrorKind::invalid_argument, seconds.variable + " must be more than 0 seconds.");
  }
  arguments["timeout"] = std::min(factor * seconds.seconds(), longest_timeout);
}

RoleTask::RoleTask(Task& role_task) : task(role_task), inventory(task.option("inventory"), task.journal) {}

bool RoleTask::use_own_credentials() {
  located = locate_credentials(inventory, task.flag("asked"), task.journal);
  // A kubeconfig from module_defaults is as good as one that was found. Outside the cluster it also settles the
  // datastore, since the control plane may be out of reach.
  if (!task.option("kubeconfig").is_null() && located.candidate.contains("kubeconfig")) {
    located.found = true;
    if (!inventory.is_member(inventory.runs_on)) {
      located.ask.clear();
    }
  }
  if (!located.ask.empty()) {
    task.result.set("ask", located.ask);
    return false;
  }
  if (!located.given) {
    // As with the option `connection`, what the task itself is given, by module_defaults, takes precedence.
    Json options = located.candidate;
    const Json every_option = read_connection_options(Json::object(), task.journal);
    for (const auto& option : every_option.items()) {
      if (const Json& own = task.option(option.key()); !own.is_null()) {
        options[option.key()] = own;
      }
    }
    task.use_connection(std::move(options));
  }
  return true;
}

bool RoleTask::use_cluster_credentials() {
  if (const std::string named = inventory.value("control_plane_host").text();
      !named.empty() && named != inventory.runs_on && inventory.is_member(inventory.current)) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("calico_common_control_plane_host is {}, but only in a group that Kubespray makes at run "
                            "time, such as k8s_cluster, so Ansible can't send tasks there. Set it for the group all.",
                            quote(named)));
  }
  if (!use_own_credentials()) {
    return false;
  }
  if (const bool installed = !located.cni.empty(); !located.found && (task.mode.check || installed)) {
    task.journal.warn(explain_no_credentials(inventory, located));
  }
  return true;
}

void RoleTask::warn_of_mistakes() const {
  for (std::string& mistake : likely_mistakes(inventory)) {
    task.journal.warn(std::move(mistake));
  }
}

void RoleTask::note(const std::string& topic, Json content) const {
  task.result.append("notes", {{topic, std::move(content)}});
}

}  // namespace tortie
