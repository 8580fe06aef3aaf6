// The topology's findings, and BGPPeers that contradict each other.

#include <algorithm>

#include "bgp/topology/harm.hpp"
#include "guard/peer_conflicts.hpp"

namespace tortie::guard {
namespace {

topology::Survey survey_of(View& view) {
  std::vector<Json> peers = copies_of(view.all(kinds::bgp_peer));
  topology::Resources resources = view.settings();
  if (std::ranges::any_of(peers, [](const Json& peer) { return !topology::filters_named_by(peer).empty(); })) {
    unless_refused([&] { resources.filters = copies_of(view.all(kinds::bgp_filter)); });
  }
  resources.peers = std::move(peers);
  resources.nodes = copies_of(view.all(kinds::node));
  resources.kubernetes_nodes = view.sight.kubernetes_nodes();
  return topology::Survey(std::move(resources));
}

bool alters_cluster_id(const PlannedWrite& write) { return alters_bgp(write, {"routeReflectorClusterID"}); }

bool alters_sessions(const PlannedWrite& write) {
  const auto is_reflector = [](const std::optional<Json>& node) {
    return !part_of(node, {"spec", "bgp", "routeReflectorClusterID"}).is_null();
  };
  const Step& step = write.step;
  return (write.change.ref.kind == &kinds::bgp_peer &&
          part_of(step.before, {"spec"}) != part_of(step.after, {"spec"})) ||
         alters_bgp(write, {"ipv4Address", "ipv6Address", "asNumber"}) ||
         is_reflector(step.before) != is_reflector(step.after) ||
         alters(write, kinds::bgp_configuration, {"nodeToNodeMeshEnabled", "asNumber", "listenPort"}) ||
         // These decide whether pods need the sessions.
         alters(write, kinds::ip_pool, {"cidr", "ipipMode", "vxlanMode", "disabled", "allowedUses"}) ||
         alters(write, kinds::felix_configuration,
                {"programClusterRoutes", "ipipEnabled", "vxlanEnabled", "wireguardEnabled", "wireguardEnabledV6"});
}

bool alters_filter_in_use(View& after, const PlannedWrite& write) {
  const auto names_it = [&](const auto& peer) {
    return std::ranges::count(topology::filters_named_by(peer.second), write.change.ref.name) > 0;
  };
  const bool has_rules = !part_of(write.step.before, {"spec"}).empty() || !part_of(write.step.after, {"spec"}).empty();
  return write.change.ref.kind == &kinds::bgp_filter && has_rules &&
         std::ranges::any_of(after.all(kinds::bgp_peer), names_it);
}

bool concerns_sessions(View& after) {
  // A reflector is out of the mesh, so without a BGPPeer it has no session on which its ID could count.
  return std::ranges::any_of(after.writes, alters_sessions) ||
         std::ranges::any_of(after.writes, [&](const auto& write) { return alters_filter_in_use(after, write); }) ||
         (std::ranges::any_of(after.writes, alters_cluster_id) && !after.all(kinds::bgp_peer).empty()) ||
         changes_selection(after, kinds::bgp_peer, {"nodeSelector", "peerSelector"});
}

Findings sessions_present(View& view) {
  topology::Survey survey = survey_of(view);
  std::ranges::move(conflicting_peers(view, survey.topology), std::back_inserter(survey.findings));
  return std::move(survey.findings);
}

Findings sessions_brought(View& before, View& after) {
  if (!concerns_sessions(after)) {
    return {};
  }
  topology::Survey end = survey_of(after);
  Findings conflicts = conflicting_peers(after, end.topology);
  if (end.findings.empty() && conflicts.empty()) {
    return {};
  }
  topology::Survey start = survey_of(before);
  Findings findings = topology::new_findings(start, end);
  std::ranges::move(newly(conflicting_peers(before, start.topology), std::move(conflicts)),
                    std::back_inserter(findings));
  return findings;
}

}  // namespace

constinit const Subject subjects::sessions{"BGP sessions", sessions_present, sessions_brought};

}  // namespace tortie::guard
