#include <fmt/format.h>

#include "bgp/topology/preview.hpp"
#include "modules/bgp_resources.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

Json changes_in(const topology::MigrationStep& step) {
  Json changes = Json::array();
  for (const topology::ObjectChange& change : step.changes) {
    Json fields = Json::array();
    for (const ChangedField& field : change.fields) {
      fields.push_back({{"field", field.path}, {"before", field.before}, {"after", field.after}});
    }
    changes.push_back(
        {{"kind", change.ref.kind->name}, {"name", change.ref.name}, {"action", change.action}, {"fields", fields}});
  }
  return changes;
}

void run_migration_plan(Task& task) {
  const bool to_mesh = task.text("to") == "mesh";
  for (const std::string_view option : {"peerings", "reflectors", "remove_labels"}) {
    if (!task.option(option).empty() && to_mesh != (option == "remove_labels")) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} has no meaning with to: {}. Remove it.", option, task.text("to")));
    }
  }
  topology::Resources stored = read_bgp_resources(task, task.store(), task.deadline);
  read_filters(task.store(), task.journal, stored);
  task.journal.doing("checking the topology after each step");
  const topology::Migration migration =
      to_mesh ? topology::plan_mesh(stored, task.option("remove_labels").get<Strings>())
              : topology::plan_route_reflectors(stored, task.option("peerings").get<std::vector<Json>>(),
                                                task.option("reflectors").get<std::vector<Json>>());
  Json steps = Json::array();
  for (const topology::MigrationStep& step : migration.steps) {
    steps.push_back({{"name", step.name},
                     {"definitions", step.definitions},
                     {"state", step.state == State::absent ? "absent" : "present"},
                     {"changes", changes_in(step)},
                     {"sessions_before", step.sessions_before},
                     {"sessions_after", step.sessions_after},
                     {"interrupted", step.interrupted},
                     {"stagger", step.stagger},
                     {"stagger_seconds", step.stagger_seconds}});
  }
  const auto pods = read_interrupted_pods(task.store(), task.journal, stored, migration);
  task.result.set("pods", pods ? Json(*pods) : Json::object());
  task.result.set("preview", preview_of(migration, pods));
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
          {{"steps", "list",
            "In order. Each has a name, and definitions and a state for calico_resource. It also has changes (kind, "
            "name, action, and the fields with their values before and after), sessions_before, sessions_after, and "
            "interrupted (the Nodes whose sessions restart), and stagger: BGPPeers that shorten the restart if they "
            "are written straight after the step and deleted stagger_seconds later."},
           {"pods", "dict",
            "For each interrupted Node, its pods that depend on BGP, as namespace/name. Empty, with a warning, if IPAM "
            "can't be read.",
            "success", "1.1.0"},
           {"preview", "list", "The steps and the pods as lines of text.", "success", "1.1.0"},
           {"check_first", "bool",
            "Whether the present sessions should be up before the first step. False when that turns the mesh on."},
           {"findings", "list", "Those of calico_topology_info, for the topology after the last step."}},
      .run = run_migration_plan,
  };
}

}  // namespace tortie
