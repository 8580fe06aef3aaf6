#include "ansible/parcel.hpp"
#include "inventory/migration_rules.hpp"
#include "inventory/peering_run.hpp"
#include "modules/bgp_resources.hpp"
#include "modules/role_checks.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

void plan_steps(RoleTask& role) {
  Task& task = role.task;
  const Inventory& inventory = role.inventory;
  const topology::Resources stored = read_bgp_resources(task, task.store(), task.deadline);
  task.journal.doing("checking the topology after each step");
  const topology::Migration migration = plan_migration(inventory, stored, task.journal);
  for (const topology::Finding& finding : migration.findings) {
    task.journal.warn("After the migration: " + finding.msg);
  }
  Strings names;
  Strings steps;
  for (const topology::MigrationStep& step : migration.steps) {
    names.push_back(step.name);
    steps.push_back(as_parcel({{"definitions", step.definitions}, {"absent", step.state == State::absent}}));
  }
  task.result.set("steps", steps);
  task.result.set("check_first", migration.check_first);
  task.result.set("names", names);
  task.result.set("writer", inventory.runs_on);
  task.result.set("pause", names.empty() || task.mode.check ? 0 : inventory.value("migration_pause").count());
  task.result.set("reminders", migration_reminders(inventory));
}

void take_step(RoleTask& role, const Json& step) {
  const State state = dig(step, {"absent"}) == true ? State::absent : State::present;
  write_for_role(role, stages_by_kind(read_changes({dig(step, {"definitions"})}, state, UnknownFields::refuse)));
}

void run_role_migration(Task& task) {
  RoleTask role(task);
  const Json& step = task.option("step");
  if (step.is_null()) {
    report_problems(task, migration_problems(role.inventory, task.option("passed_over")), ErrorKind::invalid_argument);
  }
  if (!role.use_own_credentials()) {
    return;
  }
  if (step.is_null()) {
    plan_steps(role);
  } else {
    take_step(role, open_parcel(task.text("step"), "step"));
  }
}

}  // namespace

Module calico_role_migration_module() {
  std::vector<Returned> returns = role_write_returns();
  for (Returned& returned : returns) {
    returned.when = "with step";
  }
  constexpr std::string_view planned = "without step";
  returns.insert(returns.end(),
                 {{"problems", "list", "Why this run can't migrate.", planned},
                  {"steps", "list", "Each is a text for the option step.", planned},
                  {"check_first", "bool", "As from calico_migration_plan.", planned},
                  {"names", "list", "The names of the steps.", planned},
                  {"writer", "str", "The host where the plan was made.", planned},
                  {"pause", "int", "Seconds between the two checks of each step. 0 for one check.", planned},
                  {"reminders", "list", "What in the inventory would undo the migration.", planned}});
  return for_roles({
      .name = "calico_role_migration",
      .summary = "Plan the migration that an inventory asks for, or take one of its steps",
      .description = {"The work of the role calico_migration. Planning needs whole_inventory and batch_settings."},
      .writes = true,
      .options = {{.name = "step", .description = "One of the plan's steps, to write."},
                  {.name = "passed_over",
                   .type = Type::dict,
                   .description = "The results of the control plane hosts that didn't answer.",
                   .fallback = "{}"}},
      .returns = returns,
      .run = run_role_migration,
  });
}

}  // namespace tortie
