#include "calico/resource.hpp"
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
    const auto stored = [&]() -> std::optional<Json> {
      // An invalid name is left to the validation of the write.
      const auto found = task.flag("new_cluster") || !is_valid_name(ref.name) ? std::nullopt : task.store().get(ref);
      return found ? std::make_optional(as_shown(*ref.kind, found->resource)) : std::nullopt;
    };
    if (ref.kind->name == "IPPool") {
      definitions.push_back(planned_pool(definition, stored(), pod_subnets, task.journal));
    } else if (ref.kind->name == "BGPConfiguration") {
      definitions.push_back(planned_bgp_configuration(definition, stored()));
    } else {
      definitions.push_back(definition);
    }
  }
  task.result.set("definitions", definitions);
}

}  // namespace

Module calico_config_plan_module() {
  return {
      .name = "calico_config_plan",
      .summary = "Fit an inventory's Calico settings to what a cluster has",
      .description = {"The planning step of the role calico_config. It only reads; give its result to calico_resource.",
                      "An existing IPPool keeps its block size, a new one must lie inside the pod subnet, and the "
                      "node-to-node mesh stays as it is stored unless a definition names it."},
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
