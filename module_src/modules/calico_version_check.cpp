#include <fmt/format.h>

#include "calico/values/version.hpp"
#include "datastore/installation.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

std::optional<Version> version_option(const Task& task, std::string_view name) {
  const auto version = parse_version(trim(task.text(name)));
  if (!version && !task.option(name).is_null()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} must be a version such as 3.27.0, not {}.", name, quote(task.text(name))));
  }
  return version;
}

void run_version_check(Task& task) {
  const auto minimum = version_option(task, "minimum");
  const auto below = version_option(task, "below");
  if (minimum && below && *minimum >= *below) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("no version is at least {} and below {}. Check minimum and below.", task.text("minimum"),
                            task.text("below")));
  }
  const Installation calico = read_installation(task.store());
  task.result.set("installed", calico.is_running());
  task.result.set("version", calico.is_running() ? Json(calico.version) : Json());
  task.result.set("cluster_type", calico.cluster_type);
  task.result.set("datastore_ready", calico.datastore_ready);

  const std::string endpoint = task.journal.endpoint();
  if (!calico.is_running() && !task.flag("allow_absent")) {
    throw Error(
        ErrorKind::not_found,
        fmt::format("Calico is not installed in {}: {}. Install it, or check datastore_type.", endpoint,
                    calico.is_recorded ? "ClusterInformation default has no version, so no calico-node has started"
                                       : "there is no ClusterInformation default"));
  }
  if (const auto refusal = calico.outside(task.text("minimum"), task.text("below"), endpoint)) {
    throw Error(ErrorKind::version, *refusal);
  }
}

}  // namespace

Module calico_version_check_module() {
  return {
      .name = "calico_version_check",
      .summary = "Read and check the cluster's Calico version",
      .description =
          {"Reads the version that calico-node recorded in ClusterInformation. It is the cluster's, never a client's.",
           "Versions compare as in Calico: with or without v, and cut at the first dash."},
      .options =
          {
              {.name = "minimum", .description = "Fail when the version is older than this."},
              {.name = "below", .description = "Fail when the version is this or newer."},
              {.name = "allow_absent",
               .type = Type::boolean,
               .description = "Succeed when Calico is not installed.",
               .fallback = "true"},
          },
      .returns = {{"installed", "bool", "False when there are no CRDs, no ClusterInformation, or no version in it."},
                  {"version", "str", "The version as the cluster spells it, or null."},
                  {"cluster_type", "list", "The parts of the cluster type, such as k8s, bgp and kdd."},
                  {"datastore_ready", "bool",
                   "False while the datastore is locked for a migration, or Calico is not installed."}},
      .run = run_version_check,
  };
}

}  // namespace tortie
