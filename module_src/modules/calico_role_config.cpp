#include "inventory/wanted_settings.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

/// Several API servers take seconds to serve a CRD that was just applied.
void wait_for_crds(Datastore& store, const Deadline& deadline) {
  constexpr double poll_seconds = 0.5;
  if (store.get({&kinds::bgp_configuration, "default"})) {
    return;
  }
  for (const Kind* kind : {&kinds::felix_configuration, &kinds::ip_pool, &kinds::bgp_configuration}) {
    const auto is_served = [&] {
      try {
        store.rehearse({kind, "default"}, std::nullopt, bare_definition(*kind, "default"));
        return true;
      } catch (const Error& error) {
        return error.kind() != ErrorKind::not_found;
      }
    };
    while (!is_served() && deadline.sleep(poll_seconds)) {
    }
  }
}

void run_role_config(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  if (!role.use_cluster_credentials()) {
    return;
  }
  if (task.flag("crds_are_new") && !task.mode.check) {
    wait_for_crds(task.store(), task.deadline.within(task.deadline.remaining() / 2));
  }
  const Json definitions = wanted_settings(role.inventory, role.store(), task.journal);
  // In Kubespray's order: Felix learns of an encapsulation before a pool uses it.
  std::vector<std::vector<Change>> stages;
  for (Change& change : read_changes({definitions}, State::present, UnknownFields::refuse)) {
    stages.push_back({std::move(change)});
  }
  task.result.set("display", write_for_role(role, std::move(stages)));
}

}  // namespace

Module calico_role_config_module() {
  return for_roles({
      .name = "calico_role_config",
      .summary = "Write the Felix settings, pools and BGP settings that an inventory asks for",
      .description = {"The work of the role calico_config."},
      .writes = true,
      .options = {{.name = "crds_are_new",
                   .type = Type::boolean,
                   .description = "Wait for Calico's CRDs, for up to half the timeout.",
                   .fallback = "false"}},
      .returns = printed_write_returns(),
      .prepare = [](Json& arguments) { take_timeout(arguments, "config_timeout"); },
      .run = run_role_config,
  });
}

}  // namespace tortie
