#include "inventory/peering_state.hpp"

#include <algorithm>
#include <utility>

#include "bgp/topology/harm.hpp"

namespace tortie {
namespace {

std::map<std::string, Json> by_name(std::vector<Json> objects) {
  std::map<std::string, Json> named;
  for (Json& object : objects) {
    std::string name = text_at(object, {"metadata", "name"});
    named.emplace(std::move(name), std::move(object));
  }
  return named;
}

bool is_default(const Json& object) { return text_at(object, {"metadata", "name"}) == "default"; }

topology::Resources topology_resources(const PeeringState& state) {
  topology::Resources resources = state.rest;
  for (const auto& [name, node] : state.nodes) {
    resources.nodes.push_back(node);
  }
  for (const auto& [name, peer] : state.peers) {
    resources.peers.push_back(peer);
  }
  const auto stored = std::ranges::find_if(resources.configurations, is_default);
  Json& settings = stored == resources.configurations.end() ? resources.configurations.emplace_back() : *stored;
  settings["metadata"]["name"] = "default";
  settings["spec"]["nodeToNodeMeshEnabled"] = state.mesh;
  return resources;
}

}  // namespace

void PeeringState::assume(const Json& definition) {
  const std::string& name = text_at(definition, {"metadata", "name"});
  const Json& enabled = dig(definition, {"spec", "nodeToNodeMeshEnabled"});
  if (enabled.is_boolean()) {
    mesh = enabled == true;
  } else if (const Kind* kind = &kind_named(text_at(definition, {"kind"})); kind == &kinds::bgp_peer) {
    const auto stored = peers.find(name);
    peers[name] = after_writing(definition, stored == peers.end() ? std::nullopt : std::make_optional(stored->second));
  } else if (kind == &kinds::node && nodes.contains(name)) {
    nodes[name].merge_patch(definition);
  }
}

PeeringState read_peering_state(Datastore& store, Journal& journal) {
  return peering_state_of(topology::read_resources(store, journal));
}

PeeringState peering_state_of(topology::Resources resources) {
  PeeringState state;
  state.rest = std::move(resources);
  state.nodes = by_name(std::exchange(state.rest.nodes, {}));
  state.peers = by_name(std::exchange(state.rest.peers, {}));
  state.mesh = std::ranges::none_of(state.rest.configurations, [](const Json& settings) {
    return is_default(settings) && dig(settings, {"spec", "nodeToNodeMeshEnabled"}) == false;
  });
  return state;
}

Json after_writing(const Json& definition, const std::optional<Json>& stored) {
  return apply_change(read_changes({definition}, State::present, UnknownFields::refuse).front(), stored);
}

topology::Findings lost_routes(const PeeringState& state) {
  const topology::Survey survey(topology_resources(state));
  return felt_by_pods(survey.findings, survey.topology.cluster);
}

topology::Findings newly_lost_routes(const PeeringState& before, const PeeringState& after) {
  const topology::Survey survey(topology_resources(after));
  return felt_by_pods(topology::newly_lost_routes(topology::Survey(topology_resources(before)), survey),
                      survey.topology.cluster);
}

}  // namespace tortie
