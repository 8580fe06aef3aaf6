#include "inventory/lost_routes.hpp"

#include "bgp/topology/harm.hpp"

namespace tortie {
namespace {

topology::Resources topology_resources(const PeeringState& state) {
  topology::Resources resources;
  for (const auto& [name, node] : state.nodes) {
    topology::trim_node(resources.nodes.emplace_back(node));
  }
  for (const auto& [name, peer] : state.peers) {
    resources.peers.push_back(peer);
  }
  Json& settings = resources.configurations.emplace_back(state.settings);
  settings["metadata"]["name"] = "default";
  settings["spec"]["nodeToNodeMeshEnabled"] = state.mesh;
  resources.pools = state.pools;
  return resources;
}

}  // namespace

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
