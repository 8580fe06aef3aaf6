#include "modules/guarding.hpp"

#include <algorithm>

#include "modules/access.hpp"
#include "modules/reporting.hpp"
#include "write/rollback.hpp"

namespace tortie {
namespace {

void report_guard(Task& task, const Guarding& guarding, const guard::Verdict& verdict, Rollback rollback) {
  Strings unchecked;
  for (const auto& [subject, cause] : verdict.unchecked) {
    unchecked.emplace_back(subject);
  }
  task.result.set("findings", to_json(verdict.findings));
  task.result.set("unchecked", unchecked);
  if (guarding.returns_previous) {
    task.result.set("previous", std::move(rollback.previous));
  }
  if (guarding.returns_created) {
    task.result.set("created", std::move(rollback.created));
  }
}

}  // namespace

std::unique_ptr<Datastore> open_kubernetes_beside(Task& task, const std::string& kubeconfig) {
  constexpr double patience = 5;
  std::optional<Connection> connection = task.kubernetes_beside_etcd();
  if (!connection && !kubeconfig.empty()) {
    connection = task.resolve({{"datastore_type", name_of(DatastoreType::kubernetes)}, {"kubeconfig", kubeconfig}});
  }
  const Deadline deadline = task.deadline.within(std::min(patience, task.deadline.remaining() / 3));
  return connection ? open_datastore(*connection, deadline, task.journal) : nullptr;
}

Option on_harm_option() {
  return {.name = "on_harm",
          .description =
              "What to do when the change would bring a finding of severity error, in check mode too. auto "
              "and warn give a warning, but auto fails on a lockout by policy or host endpoints. fail stops with "
              "harmful before any write, as it does when it can't "
              "read what it needs. ignore doesn't look.",
          .fallback = R"("auto")",
          .choices = {on_harm_words.begin(), on_harm_words.end()},
          .version_added = "1.1.0"};
}

Guarding guarding_by_option(const Task& task) {
  return {
      .terms = {.on_harm = parse_on_harm(task.text("on_harm"))}, .access = access_of(task), .returns_previous = true};
}

std::vector<Returned> with_guard_returns(std::vector<Returned> returns) {
  constexpr std::string_view when = "once the objects are read";
  returns.push_back({"findings", "list", "The findings that the change brings, in the form of calico_topology_info's.",
                     when, "1.1.0"});
  returns.push_back({"unchecked", "list", "What the guard could not read, and so did not look at.", when, "1.1.0"});
  return returns;
}

void run_guarded(Task& task, Batch& batch, const Guarding& guarding, const Batch::Listener& listener) {
  std::optional<std::string> endpoint;
  guard::Sight sight(task.store(), [&] {
    endpoint = task.journal.endpoint();
    return open_kubernetes_beside(task, guarding.kubeconfig);
  });
  sight.expect_access(completed(guarding.access, task));
  if (guarding.brief) {
    guarding.brief(sight);
  }
  guard::Terms terms = guarding.terms;
  terms.store_deadline = task.store_deadline;
  guard::Guard guard(sight, std::move(terms), task.journal);
  const auto report = [&] {
    if (endpoint) {
      task.journal.answered(*endpoint);
    }
    report_guard(task, guarding, guard.verdict(), guarding.returns_previous ? rollback_of(batch) : Rollback());
  };
  work_and_report([&] { guard.run(batch, task.mode.check ? BatchMode::check : BatchMode::write, listener); }, report);
}

void report_unguarded(Task& task, const Guarding& guarding) { report_guard(task, guarding, {}, {}); }

guard::Verdict examine_cluster(Task& task, topology::Resources resources, std::vector<Change> assumed) {
  const std::string endpoint = task.journal.endpoint();
  guard::Sight sight(task.store(), [&] { return open_kubernetes_beside(task); });
  sight.know(std::move(resources));
  sight.assume(std::move(assumed));
  guard::Verdict verdict = guard::all_findings(sight);
  task.journal.answered(endpoint);
  return verdict;
}

}  // namespace tortie
