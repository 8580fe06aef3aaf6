#include <tuple>

#include "ansible/parcel.hpp"
#include "bgp/topology/preview.hpp"
#include "inventory/migration_rules.hpp"
#include "inventory/peering_run.hpp"
#include "modules/bgp_resources.hpp"
#include "modules/resource_tasks.hpp"
#include "modules/role_checks.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

void plan_steps(RoleTask& role) {
  Task& task = role.task;
  const Inventory& inventory = role.inventory;
  topology::Resources stored = read_bgp_resources(task, task.store(), task.deadline);
  read_filters(task.store(), task.journal, stored);
  task.journal.doing("checking the topology after each step");
  const topology::Migration migration = plan_migration(inventory, stored, task.journal);
  for (const topology::Finding& finding : migration.findings) {
    task.journal.warn("After the migration: " + finding.msg);
  }
  const auto pods = read_interrupted_pods(task.store(), task.journal, stored, migration);
  for (const std::string& sentence : interruptions(migration, pods)) {
    task.journal.warn(sentence);
  }
  if (task.mode.check) {
    task.result.set("preview", as_parcel({{"lines", preview_of(migration, pods)}, {"first", migration.check_first}}));
  }
  Strings names;
  Strings steps;
  for (const topology::MigrationStep& step : migration.steps) {
    names.push_back(step.name);
    steps.push_back(as_parcel({{"definitions", step.definitions},
                               {"stagger", step.stagger},
                               {"seconds", step.stagger_seconds},
                               {"absent", step.state == State::absent}}));
  }
  task.result.set("steps", steps);
  task.result.set("check_first", migration.check_first);
  task.result.set("names", names);
  task.result.set("writer", inventory.runs_on);
  task.result.set("pause", names.empty() || task.mode.check ? 0 : inventory.value("migration_pause").count());
  task.result.set("reminders", migration_reminders(inventory));
}

/// Without the guard: its reads would spoil the timing, and nothing stays.
void stagger_sessions(Task& task, const Json& peers, double seconds) {
  const auto write = [&](State state) {
    Batch batch = new_batch(task);
    batch.add_stage(read_changes({peers}, state, UnknownFields::refuse));
    batch.run(BatchMode::write);
  };
  const Deadline moment = task.deadline.within(seconds);
  write(State::present);
  std::ignore = task.deadline.sleep(moment.remaining());
  write(State::absent);
}

void take_step(RoleTask& role, const Json& step) {
  const State state = dig(step, {"absent"}) == true ? State::absent : State::present;
  write_for_role(role, stages_by_kind(read_changes({dig(step, {"definitions"})}, state, UnknownFields::refuse)));
  if (const Json& peers = dig(step, {"stagger"}); !peers.empty() && !role.task.mode.check) {
    stagger_sessions(role.task, peers, step.value("seconds", 0.0));
  }
}

void finish_preview(const RoleTask& role, const Json& preview) {
  Task& task = role.task;
  std::map<std::string, std::string> unready;
  for (const auto& host : task.option("collected").items()) {
    if (host.value().contains("error_kind")) {
      unready[host.key()] = text_at(host.value(), {"msg"});
    }
  }
  Strings lines;
  for (const Json& line : dig(preview, {"lines"})) {
    lines.push_back(text_at(line, {}));
  }
  std::ranges::move(topology::verdict_on(dig(preview, {"first"}) == true, unready), std::back_inserter(lines));
  task.result.set("lines", lines);
  task.result.set("would_stop", !unready.empty());
  if (const std::string file = role.inventory.value("migration_preview").text(); !file.empty()) {
    task.result.set("saved", {{"file", file}, {"text", join(lines, "\n") + "\n"}});
  }
}

void run_role_migration(Task& task) {
  RoleTask role(task);
  if (!task.option("preview").is_null()) {
    finish_preview(role, open_parcel(task.text("preview"), "preview"));
    return;
  }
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
  constexpr std::string_view planned = "from planning";
  returns.insert(returns.end(),
                 {{"problems", "list", "Why this run can't migrate.", planned},
                  {"steps", "list", "Each is a text for the option step.", planned},
                  {"check_first", "bool", "As from calico_migration_plan.", planned},
                  {"names", "list", "The names of the steps.", planned},
                  {"preview", "str", "For the option preview.", "from planning, in check mode"},
                  {"lines", "list", "The whole preview.", "with preview"},
                  {"would_stop", "bool", "Whether any host's sessions are not as expected.", "with preview"},
                  {"saved", "dict", "A file and its text.", "with preview and calico_migration_preview"},
                  {"writer", "str", "The host where the plan was made.", planned},
                  {"pause", "int", "Seconds between the two checks of each step. 0 for one check.", planned},
                  {"reminders", "list", "What in the inventory would undo the migration.", planned}});
  return for_roles({
      .name = "calico_role_migration",
      .summary = "Plan the migration that an inventory asks for, or take one of its steps",
      .description = {"The work of the role calico_migration. Planning needs whole_inventory and batch_settings."},
      .writes = true,
      .options = {{.name = "step", .description = "One of the plan's steps, to write."},
                  {.name = "preview", .description = "The plan's preview, to finish with the state of the sessions."},
                  {.name = "collect",
                   .description =
                       "With preview: the variable in which each host has its result of calico_role_bgp_info."},
                  {.name = "collected",
                   .type = Type::dict,
                   .description = "Those results, by host. The action plugin gathers them.",
                   .fallback = "{}"},
                  {.name = "passed_over",
                   .type = Type::dict,
                   .description = "The results of the control plane hosts that didn't answer.",
                   .fallback = "{}"}},
      .returns = returns,
      .run = run_role_migration,
  });
}

}  // namespace tortie
