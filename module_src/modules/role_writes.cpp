#include "modules/role_writes.hpp"

#include <algorithm>

#include "modules/resource_tasks.hpp"
#include "write/summary.hpp"

namespace tortie {
namespace {

/// Reports a change as if nothing were stored under its name.
Outcome postpone(Task& task, const Change& change) {
  // Only calico-node creates a Node.
  const Action action = change.ref.kind == &kinds::node ? Action::updated : Action::created;
  Outcome outcome{change.ref, {action, std::nullopt, apply_change(change, std::nullopt)}};
  task.result.set("changed", true);
  task.result.append("postponed", {{"kind", change.ref.kind->name}, {"name", change.ref.name}});
  if (task.mode.diff) {
    task.result.append("diff", diff_of(change.ref, outcome.step));
  }
  return outcome;
}

}  // namespace

void write_for_role(RoleTask& role, std::vector<std::vector<Change>> stages, const Json& postponed) {
  constexpr double base_seconds = 60;
  constexpr double seconds_each = 0.25;
  Task& task = role.task;
  std::vector<Change> later = read_changes({postponed}, State::present, UnknownFields::refuse);
  std::vector<Outcome> outcomes;
  task.result.set("outcomes", Json::array());
  if (role.is_new_cluster()) {
    for (std::vector<Change>& stage : stages) {
      std::ranges::move(stage, std::back_inserter(later));
    }
  } else if (!stages.empty()) {
    Batch batch = new_batch(task);
    size_t count = 0;
    for (std::vector<Change>& stage : stages) {
      count += stage.size();
      batch.add_stage(std::move(stage));
    }
    task.allow(task.deadline.elapsed() + base_seconds + seconds_each * static_cast<double>(count));
    run_batch(task, batch);
    outcomes = batch.outcomes();
  }
  for (const Change& change : later) {
    outcomes.push_back(postpone(task, change));
  }
  task.result.set("summary", summarise(outcomes, batch_mode(task)) +
                                 (role.is_new_cluster() ? " The cluster is not installed yet." : ""));
}

std::vector<Returned> role_write_returns() {
  return {
      {"summary", "str", "One line of what changed."},
      {"outcomes", "list", "The kind, name, action and attempts of each object.", "success and failure"},
      {"postponed", "list",
       "The kind and name of each object that would be written once the cluster or its Node exists.", "in check mode"}};
}

}  // namespace tortie
