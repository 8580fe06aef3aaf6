#include "inventory/settings_plan.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

void run_config_plan(Task& task) {
  const auto pod_subnets = task.option("pod_subnets").get<Strings>();
  Json definitions = Json::array();
  for (const Json& definition : task.option("definitions")) {
    const Ref ref{&kind_named(text_at(definition, {"kind"})), text_at(definition, {"metadata", "name"})};
    const auto stored = stored_settings(task.flag("new_cluster") ? nullptr : &task.store(), ref);
    definitions.push_back(fit_settings(definition, stored, pod_subnets, task.journal));
  }
  task.result.set("definitions", definitions);
}

}  // namespace

Module calico_config_plan_module() {
  return {
      .name = "calico_config_plan",
      .summary = "Fit an inventory's Calico settings to what a cluster has",
      .description = {"It only reads; give its result to calico_resource.",
                      "An existing IPPool keeps its block size, a new one must lie inside the pod subnet, and the "
                      "node-to-node mesh stays as it is stored unless a definition names it."},
      .audience = Audience::roles,
      .options = {{.name = "definitions",
                   .type = Type::list,
                   .description = "The objects that the inventory asks for.",
                   .required = true,
                   .elements = Type::dict},
                  {.name = "pod_subnets",
                   .type = Type::list,
                   .description = "The cluster's pod subnets, at most one for each address family.",
                   .fallback = "[]"},
                  {.name = "new_cluster",
                   .type = Type::boolean,
                   .description = "Plan for an empty datastore, without connecting to one.",
                   .fallback = "false"}},
      .returns = {{"definitions", "list", "The objects to write."}},
      .run = run_config_plan,
  };
}

}  // namespace tortie
