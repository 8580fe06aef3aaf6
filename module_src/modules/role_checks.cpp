#include "modules/role_checks.hpp"

#include <fmt/format.h>

namespace tortie {

ClusterFacts read_cluster_facts(RoleTask& role, double seconds) {
  Task& task = role.task;
  std::optional<DatastoreType> type;
  const auto with_store = [&](const std::function<void(Datastore&)>& read) {
    type = task.connection().type;
    read(*open_datastore(task.connection(), task.deadline.within(seconds), task.journal));
  };
  ClusterFacts cluster = read_cluster_facts(role.inventory, with_store, task.journal);
  cluster.type = type;
  return cluster;
}

void report_problems(Task& task, const Strings& problems, ErrorKind kind) {
  task.result.set("problems", problems);
  if (problems.empty()) {
    return;
  }
  std::string message = problems.size() == 1 ? problems.front() : fmt::format("{} problems:", problems.size());
  for (size_t i = 0; problems.size() > 1 && i < problems.size(); ++i) {
    message += fmt::format(" ({}) {}", i + 1, problems[i]);
  }
  throw Error(kind, message);
}

Readiness probe_endpoints(Task& task, std::string_view require) {
  const Quorum quorum = require == "all" ? Quorum::all : (require == "majority" ? Quorum::majority : Quorum::any);
  Readiness readiness = wait_for_endpoints(task.connection(), quorum, task.deadline, task.journal);
  for (const auto& [url, failure] : readiness.endpoints) {
    task.result.append("endpoints", {{"url", url},
                                     {"ready", !failure},
                                     {"error_kind", failure ? Json(name_of(failure->kind())) : Json()},
                                     {"msg", failure ? failure->what() : "ready"}});
  }
  task.result.set("certificates", readiness.certificates);
  return readiness;
}

}  // namespace tortie
