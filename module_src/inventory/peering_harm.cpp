#include "inventory/peering_harm.hpp"

#include <algorithm>
#include <set>

#include "bgp/topology/migration.hpp"

namespace tortie {
namespace {

std::set<std::string> cut_off_without(const PeeringState& state, const Strings& peers,
                                      const std::set<std::string>& with_routers) {
  PeeringState after = state;
  for (const std::string& name : peers) {
    after.peers.erase(name);
  }
  std::set<std::string> nodes;
  for (const auto& finding : newly_lost_routes(state, after)) {
    nodes.insert(finding.nodes.begin(), finding.nodes.end());
  }
  for (const std::string& node : with_routers.empty() ? Strings() : newly_isolated(state, after)) {
    if (with_routers.contains(node)) {
      nodes.insert(node);
    }
  }
  return nodes;
}

}  // namespace

NeededPeers needed_peers(const PeeringState& state, const Strings& obsolete,
                         const std::set<std::string>& with_routers) {
  const std::set<std::string> nodes =
      obsolete.empty() ? std::set<std::string>() : cut_off_without(state, obsolete, with_routers);
  if (nodes.empty()) {
    return {};
  }
  NeededPeers needed{.nodes = {nodes.begin(), nodes.end()}};
  Strings others;
  for (const std::string& name : obsolete) {
    const std::string& node = text_at(state.peers.at(name), {"spec", "node"});
    (node.empty() || nodes.contains(node) ? needed.peers : others).push_back(name);
  }
  if (!others.empty() && !cut_off_without(state, others, with_routers).empty()) {
    needed.peers = obsolete;
  }
  return needed;
}

bool cuts_nodes_off(const PeeringState& state, const std::vector<Json>& definitions) {
  PeeringState after = state;
  for (const Json& definition : definitions) {
    after.assume(definition);
  }
  return !newly_lost_routes(state, after).empty();
}

bool needs_bridge(const PeeringState& state, const std::vector<Json>& promotions) {
  if (state.peers.contains(std::string(topology::bridge_name)) || !cuts_nodes_off(state, promotions)) {
    return false;
  }
  std::vector<Json> bridged = promotions;
  bridged.push_back(topology::bridge_definition());
  return !cuts_nodes_off(state, bridged);
}

}  // namespace tortie
