#include "inventory/preflight.hpp"
#include "modules/role_checks.hpp"

namespace tortie {
namespace {

void run_role_preflight(Task& task) {
  RoleTask role(task);
  task.result.set("problems", Json::array());
  if (role.inventory.value("preflight_skip").is_true()) {
    task.result.set("skipped", true);
    return;
  }
  const bool named = named_datastore(role.inventory).has_value();
  if (named && !role.use_cluster_credentials()) {
    return;
  }
  const ClusterFacts cluster = role.located.found
                                   ? read_cluster_facts(role, role.inventory.value("preflight_timeout").seconds())
                                   : ClusterFacts();
  task.result.set("version", cluster.calico && cluster.calico->is_running() ? Json(cluster.calico->version) : Json());

  Strings problems;
  std::optional<ErrorKind> kind;
  for (BrokenRule& rule : broken_rules(role.inventory, role.located, cluster)) {
    if (is_fatal(role.inventory, rule.check)) {
      kind = kind.value_or(rule.error_kind);
      problems.push_back(std::move(rule.msg));
    } else {
      task.journal.warn(std::move(rule.msg));
    }
  }
  report_problems(task, problems, kind.value_or(ErrorKind::invalid_argument));
}

}  // namespace

Module calico_role_preflight_module() {
  return for_roles({
      .name = "calico_role_preflight",
      .summary = "Check an inventory against itself and against the cluster",
      .description = {"The work of the role calico_preflight. It only reads."},
      .returns = {{"problems", "list", "What fails the run, each with the variable to set.", "always"},
                  {"version", "str", "The cluster's Calico version, or null.", "once the cluster was looked at"}},
      // Three reads, each with that timeout, and time to report.
      .prepare = [](Json& arguments) { take_timeout(arguments, "preflight_timeout", 4); },
      .run = run_role_preflight,
  });
}

}  // namespace tortie
