#include <fmt/format.h>

#include "bgp/topology/migration.hpp"
#include "inventory/host_files.hpp"
#include "inventory/reflector.hpp"
#include "modules/role_guarding.hpp"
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

bool is_stored_reflector(const std::optional<Stored>& node) {
  return node && !text_at(node->resource, {"spec", "bgp", "routeReflectorClusterID"}).empty();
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
  } else if (is_stored_reflector(stored)) {
    check_reflector_removal(role.inventory, {wanted}, task.store(), task.journal);
  }
  return stored.has_value();
}

void change_reflector(RoleTask& role, const WantedReflector& wanted, const Change& change) {
  Task& task = role.task;
  if (!role.is_new_cluster() && (wanted.present || check_removal(role, wanted, change.ref))) {
    write_node_for_role(role, change, wanted.present ? MissingNode::wait : MissingNode::fail);
  } else if (role.is_new_cluster() && wanted.present) {
    write_for_role(role, {{change}});
  }
  task.result.set("done", true);
  if (task.mode.check) {
    role.note("predicted", wanted.definition);
  }
}

void bridge_groups(RoleTask& role) {
  Task& task = role.task;
  if (role.is_new_cluster() || !batch_needs_bridge(role.inventory, read_peering_state(task.store(), task.journal))) {
    return;
  }
  write_for_role(role, {read_changes({topology::bridge_definition()}, State::present, UnknownFields::refuse)});
  if (task.mode.check) {
    role.note("predicted", topology::bridge_definition());
  }
}

/// From the controller, in one batch. No host's legacy service is looked for.
void change_all_reflectors(RoleTask& role) {
  Task& task = role.task;
  std::vector<Json> definitions;
  std::vector<WantedReflector> leaving;
  for (const std::string& host : role.inventory.reflectors) {
    WantedReflector wanted = wanted_reflector(role.inventory, host);
    if (wanted.present) {
      definitions.push_back(std::move(wanted.definition));
    } else if (const auto stored =
                   role.is_new_cluster() ? std::nullopt : task.store().get({&kinds::node, wanted.node})) {
      definitions.push_back(wanted.definition);
      if (is_stored_reflector(stored)) {
        leaving.push_back(std::move(wanted));
      }
    }
  }
  if (!leaving.empty()) {
    check_reflector_removal(role.inventory, leaving, task.store(), task.journal);
  }
  std::vector<std::vector<Change>> stages;
  if (!definitions.empty()) {
    stages.push_back(read_changes(definitions, State::present, UnknownFields::refuse));
  }
  write_for_role(role, std::move(stages));
  task.result.set("done", true);
  for (const Json& definition : task.mode.check ? definitions : std::vector<Json>()) {
    role.note("predicted", definition);
  }
}

void run_role_reflector(Task& task) {
  RoleTask role(task);
  const std::string& step = task.text("step");
  task.result.set("done", false);
  if (acts_for_all_reflectors(role.inventory)) {
    task.result.set("leaving", false);
    if (step == "control_plane" && role.use_cluster_credentials()) {
      change_all_reflectors(role);
    }
    return;
  }
  const WantedReflector wanted = wanted_reflector(role.inventory);
  const Change change = read_changes({wanted.definition}, State::present, UnknownFields::refuse).front();
  const bool some_groups = wanted.present && promotes_some_groups(role.inventory);
  task.result.set("leaving", !wanted.present);
  task.result.set("some_groups", some_groups);
  if (step == "withdraw") {
    role.note("leaving", leaving_note(wanted, false));
    return;
  }
  if (step == "bridge") {
    if (role.use_cluster_credentials()) {
      bridge_groups(role);
    }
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
  // Only the control plane's credentials may read all that a removal, or the promotion of only some
  // groups, has to be checked against.
  if (wanted.present && role.use_own_credentials() && role.located.found && !has_legacy && !needs_control_plane(role) &&
      (!some_groups || is_stored_reflector(task.store().get(change.ref)))) {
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
                   .description =
                       "first stops at a legacy service. again follows its removal. control_plane writes "
                       "for another host, after bridge has kept the groups connected. withdraw ends a removal.",
                   .fallback = R"("first")",
                   .choices = {"first", "again", "bridge", "control_plane", "withdraw"}}},
      .returns = with_guard_returns(
          {{"done", "bool", "Whether the Node is now as the inventory asks. If not, a later step has to follow."},
           {"leaving", "bool", "Whether the reflector is to be removed."},
           {"some_groups", "bool", "Whether the step bridge has to come before a promotion."},
           {"legacy_unit", "str", "The legacy service's unit file.", "when it exists"},
           {"legacy_environment", "str", "The legacy service's environment file.", "when it exists"},
           {"resource", "dict", "The Node, as from calico_node.", "once it is done"},
           {"action", "str", "As from calico_node.", "once it is done"},
           {"attempts", "int", "As from calico_node.", "once it is done"}}),
      .prepare = [](Json& arguments) { take_timeout(arguments, "reflector_timeout"); },
      .run = run_role_reflector,
  });
}

}  // namespace tortie
