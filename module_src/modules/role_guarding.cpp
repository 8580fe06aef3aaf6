#include "modules/role_guarding.hpp"

#include <algorithm>

#include "inventory/briefings.hpp"
#include "inventory/peering_run.hpp"
#include "modules/access.hpp"

namespace tortie {
namespace {

std::vector<Change> unwritten_changes(const Inventory& inventory) {
  std::vector<Change> changes;
  for (const Json* note : inventory.notes("unwritten")) {
    changes.push_back({.ref = {&kind_named(text_at(*note, {"kind"})), text_at(*note, {"name"})},
                       .state = dig(*note, {"absent"}) == true ? State::absent : State::present,
                       .patch = dig(*note, {"patch"})});
  }
  return changes;
}

bool promotes(const PlannedWrite& write) {
  return guard::alters_bgp(write, {"routeReflectorClusterID"}) &&
         guard::part_of(write.step.before, {"spec", "bgp", "routeReflectorClusterID"}).is_null();
}

bool has_peering_among_nodes(guard::View& view) {
  return std::ranges::any_of(view.all(kinds::bgp_peer), [](const auto& peer) {
    return !text_at(peer.second, {"spec", "peerSelector"}).empty();
  });
}

bool is_left_for_later(const Inventory& inventory, Passage passage, const Finding& finding, guard::View& after) {
  const bool about_routes = finding.costs_routes() || finding.code == FindingCode::shared_cluster_id;
  switch (finding.code) {
    // The roles write peerings, labels and reflectors in turns, and keep the mesh until all are there.
    case FindingCode::single_reflector:
    case FindingCode::empty_selector:
    case FindingCode::unknown_node:
    case FindingCode::duplicate_session:
      return true;
    // Without a BGPPeer it is the mesh's, which ends when the last batch has its AS numbers, or with the mesh.
    case FindingCode::as_mismatch:
      return finding.objects.empty() &&
             (!peering_settings(inventory).mesh || !std::ranges::all_of(inventory.members, [&](const auto& host) {
               return inventory.in_batch(host) || !inventory.in_play(host);
             }));
    // Each reflector is promoted on its own, and may lack routes until the others are. Without its peerings it stays
    // so.
    default:
      return about_routes && (finding.severity == Severity::warning || passage == Passage::nodes_to_come ||
                              (std::ranges::any_of(after.writes, promotes) && peering_settings(inventory).reflectors &&
                               has_peering_among_nodes(after)));
  }
}

}  // namespace

Guarding guarding_for(RoleTask& role, Passage passage, std::optional<topology::Resources>* known, Findings told) {
  const Inventory& inventory = role.inventory;
  const auto brief = [&inventory, known, checks = role.task.mode.check](guard::Sight& sight) {
    if (known != nullptr && *known) {
      sight.know(std::move(**known));
    }
    if (checks) {
      sight.assume(unwritten_changes(inventory));
    }
    // Kubespray restarts calico-node with the inventory's backend only after these writes.
    if (const Value backend = inventory.value("network_backend"); backend.is_set) {
      sight.expect_backend(backend.text());
    }
  };
  // The AS numbers may be why those routes are lost.
  const bool needs_cause = !told.empty() && passage == Passage::none;
  const auto is_passing = [&inventory, passage, needs_cause](const Finding& finding, guard::View& after) {
    return (!needs_cause || finding.code != FindingCode::as_mismatch) &&
           is_left_for_later(inventory, passage, finding, after);
  };
  return {.terms = {inventory.on_harm(), "calico_on_harm", is_passing, std::move(told)},
          .brief = brief,
          .kubeconfig = stale_node_kubeconfig(inventory),
          .access = access_of(role.task)};
}

void note_unwritten(const RoleTask& role, const Change& change) {
  role.note("unwritten", {{"kind", change.ref.kind->name},
                          {"name", change.ref.name},
                          {"absent", change.state == State::absent},
                          {"patch", change.patch}});
}

bool needs_control_plane(RoleTask& role) {
  const Inventory& inventory = role.inventory;
  return inventory.on_harm() == OnHarm::fail && !role.located.given && !inventory.control_plane.empty() &&
         std::ranges::count(inventory.control_plane, inventory.runs_on) == 0 &&
         role.task.connection().type == DatastoreType::kubernetes;
}

}  // namespace tortie
