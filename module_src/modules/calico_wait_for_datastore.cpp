#include <fmt/format.h>

#include "datastore/readiness.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

void run_wait_for_datastore(Task& task) {
  const std::string& word = task.text("require");
  const Quorum quorum = word == "all" ? Quorum::all : (word == "majority" ? Quorum::majority : Quorum::any);
  const Readiness readiness = wait_for_endpoints(task.connection(), quorum, task.deadline, task.journal);

  Strings causes;
  std::optional<ErrorKind> kind;
  for (const auto& [url, failure] : readiness.endpoints) {
    task.result.append("endpoints", {{"url", url},
                                     {"ready", !failure},
                                     {"error_kind", failure ? Json(name_of(failure->kind())) : Json()},
                                     {"msg", failure ? failure->what() : "ready"}});
    if (failure) {
      causes.emplace_back(failure->about(url).what());
      // A cause that waiting can't cure is the one to act on.
      if (!kind || (is_transient(*kind) && !is_transient(failure->kind()))) {
        kind = failure->kind();
      }
    }
  }
  task.result.set("certificates", readiness.certificates);
  const size_t ready = readiness.endpoints.size() - causes.size();
  if (ready < readiness.needed) {
    throw Error(*kind, fmt::format("the datastore is not ready: {} of {} endpoints can be read, and {} must be.\n- {}",
                                   ready, readiness.endpoints.size(), readiness.needed, join(causes, "\n- ")));
  }
}

}  // namespace

Module calico_wait_for_datastore_module() {
  return {
      .name = "calico_wait_for_datastore",
      .summary = "Wait until Calico's datastore can be read",
      .description = {"Probes every endpoint at once with a real read, over verified TLS. etcd's /health is not "
                      "enough: it is true even when the JSON gateway is off.",
                      "It fails at once when waiting can't help, as with a wrong CA. Calico need not be installed."},
      .options = {{.name = "require",
                   .description = "How many endpoints must be readable.",
                   .fallback = R"("any")",
                   .choices = {"any", "majority", "all"}}},
      .returns = {{"endpoints", "list", "The url, ready, error_kind and msg of each endpoint.", "success and failure"},
                  {"certificates", "list",
                   "The role (client, ca or server), source, subject, not_before, not_after and days_left of each "
                   "certificate in use.",
                   "success and failure"}},
      .run = run_wait_for_datastore,
  };
}

}  // namespace tortie
