#include "modules/role_writes.hpp"

#include <algorithm>

#include "modules/resource_tasks.hpp"
#include "modules/role_guarding.hpp"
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

/// What an earlier task of this check only predicted is not stored, and yet a real run would have it to delete.
void delete_predicted(RoleTask& role, const std::vector<Change>& tried, std::vector<Outcome>& outcomes) {
  const std::vector<const Json*> predicted = role.inventory.notes("predicted");
  Json entries = Json::array();
  for (size_t index = 0; index < tried.size(); ++index) {
    Outcome& outcome = outcomes[index];
    const auto is_it = [&](const Json* definition) {
      return text_at(*definition, {"kind"}) == outcome.ref.kind->name &&
             text_at(*definition, {"metadata", "name"}) == outcome.ref.name;
    };
    const bool missed = tried[index].state == State::absent && outcome.step.action == Action::unchanged;
    if (const auto found = missed ? std::ranges::find_if(predicted, is_it) : predicted.end();
        found != predicted.end()) {
      outcome.step = {Action::deleted, std::make_optional(**found), std::nullopt};
      role.task.result.set("changed", true);
      if (role.task.mode.diff) {
        role.task.result.append("diff", diff_of(outcome.ref, outcome.step));
      }
    }
    entries.push_back(outcome_entry(outcome));
  }
  role.task.result.set("outcomes", std::move(entries));
}

}  // namespace

std::string write_for_role(RoleTask& role, std::vector<std::vector<Change>> stages, const Json& postponed,
                           std::optional<topology::Resources> known, Findings told) {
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
    std::vector<Change> tried;
    for (std::vector<Change>& stage : stages) {
      count += stage.size();
      if (task.mode.check) {
        tried.insert(tried.end(), stage.begin(), stage.end());
      }
      batch.add_stage(std::move(stage));
    }
    task.allow(task.deadline.elapsed() + base_seconds + seconds_each * static_cast<double>(count));
    const Passage passage = later.empty() ? Passage::none : Passage::nodes_to_come;
    run_batch(task, batch, guarding_for(role, passage, &known, std::move(told)));
    outcomes = batch.outcomes();
    if (task.mode.check) {
      delete_predicted(role, tried, outcomes);
    }
    for (size_t index = 0; index < tried.size(); ++index) {
      if (is_write(outcomes[index].step.action)) {
        note_unwritten(role, tried[index]);
      }
    }
  }
  for (const Change& change : later) {
    outcomes.push_back(postpone(task, change));
  }
  std::string summary =
      summarise(outcomes, batch_mode(task)) + (role.is_new_cluster() ? " The cluster is not installed yet." : "");
  task.result.set("summary", summary);
  return summary;
}

void write_node_for_role(RoleTask& role, const Change& change, MissingNode missing) {
  write_node(role.task, change, missing, guarding_for(role, Passage::none));
  if (role.task.mode.check) {
    note_unwritten(role, change);
  }
}

std::vector<Returned> role_write_returns() {
  return with_guard_returns(
      {{"summary", "str", "One line of what changed."},
       {"outcomes", "list", "The kind, name, action and attempts of each object.", "success and failure"},
       {"postponed", "list",
        "The kind and name of each object that would be written once the cluster or its Node exists.",
        "in check mode"}});
}

std::vector<Returned> printed_write_returns() {
  std::vector<Returned> returns = role_write_returns();
  returns.push_back({"display", "str", "The summary, which the action plugin prints."});
  return returns;
}

}  // namespace tortie
