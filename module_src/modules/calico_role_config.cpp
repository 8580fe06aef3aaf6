#include "inventory/wanted_settings.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

void run_role_config(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  if (!role.use_cluster_credentials()) {
    return;
  }
  const Json definitions = wanted_settings(role.inventory, role.store(), task.journal);
  // In Kubespray's order: Felix learns of an encapsulation before a pool uses it.
  std::vector<std::vector<Change>> stages;
  for (Change& change : read_changes({definitions}, State::present, UnknownFields::refuse)) {
    stages.push_back({std::move(change)});
  }
  write_for_role(role, std::move(stages));
}

}  // namespace

Module calico_role_config_module() {
  return for_roles({
      .name = "calico_role_config",
      .summary = "Write the Felix settings, pools and BGP settings that an inventory asks for",
      .description = {"The work of the role calico_config."},
      .writes = true,
      .returns = role_write_returns(),
      .prepare = [](Json& arguments) { take_timeout(arguments, "config_timeout"); },
      .run = run_role_config,
  });
}

}  // namespace tortie
