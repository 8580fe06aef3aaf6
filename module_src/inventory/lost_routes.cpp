#include "inventory/lost_routes.hpp"

#include <algorithm>
#include <set>

#include "bgp/topology/topology.hpp"

namespace tortie {

topology::Findings lost_routes(const PeeringState& state) {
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

  topology::Findings findings = check_routing(topology::Topology(std::move(resources)));
  std::erase_if(findings, [](const topology::Finding& finding) {
    return finding.severity != topology::Severity::error || !finding.costs_routes();
  });
  return findings;
}

topology::Findings newly_lost_routes(const PeeringState& before, const PeeringState& after) {
  std::set<std::string> isolated;
  std::set<std::string> cut_off;
  for (const topology::Finding& finding : lost_routes(before)) {
    cut_off.insert(finding.nodes.begin(), finding.nodes.end());
    if (finding.code == "isolated_node") {
      isolated.insert(finding.nodes.begin(), finding.nodes.end());
    }
  }
  topology::Findings findings = lost_routes(after);
  std::erase_if(findings, [&](const topology::Finding& finding) {
    const auto& known = finding.code == "isolated_node" ? isolated : cut_off;
    return std::ranges::all_of(finding.nodes, [&](const std::string& node) { return known.contains(node); });
  });
  return findings;
}

}  // namespace tortie
