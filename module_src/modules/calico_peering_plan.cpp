#include <fmt/format.h>

#include <algorithm>

#include "inventory/peering_plan.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

std::map<std::string, Json> listed_by_name(Task& task, std::string_view kind, const ListFilter& keep) {
  std::map<std::string, Json> objects;
  for (Json& object : task.store().list(kind_named(kind), "", keep)) {
    std::string name = text_at(object, {"metadata", "name"});
    objects.emplace(std::move(name), std::move(object));
  }
  return objects;
}

PeeringState read_peering_state(Task& task) {
  PeeringState state;
  state.nodes = listed_by_name(task, "Node", [](Json& node) {
    node.erase("status");
    return true;
  });
  state.peers = listed_by_name(task, "BGPPeer", nullptr);
  if (const auto settings = task.store().get({&kind_named("BGPConfiguration"), "default"})) {
    state.assume(settings->resource);
    state.settings = settings->resource;
  }
  state.pools = task.store().list_all(kind_named("IPPool"));
  return state;
}

std::string unregistered_message(const std::vector<const InventoryHost*>& hosts, const PeeringState& state) {
  Strings registered;
  for (const auto& [name, node] : state.nodes) {
    registered.push_back(name);
  }
  Strings sentences;
  for (const InventoryHost* host : hosts) {
    sentences.push_back(fmt::format("Node {} of host {} does not exist.{}", quote(host->node), quote(host->name),
                                    sentences.size() < 10 ? did_you_mean(host->node, registered) : ""));
  }
  return first_few(sentences, " ") + " Check kube_override_hostname, and that calico-node has started there.";
}

/// The stored state, once it has every Node that the peerings name. Without `required`, a missing Node is no error.
/// `imagined` gets those that check mode takes as registered.
PeeringState state_with_nodes(Task& task, const PeeringGoal& goal, bool required, Strings& imagined) {
  constexpr double poll_seconds = 1;
  const bool offline = task.flag("new_cluster");
  const bool wait = task.flag("wait");
  PeeringState state = offline ? PeeringState() : read_peering_state(task);
  auto missing = goal.unregistered(state);
  if (offline || (task.mode.check && (wait || state.nodes.empty()))) {
    if (!offline && !missing.empty()) {
      task.journal.warn(unregistered_message(missing, state) + " Check mode goes on as if it had.");
    }
    for (const InventoryHost* host : missing) {
      state.nodes[host->node] = {{"kind", "Node"}, {"metadata", {{"name", host->node}}}};
      imagined.push_back(host->node);
    }
    return state;
  }
  while (required && !missing.empty()) {
    if (!wait || task.deadline.remaining() < 3 * poll_seconds || !task.deadline.sleep(poll_seconds)) {
      throw Error(ErrorKind::not_found, unregistered_message(missing, state));
    }
    state = read_peering_state(task);
    missing = goal.unregistered(state);
  }
  return state;
}

void run_peering_plan(Task& task) {
  const auto asked = [&](std::string_view step) {
    return std::ranges::count(task.option("steps").get<Strings>(), step) > 0;
  };
  const PeeringSteps steps = {.peerings = asked("peerings"), .mesh = asked("mesh"), .prune = asked("prune")};
  const Json& catch_all = task.option("catch_all");
  const PeeringSettings settings = {
      .reflectors = task.flag("reflectors"),
      .catch_all = catch_all.is_null() ? std::nullopt : std::make_optional(catch_all == true),
      .write_routers = task.flag("write_routers"),
      .mesh = task.flag("mesh"),
      .prune = task.flag("prune"),
  };
  const PeeringGoal goal(task.option("hosts"), settings, task.journal);

  // Only the peerings name Nodes; for the other steps, a missing reflector is a reason to wait.
  Strings imagined;
  PeeringState state = state_with_nodes(task, goal, steps.peerings, imagined);
  for (const Json& definition : task.option("assume")) {
    state.assume(definition);
  }
  task.result.set("mesh", {{"stored", state.mesh}, {"wanted", settings.mesh}});

  const PeeringPlan plan = goal.plan(state, steps, task.journal);
  Json definitions = Json::array();
  Json postponed = Json::array();
  for (const Json& definition : plan.definitions) {
    const bool lacks_node =
        definition.at("kind") == "Node" && std::ranges::count(imagined, text_at(definition, {"metadata", "name"})) > 0;
    (lacks_node ? postponed : definitions).push_back(definition);
  }
  task.result.set("definitions", definitions);
  task.result.set("postponed", postponed);
  task.result.set("removals", plan.removals);
  task.result.set("reflectors", goal.reflector_definitions());
  task.result.set("pending", plan.pending);
  task.result.set("obsolete", plan.obsolete);
}

Option peering_switch(std::string_view name, std::string_view description, std::string_view fallback) {
  return {.name = name, .type = Type::boolean, .description = description, .fallback = fallback};
}

}  // namespace

Module calico_peering_plan_module() {
  return {
      .name = "calico_peering_plan",
      .summary = "Work out the BGP peerings that an inventory asks for",
      .description =
          {"The planning step of the role calico_peering. It only reads; give its result to calico_resource.",
           "It checks the whole inventory and finds every Node before it plans anything. It plans to turn "
           "the mesh off, or to remove a peer, only when what takes its place is stored."},
      .options = {{.name = "hosts",
                   .type = Type::list,
                   .description =
                       "Every host of the cluster, as a dict: name; node (its Node, if named otherwise); Kubespray's "
                       "cluster_id, calico_rr_id, calico_group_id, peer_with_router, local_as and peers; and the "
                       "switches reflector, first_control_plane, selected (write its own objects) and uncertain "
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
                  {"obsolete", "list", "The names of the role's BGPPeers that the inventory no longer asks for."}},
      .run = run_peering_plan,
  };
}

}  // namespace tortie
