#include <fmt/format.h>

#include "modules/role_checks.hpp"

namespace tortie {
namespace {

void run_wait_for_datastore(Task& task) {
  const Readiness readiness = probe_endpoints(task, task.text("require"));
  const auto kind = readiness.shortfall();
  if (!kind) {
    return;
  }
  Strings causes;
  for (const auto& [url, failure] : readiness.endpoints) {
    if (failure) {
      causes.emplace_back(failure->about(url).what());
    }
  }
  const size_t count = readiness.endpoints.size();
  throw Error(*kind, fmt::format("the datastore is not ready: {} of {} endpoints can be read, and {} must be.\n- {}",
                                 count - causes.size(), count, readiness.needed, join(causes, "\n- ")));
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
