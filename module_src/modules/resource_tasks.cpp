#include "modules/resource_tasks.hpp"

#include <fmt/format.h>

#include "calico/resource.hpp"
#include "calico/schema/text_rules.hpp"
#include "ipam/pool_removal.hpp"
#include "modules/ipam_tasks.hpp"
#include "modules/reporting.hpp"

namespace tortie {
namespace {

void report_outcomes(Task& task, const std::vector<Outcome>& outcomes, const BatchReturns& returns) {
  Json entries = Json::array();
  for (const Outcome& outcome : outcomes) {
    const Step& step = outcome.step;
    if (outcome.is_done() || step.action == Action::unknown || returns.unfinished) {
      entries.push_back(outcome_entry(outcome));
    }
    if (outcome.error && returns.unfinished) {
      entries.back().update({{"error_kind", name_of(outcome.error->kind())}, {"msg", outcome.error->what()}});
    }
    if (step.action == Action::unknown) {
      task.result.set("changed", true);
      task.result.suppose(Json::object(), outcome.ref.label());
    }
    if (task.mode.diff && is_write(step.action)) {
      task.result.append("diff", diff_of(outcome.ref, step));
    }
    if (returns.resources && step.after) {
      task.result.append("resources", as_shown(*outcome.ref.kind, *step.after));
    }
  }
  task.result.set("outcomes", std::move(entries));
}

}  // namespace

Batch new_batch(Task& task) {
  const ipam::Cluster cluster{task.store(), task.connection().type, task.deadline};
  return {cluster.store, cluster.type, task.deadline, task.journal,
          ipam::pool_clearance(cluster, witness_for(task), task.flag("force") && !task.flag("prune"))};
}

Json outcome_entry(const Outcome& outcome) {
  Json entry = Json::object();
  entry["kind"] = outcome.ref.kind->name;
  entry["name"] = outcome.ref.name;
  if (outcome.ref.kind->namespaced) {
    entry["namespace"] = outcome.ref.in_namespace;
  }
  entry["action"] = name_of(outcome.step.action);
  entry["attempts"] = outcome.step.action == Action::untried ? 0 : outcome.step.attempts;
  return entry;
}

Json diff_of(const Ref& ref, const Step& step) {
  const auto shown = [&](const std::optional<Json>& resource) {
    return resource ? comparable(*ref.kind, *resource) : Json::object();
  };
  return {{"before_header", ref.label()},
          {"after_header", ref.label()},
          {"before", shown(step.before)},
          {"after", shown(step.after)}};
}

void run_batch(Task& task, Batch& batch, const Guarding& guarding, const BatchReturns& returns) {
  task.result.set("outcomes", Json::array());
  // The watchdog may print the result at any moment, so it hears of each outcome at once, in whatever order.
  const auto listener = [&](const Outcome& outcome) {
    if (is_write(outcome.step.action)) {
      task.result.set("changed", true);
    }
    task.result.suppose(outcome.step.action == Action::unknown
                            ? Json{{"changed", true}, {"outcomes", Json::array({outcome_entry(outcome)})}}
                            : Json::object(),
                        outcome.ref.label());
    if (outcome.is_done()) {
      task.result.append("outcomes", outcome_entry(outcome));
    }
  };
  work_and_report([&] { run_guarded(task, batch, guarding, listener); },
                  [&] { report_outcomes(task, batch.outcomes(), returns); });
}

const std::string& name_option(const Task& task, std::string_view option) {
  const std::string& name = task.text(option);
  if (const std::string rule = text_rule::object_name(name); !rule.empty()) {
    const std::string hint = is_valid_name(lower(name)) ? fmt::format(" Did you mean {}?", quote(lower(name))) : "";
    throw Error(ErrorKind::invalid_argument, fmt::format("{} {} {}.{}", option, quote(name), rule, hint));
  }
  return name;
}

}  // namespace tortie
