#include "inventory/peering_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "inventory/free_settings.hpp"

namespace tortie {
namespace {

std::string unregistered_message(const std::vector<const InventoryHost*>& hosts, const PeeringState& state) {
  constexpr size_t with_suggestions = 10;
  Strings registered;
  for (const auto& [name, node] : state.nodes) {
    registered.push_back(name);
  }
  Strings sentences;
  for (const InventoryHost* host : hosts) {
    sentences.push_back(fmt::format("Node {} of host {} does not exist.{}", quote(host->node), quote(host->name),
                                    sentences.size() < with_suggestions ? did_you_mean(host->node, registered) : ""));
  }
  return first_few(sentences, " ") + " Check kube_override_hostname, and that calico-node has started there.";
}

/// The stored state, once it has every Node that the peerings name. `imagined` gets those that check mode takes as
/// registered.
PeeringState state_with_nodes(const PeeringGoal& goal, const PeeringRun& run, std::set<std::string>& imagined,
                              Journal& journal) {
  constexpr double poll_seconds = 1;
  const bool offline = run.store == nullptr && run.known == nullptr;
  PeeringState state;
  if (!offline) {
    state = run.known != nullptr ? peering_state_of(*run.known) : read_peering_state(*run.store, journal);
  }
  goal.require_valid(state);
  auto missing = goal.unregistered(state);
  if (offline || (run.check_mode && (run.wait || state.nodes.empty()))) {
    if (!offline && !missing.empty()) {
      journal.warn(unregistered_message(missing, state) + " Check mode goes on as if it had.");
    }
    for (const InventoryHost* host : missing) {
      state.nodes[host->node] = {{"kind", kinds::node.name}, {"metadata", {{"name", host->node}}}};
      imagined.insert(host->node);
    }
    return state;
  }
  // Only the peerings name Nodes. For the other steps, a missing reflector is a reason to leave the mesh on.
  while (run.steps.peerings && !missing.empty()) {
    if (run.store == nullptr || !run.wait || run.wait->remaining() < 3 * poll_seconds ||
        !run.wait->sleep(poll_seconds)) {
      throw Error(ErrorKind::not_found, unregistered_message(missing, state));
    }
    state = read_peering_state(*run.store, journal);
    missing = goal.unregistered(state);
  }
  return state;
}

bool is_node(const Json& definition) { return &kind_named(text_at(definition, {"kind"})) == &kinds::node; }

}  // namespace

PeeringSettings peering_settings(const Inventory& inventory) {
  const Value with_reflectors = inventory.value("with_reflectors");
  const bool reflectors =
      with_reflectors.is_set ? with_reflectors.flag() : wants_reflectors(inventory, with_reflectors);
  const bool peering = reflectors || inventory.value("with_routers", inventory.first).flag();
  const auto mesh = chosen_mesh(inventory);
  return {.reflectors = reflectors,
          .catch_all = inventory.value("catch_all").choice(),
          .mesh = mesh ? *mesh : !peering && inventory.value("plain_mesh").flag(),
          .prune = inventory.value("prune").flag(),
          .hold_back = holds_back(inventory.on_harm())};
}

PeeringSteps peering_steps(const Strings& words, const Inventory* inventory, Journal& journal) {
  const auto asked = [&](std::string_view step) { return std::ranges::count(words, step) > 0; };
  PeeringSteps steps = {.peerings = asked("peerings"), .mesh = asked("mesh"), .prune = asked("prune")};
  const auto in_doubt = [&](const char* key) { return inventory->value(key).in_doubt; };
  const auto rests_on_routers = [&] {
    return inventory->value("with_routers", inventory->first).in_doubt && !chosen_mesh(*inventory) &&
           !peering_settings(*inventory).reflectors;
  };
  if (inventory != nullptr && (steps.mesh || steps.prune) &&
      (std::ranges::any_of(std::array{"with_reflectors", "catch_all", "mesh", "plain_mesh", "bgp_fields"}, in_doubt) ||
       rests_on_routers())) {
    journal.warn("The mesh stays as it is and nothing is pruned, since a variable for them can't be evaluated.");
    steps.mesh = steps.prune = false;
  }
  return steps;
}

PlannedPeerings plan_peerings(const PeeringGoal& goal, const PeeringRun& run, Journal& journal) {
  std::set<std::string> imagined;
  PeeringState state = state_with_nodes(goal, run, imagined, journal);
  for (const Json& definition : run.assumed) {
    state.assume(definition);
  }
  const bool stored_mesh = state.mesh;
  PlannedPeerings planned{goal.plan(std::move(state), run.steps, journal)};
  planned.stored_mesh = stored_mesh;
  for (Json& definition : std::exchange(planned.definitions, Json::array())) {
    const bool lacks_node = is_node(definition) && imagined.contains(text_at(definition, {"metadata", "name"}));
    (lacks_node ? planned.postponed : planned.definitions).push_back(std::move(definition));
  }
  return planned;
}

Json published_plan(const PeeringGoal& goal, const PlannedPeerings& planned) {
  return {{"definitions", planned.definitions},
          {"reflectors", goal.reflector_definitions()},
          {"mesh", {{"stored", planned.stored_mesh}, {"wanted", goal.settings().mesh}}},
          {"pending", planned.pending},
          {"obsolete", planned.obsolete},
          {"obsolete_as", planned.obsolete_as}};
}

std::vector<std::vector<Change>> stages_by_kind(std::vector<Change> changes) {
  std::vector<std::vector<Change>> stages;
  for (Change& change : changes) {
    if (stages.empty() || stages.back().back().ref.kind != change.ref.kind) {
      stages.emplace_back();
    }
    stages.back().push_back(std::move(change));
  }
  return stages;
}

std::vector<std::vector<Change>> peering_stages(const PeeringPlan& plan) {
  auto stages = stages_by_kind(read_changes({plan.definitions}, State::present, UnknownFields::refuse));
  if (!plan.removals.empty()) {
    stages.push_back(read_changes({plan.removals}, State::absent, UnknownFields::refuse));
  }
  return stages;
}

}  // namespace tortie
