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
    // Planning never reads these, and copies what it keeps.
    for (const char* key : {"uid", "resourceVersion", "creationTimestamp", "generation"}) {
      if (dig(object, {"metadata"}).is_object()) {
        object["metadata"].erase(key);
      }
    }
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

void Overwritten::keep(const PeeringState& state, const std::string& name) {
  nodes_.try_emplace(name, state.nodes.contains(name) ? state.nodes.at(name) : Json());
  peers_.try_emplace(name, state.peers.contains(name) ? state.peers.at(name) : Json());
}

PeeringState Overwritten::restored(PeeringState state) const {
  state.mesh = mesh_;
  for (const auto& [kept, objects] : {std::pair(&nodes_, &state.nodes), std::pair(&peers_, &state.peers)}) {
    for (const auto& [name, object] : *kept) {
      if (object.is_null()) {
        objects->erase(name);
      } else {
        (*objects)[name] = object;
      }
    }
  }
  return state;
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

Strings newly_isolated(const PeeringState& before, const PeeringState& after) {
  Strings nodes;
  for (const Finding& finding : topology::newly_lost_routes(topology::Survey(topology_resources(before)),
                                                            topology::Survey(topology_resources(after)))) {
    if (finding.code == FindingCode::isolated_node) {
      nodes.insert(nodes.end(), finding.nodes.begin(), finding.nodes.end());
    }
  }
  return nodes;
}

}  // namespace tortie
