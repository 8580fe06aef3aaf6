#include <fmt/format.h>

#include "inventory/host_files.hpp"
#include "inventory/reflector.hpp"
#include "modules/node_write.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

/// Whether the host has files of the legacy service, which the role has to remove first.
bool report_legacy_service(RoleTask& role) {
  bool found = false;
  for (const char* key : {"legacy_unit", "legacy_environment"}) {
    if (const std::string path = role.inventory.value(key).text(); has_content(path)) {
      role.task.result.set(key, path);
      found = true;
    }
  }
  return found;
}

/// False when there is no Node to change.
bool check_removal(RoleTask& role, const WantedReflector& wanted, const Ref& ref) {
  Task& task = role.task;
  const auto stored = task.store().get(ref);
  if (!stored) {
    task.journal.warn(
        fmt::format("There is no Node {}, so no reflector was removed. If {} is registered under another name, set "
                    "kube_override_hostname.",
                    wanted.node, role.inventory.current));
  } else if (!text_at(stored->resource, {"spec", "bgp", "routeReflectorClusterID"}).empty()) {
    check_reflector_removal(role.inventory, wanted, task.store(), task.journal);
  }
  return stored.has_value();
}

void change_reflector(RoleTask& role, const WantedReflector& wanted, const Change& change) {
  Task& task = role.task;
  if (!role.is_new_cluster() && (wanted.present || check_removal(role, wanted, change.ref))) {
    write_node(task, change, wanted.present ? MissingNode::wait : MissingNode::fail);
  } else if (role.is_new_cluster() && wanted.present) {
    write_for_role(role, {{change}});
  }
  task.result.set("done", true);
  if (task.mode.check) {
    role.note("predicted", wanted.definition);
  }
}

void run_role_reflector(Task& task) {
  RoleTask role(task);
  const WantedReflector wanted = wanted_reflector(role.inventory);
  const Change change = read_changes({wanted.definition}, State::present, UnknownFields::refuse).front();
  const std::string& step = task.text("step");
  task.result.set("done", false);
  task.result.set("leaving", !wanted.present);
  if (step == "withdraw") {
    role.note("leaving", leaving_note(wanted, false));
    return;
  }
  if (step == "control_plane") {
    if (role.use_cluster_credentials()) {
      change_reflector(role, wanted, change);
    }
    return;
  }
  // Each host announces itself before it looks at the others. So of two that leave together, at least one knows of
  // the other, under any strategy.
  if (!wanted.present || task.mode.check) {
    role.note("leaving", leaving_note(wanted, !wanted.present));
  }
  const bool has_legacy = step == "first" && report_legacy_service(role);
  // Only the control plane's credentials may read all that a removal has to be checked against.
  if (wanted.present && role.use_own_credentials() && role.located.found && !has_legacy) {
    change_reflector(role, wanted, change);
  }
}

}  // namespace

Module calico_role_reflector_module() {
  return for_roles({
      .name = "calico_role_reflector",
      .summary = "Make a host's Node a route reflector, or an ordinary node",
      .description = {"The work of the role calico_route_reflector."},
      .writes = true,
      .options = {{.name = "step",
                   .description = "first stops at a legacy service. again follows its removal. control_plane writes "
                                  "for another host. withdraw ends a removal.",
                   .fallback = R"("first")",
                   .choices = {"first", "again", "control_plane", "withdraw"}}},
      .returns = {{"done", "bool",
                   "Whether the Node is now as the inventory asks. If not, a later step has to follow."},
                  {"leaving", "bool", "Whether the reflector is to be removed."},
                  {"legacy_unit", "str", "The legacy service's unit file.", "when it exists"},
                  {"legacy_environment", "str", "The legacy service's environment file.", "when it exists"},
                  {"resource", "dict", "The Node, as from calico_node.", "once it is done"},
                  {"action", "str", "As from calico_node.", "once it is done"},
                  {"attempts", "int", "As from calico_node.", "once it is done"}},
      .prepare = [](Json& arguments) { take_timeout(arguments, "reflector_timeout"); },
      .run = run_role_reflector,
  });
}

}  // namespace tortie
