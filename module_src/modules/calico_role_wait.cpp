#include "modules/role_checks.hpp"

namespace tortie {
namespace {

void run_role_wait(Task& task) {
  RoleTask role(task);
  const std::string require = role.inventory.value("wait_require").one_of({"any", "majority", "all"});
  if (!role.use_cluster_credentials()) {
    return;
  }
  if (role.is_new_cluster()) {
    task.result.set("skipped", true);
    return;
  }
  const Readiness readiness = probe_endpoints(task, require);
  Strings explanations = explain_endpoints(role.inventory, task.connection().type, readiness);
  if (const auto kind = readiness.shortfall()) {
    report_problems(task, explanations, *kind);
  }
  for (std::string& explanation : explanations) {
    task.journal.warn(std::move(explanation));
  }
}

}  // namespace

Module calico_role_wait_module() {
  return for_roles({
      .name = "calico_role_wait",
      .summary = "Wait for Calico's datastore, and explain the endpoints that are not ready",
      .description = {"The work of the role calico_datastore_wait. It only reads."},
      .returns = {{"endpoints", "list", "As from calico_wait_for_datastore.", "success and failure"},
                  {"certificates", "list", "As from calico_wait_for_datastore.", "success and failure"},
                  {"problems", "list", "Why each endpoint is not ready.", "failure"}},
      .prepare = [](Json& arguments) { take_timeout(arguments, "wait_timeout"); },
      .run = run_role_wait,
  });
}

}  // namespace tortie
