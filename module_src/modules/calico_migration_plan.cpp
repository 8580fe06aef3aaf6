#include <fmt/format.h>

#include "bgp/topology/migration.hpp"
#include "modules/bgp_resources.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

void run_migration_plan(Task& task) {
  const bool to_mesh = task.text("to") == "mesh";
  for (const std::string_view option : {"peerings", "reflectors", "remove_labels"}) {
    if (!task.option(option).empty() && to_mesh != (option == "remove_labels")) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} has no meaning with to: {}. Remove it.", option, task.text("to")));
    }
  }
  const topology::Resources stored = read_bgp_resources(task, task.store(), task.deadline);
  task.journal.doing("checking the topology after each step");
  const topology::Migration migration =
      to_mesh ? topology::plan_mesh(stored, task.option("remove_labels").get<Strings>())
              : topology::plan_route_reflectors(stored, task.option("peerings").get<std::vector<Json>>(),
                                                task.option("reflectors").get<std::vector<Json>>());
  Json steps = Json::array();
  for (const topology::MigrationStep& step : migration.steps) {
    steps.push_back({{"name", step.name},
                     {"definitions", step.definitions},
                     {"state", step.state == State::absent ? "absent" : "present"}});
  }
  task.result.set("steps", steps);
  task.result.set("check_first", migration.check_first);
  task.result.set("findings", topology::to_json(migration.findings));
  for (const topology::Finding& finding : migration.findings) {
    task.journal.warn(fmt::format("After the migration: {}", finding.msg));
  }
}

}  // namespace

Module calico_migration_plan_module() {
  return {
      .name = "calico_migration_plan",
      .summary = "Work out safe steps between the mesh and route reflectors",
      .description = {"The planning step of the migration playbooks. It only reads; give each step to calico_resource.",
                      "It computes the topology after every step, and fails if one would isolate a node, partition "
                      "the cluster or bring any other error. Steps that are already stored are left out."},
      .options =
          {{.name = "to", .description = "Where to go.", .required = true, .choices = {"route_reflectors", "mesh"}},
           {.name = "peerings",
            .type = Type::list,
            .description = "Towards reflectors: the BGPPeers and Node labels to write first.",
            .fallback = "[]",
            .elements = Type::dict},
           {.name = "reflectors",
            .type = Type::list,
            .description = "Towards reflectors: a Node definition for each, with its cluster ID and labels.",
            .fallback = "[]",
            .elements = Type::dict},
           {.name = "remove_labels",
            .type = Type::list,
            .description = "Towards the mesh: labels to remove from each reflector, beside "
                           "i-am-a-route-reflector and calico-rr-id.",
            .fallback = "[]"}},
      .returns =
          {{"steps", "list", "In order. Each has a name, and definitions and a state for calico_resource."},
           {"check_first", "bool",
            "Whether the present sessions should be up before the first step. False when that turns the mesh on."},
           {"findings", "list", "Those of calico_topology_info, for the topology after the last step."}},
      .run = run_migration_plan,
  };
}

}  // namespace tortie
