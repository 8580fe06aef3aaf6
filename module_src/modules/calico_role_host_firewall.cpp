#include "inventory/firewall_plan.hpp"
#include "modules/access.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

void run_role_host_firewall(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  const firewall::FirewallLists lists = firewall::read_lists(role.inventory);
  if (!role.use_cluster_credentials()) {
    return;
  }
  for (const auto& [port, nodes] : lists.logins) {
    note_login(task, port, nodes);
  }
  std::vector<std::vector<Change>> stages;
  if (Datastore* store = role.store()) {
    stages = firewall::plan(role.inventory, lists, *store, task.journal);
  }
  try {
    task.result.set("display", write_for_role(role, std::move(stages)));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::harmful) {
      throw;
    }
    throw error.adding(
        "The policies host-firewall-* come from calico_host_firewall_allow, calico_host_firewall_ssh_sources and "
        "calico_host_firewall_ssh_port, so open a flow there. The role's word for the option ssh is "
        "calico_host_firewall_this_run.");
  }
}

}  // namespace

Module calico_role_host_firewall_module() {
  return for_roles({
      .name = "calico_role_host_firewall",
      .summary = "Write the network sets, policies and host endpoints that an inventory asks for",
      .description = {"The work of the role calico_host_firewall."},
      .writes = true,
      .options = {{.name = "with_groups",
                   .type = Type::boolean,
                   .description =
                       "Whether the action plugin gathers the hosts of every group, and the nodes' addresses.",
                   .fallback = "false"},
                  keep_open_option(),
                  ssh_option()},
      .returns = printed_write_returns(),
      .prepare = [](Json& arguments) { take_timeout(arguments, "firewall_timeout"); },
      .run = run_role_host_firewall,
  });
}

}  // namespace tortie
