#include <fmt/format.h>

#include "calico/values/version.hpp"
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

std::optional<Stored> read_cluster_information(Task& task) {
  const Ref ref{&kind_named("ClusterInformation"), "default"};
  Datastore& store = task.store();
  try {
    return store.get(ref);
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
}

void run_version_check(Task& task) {
  const auto minimum = version_option(task, "minimum");
  const auto below = version_option(task, "below");
  if (minimum && below && *minimum >= *below) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("no version is at least {} and below {}. Check minimum and below.", task.text("minimum"),
                            task.text("below")));
  }
  const auto stored = read_cluster_information(task);
  const Json spec = stored ? dig(stored->resource, {"spec"}) : Json();
  const std::string& text = text_at(spec, {"calicoVersion"});
  task.result.set("installed", !text.empty());
  task.result.set("version", text.empty() ? Json() : Json(text));
  task.result.set("cluster_type", split(text_at(spec, {"clusterType"}), ','));
  task.result.set("datastore_ready", dig(spec, {"datastoreReady"}) == true);

  const std::string endpoint = task.journal.endpoint();
  if (text.empty()) {
    if (!task.flag("allow_absent")) {
      throw Error(ErrorKind::not_found,
                  fmt::format("Calico is not installed in {}: {}. Install it, or check datastore_type.", endpoint,
                              stored ? "ClusterInformation default has no version, so no calico-node has started"
                                     : "there is no ClusterInformation default"));
    }
    return;
  }
  const auto version = parse_version(text);
  if (!version && (minimum || below)) {
    throw Error(ErrorKind::version, fmt::format("Calico in {} reports the version {}, which cannot be compared. Run a "
                                                "released calico-node, or omit minimum and below.",
                                                endpoint, quote(text)));
  }
  if (minimum && *version < *minimum) {
    throw Error(ErrorKind::version, fmt::format("Calico in {} is {}, older than the minimum {}. Upgrade Calico first.",
                                                endpoint, excerpt(text), task.text("minimum")));
  }
  if (below && *version >= *below) {
    throw Error(ErrorKind::version,
                fmt::format("Calico in {} is {}, but must be below {}. Use a playbook that supports this release.",
                            endpoint, excerpt(text), task.text("below")));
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
