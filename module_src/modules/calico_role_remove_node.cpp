#include <fmt/format.h>

#include "inventory/briefings.hpp"
#include "modules/ipam_tasks.hpp"
#include "modules/role_guarding.hpp"

namespace tortie {
namespace {

void remove_host(RoleTask& role, const std::string& name) {
  if (!is_valid_name(name)) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} is not a Node's name. Set calico_remove_node_name.", quote(name)));
  }
  if (!role.use_cluster_credentials() || role.is_new_cluster()) {
    return;
  }
  const Inventory& inventory = role.inventory;
  const std::string kubeconfig = stale_node_kubeconfig(inventory);
  // No later role completes a removal, so nothing that it brings is passing.
  const Guarding guarding{.terms = {inventory.on_harm(), "calico_on_harm"}, .kubeconfig = kubeconfig};
  remove_node(role.task, IpamAccess(role.task, kubeconfig).cluster, {name, inventory.value("remove_node_force").flag()},
              guarding);
}

void run_role_remove_node(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  const std::string name = role.inventory.node_of(role.inventory.current, "remove_node_name");
  try {
    remove_host(role, name);
  } catch (const Error& error) {
    if (!task.flag("warn_only")) {
      throw;
    }
    task.journal.warn(
        fmt::format("{0} is not removed from Calico: {1} To try again, run the role calico_remove_node "
                    "with calico_remove_node_name: {0}.",
                    name, error.what()));
  }
}

}  // namespace

Module calico_role_remove_node_module() {
  return for_roles({
      .name = "calico_role_remove_node",
      .summary = "Take a host's node out of Calico",
      .description = {"The work of the role calico_remove_node."},
      .writes = true,
      .options = {{.name = "warn_only",
                   .type = Type::boolean,
                   .description = "Make a failure a warning.",
                   .fallback = "false"}},
      .returns = with_guard_returns({{"removed", "list", "The kind and name of each object that was deleted."},
                                     {"released", "list", "The addresses that were freed."}}),
      .prepare = [](Json& arguments) { take_timeout(arguments, "remove_node_timeout"); },
      .run = run_role_remove_node,
  });
}

}  // namespace tortie
