#include "inventory/peering_run.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

void run_peering_plan(Task& task) {
  const Json& catch_all = task.option("catch_all");
  const PeeringSettings settings = {
      .reflectors = task.flag("reflectors"),
      .catch_all = catch_all.is_null() ? std::nullopt : std::make_optional(catch_all == true),
      .write_routers = task.flag("write_routers"),
      .mesh = task.flag("mesh"),
      .prune = task.flag("prune"),
      .hold_back = task.flag("hold_back"),
  };
  const PeeringGoal goal(read_inventory_hosts(task.option("hosts")), settings, task.journal);
  const PeeringRun run{.steps = peering_steps(task.option("steps").get<Strings>(), nullptr, task.journal),
                       .store = task.flag("new_cluster") ? nullptr : &task.store(),
                       .wait = task.flag("wait") ? std::make_optional(task.deadline) : std::nullopt,
                       .check_mode = task.mode.check,
                       .assumed = task.option("assume")};
  const PlannedPeerings planned = plan_peerings(goal, run, task.journal);
  const Json published = published_plan(goal, planned);
  for (const auto& part : published.items()) {
    task.result.set(part.key(), part.value());
  }
  task.result.set("postponed", planned.postponed);
  task.result.set("removals", planned.removals);
}

Option peering_switch(std::string_view name, std::string_view description, std::string_view fallback) {
  return {.name = name, .type = Type::boolean, .description = description, .fallback = fallback};
}

}  // namespace

Module calico_peering_plan_module() {
  return {
      .name = "calico_peering_plan",
      .summary = "Work out the BGP peerings that an inventory asks for",
      .description = {"It only reads; give its result to calico_resource.",
                      "It checks the whole inventory and finds every Node before it plans anything. It plans to turn "
                      "the mesh off, or to remove a peer, only when what takes its place is stored."},
      .audience = Audience::roles,
      .options = {{.name = "hosts",
                   .type = Type::list,
                   .description =
                       "Every host of the cluster, as a dict: name; node (its Node, if named otherwise); Kubespray's "
                       "cluster_id, calico_rr_id, calico_group_id, peer_with_router, local_as and peers; and the "
                       "switches reflector, first_control_plane, selected (write its own objects), as_with_reflectors "
                       "(local_as counts beside reflectors) and uncertain "
                       "(never prune its peers).",
                   .required = true,
                   .elements = Type::dict},
                  {.name = "steps",
                   .type = Type::list,
                   .description = "What to plan.",
                   .fallback = R"(["peerings", "mesh", "prune"])",
                   .choices = {"peerings", "mesh", "prune"}},
                  peering_switch("reflectors", "Whether nodes peer with the route reflectors.", "false"),
                  peering_switch("catch_all",
                                 "Whether to peer every node with every reflector. Unset, the hosts' IDs decide.", ""),
                  peering_switch("write_routers", "False when something else writes router peerings and AS numbers.",
                                 "true"),
                  peering_switch("mesh", "Whether the node-to-node mesh should be on.", "true"),
                  peering_switch("prune", "Adopt the peers that the inventory asks for, and remove those it dropped.",
                                 "false"),
                  {.name = "hold_back",
                   .type = Type::boolean,
                   .description = "Prune nothing without which a node would lose routes.",
                   .fallback = "false",
                   .version_added = "1.1.0"},
                  peering_switch("wait", "Wait until the timeout for Nodes to register.", "false"),
                  peering_switch("new_cluster", "Plan for an empty datastore, without connecting to one.", "false"),
                  {.name = "assume",
                   .type = Type::list,
                   .description = "Definitions to take as written, such as those of earlier tasks in check mode.",
                   .fallback = "[]",
                   .elements = Type::dict}},
      .returns = {{"definitions", "list", "The objects to write, in order. Those already right are left out."},
                  {"postponed", "list", "In check mode, the definitions of Nodes that have not registered yet."},
                  {"removals", "list", "The BGPPeers to remove afterwards."},
                  {"reflectors", "list", "A Node definition for each reflector, with its cluster ID and labels."},
                  {"mesh", "dict", "Whether the mesh is on: stored and wanted."},
                  {"pending", "list", "What the cluster would still lack to do without the mesh."},
                  {"obsolete", "list", "The names of the role's BGPPeers that the inventory no longer asks for."},
                  {.name = "obsolete_as",
                   .type = "list",
                   .description = "The Nodes with an AS number of the role's that the inventory no longer has.",
                   .version_added = "1.1.0"}},
      .run = run_peering_plan,
  };
}

}  // namespace tortie
