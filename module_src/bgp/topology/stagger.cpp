#include "bgp/topology/stagger.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bgp/topology/migration.hpp"
#include "calico/resource.hpp"

namespace tortie::topology {
namespace {

std::string stagger_name(int family) { return fmt::format("{}-ipv{}", bridge_name, family); }

}  // namespace

std::vector<Json> stagger_for(const Cluster& after, const std::string& node) {
  const Node& changed = after.nodes[after.find(node).value()];
  // A session between two ASes outlives a cluster ID, and in the mesh one end is passive.
  const auto is_foreign = [&](const Node& other) {
    return other.has_address() && other.as_number != changed.as_number;
  };
  if (std::ranges::any_of(after.nodes, is_foreign) || std::ranges::none_of(after.nodes, &Node::is_reflector)) {
    return {};
  }
  std::vector<Json> peers;
  for (const int family : families) {
    if (const auto& address = changed.address(family)) {
      // Towards a reflector, a global BGPPeer overrides all others, and gives the sessions other names.
      Json spec = {{"peerIP", address->text()}, {"asNumber", changed.as_number}};
      if (!changed.is_reflector()) {
        // That would double the mesh. The reflectors' ends are mere reverse peerings, so any difference will do.
        spec.update({{"nodeSelector", fmt::format("has({})", reflector_mark)}, {"maxRestartTime", "121s"}});
      }
      peers.push_back(definition_of(kinds::bgp_peer, stagger_name(family), std::move(spec)));
    }
  }
  return peers;
}

double stagger_seconds_for(const Cluster& after, const std::string& node, const Resources& resources) {
  // Over the 1 s by which BIRD's clock can cut a wait short, and under the 2 s after which the near end connects.
  constexpr double usual = 1.4;
  // Before v3.32 a global BGPPeer is a comment in its own node's file. So deleting it wakes the near end, which
  // connects too early if its clock has passed two whole seconds.
  constexpr double when_woken = 1.05;
  return after.nodes[after.find(node).value()].is_reflector() && !resources.is_at_least(32) ? when_woken : usual;
}

Strings stagger_names() { return {stagger_name(4), stagger_name(6)}; }

}  // namespace tortie::topology
