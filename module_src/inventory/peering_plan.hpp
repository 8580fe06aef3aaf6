#pragma once

#include <optional>
#include <vector>

#include "inventory/peering_state.hpp"
#include "inventory/peerings.hpp"

namespace tortie {

/// The annotation, and its value, on a BGPPeer that pruning may remove.
inline constexpr std::string_view managed_by_key = "tortie.calico/managed-by";
inline constexpr std::string_view managed_by_value = "calico_peering";
using topology::local_as_key;

bool is_our_peer(const Json& peer);
/// Whether the Node's AS number is still the one that the role wrote.
bool has_our_as(const Json& node);

struct PeeringSettings {
  /// Whether nodes peer with the reflectors.
  bool reflectors = false;
  std::optional<bool> catch_all;
  /// False when something else writes the routers' peerings. They are then only kept from being pruned.
  bool write_routers = true;
  bool mesh = true;
  bool prune = false;
  /// Whether pruning spares what nodes need for their routes.
  bool hold_back = false;
  /// What Kubespray's own tasks pass over only warns.
  bool lenient = false;
};

struct PeeringSteps {
  bool peerings = false;
  bool mesh = false;
  bool prune = false;
};

struct PeeringPlan {
  /// What to write, in order. Objects that are already right are left out.
  Json definitions = Json::array();
  /// The BGPPeers to remove afterwards.
  Json removals = Json::array();
  /// Every BGPPeer of ours that the inventory no longer asks for.
  Strings obsolete;
  /// The Nodes with an AS number of ours that the inventory no longer has.
  Strings obsolete_as;
  /// What the cluster still lacks, once `definitions` are written, to do without the mesh.
  Strings pending;
  /// The lost routes that planning has warned of.
  topology::Findings told;
};

/// Everything that an inventory asks of BGP.
class PeeringGoal {
 public:
  PeeringGoal(std::vector<InventoryHost> hosts, const PeeringSettings& settings, Journal& journal);
  // What is wanted points into the hosts.
  PeeringGoal(const PeeringGoal&) = delete;
  PeeringGoal& operator=(const PeeringGoal&) = delete;

  /// Throws `invalid_argument` when Calico would refuse any host's object that is not stored already.
  void require_valid(const PeeringState& state) const;
  /// The selected hosts that the peerings rely on, and whose Node doesn't exist.
  [[nodiscard]] std::vector<const InventoryHost*> unregistered(const PeeringState& state) const;
  [[nodiscard]] Json reflector_definitions() const;
  [[nodiscard]] const PeeringSettings& settings() const { return settings_; }
  [[nodiscard]] PeeringPlan plan(PeeringState state, PeeringSteps steps, Journal& journal) const;

 private:
  [[nodiscard]] Json peering_writes(const PeeringState& state) const;
  [[nodiscard]] Strings missing_peerings(const PeeringState& state) const;
  [[nodiscard]] Strings unready_reflectors(const PeeringState& state) const;
  /// Why nothing would carry the routes without the mesh, when the inventory asks for no BGPPeer.
  [[nodiscard]] Strings missing_replacement(const PeeringState& state) const;
  /// The hosts whose routers are not known yet, if routes would go with the mesh.
  [[nodiscard]] Strings unknown_routers(const PeeringState& state) const;
  void warn_of_former_reflectors(const PeeringState& state, Journal& journal) const;

  // In peering_pruning.cpp.
  [[nodiscard]] Strings unasked_peers(const PeeringState& state) const;
  [[nodiscard]] Strings obsolete_peers(const PeeringState& state) const;
  [[nodiscard]] Strings obsolete_as_numbers(const PeeringState& state) const;
  void name_what_stays(const PeeringState& state, const PeeringPlan& plan, Journal& journal) const;
  void prune(PeeringState& state, Overwritten& stored, PeeringPlan& plan, Journal& journal) const;
  /// The temporary peering goes once every reflector is configured.
  void remove_bridge(PeeringState& state, Overwritten& stored, PeeringPlan& plan, Journal& journal) const;

  PeeringSettings settings_;
  std::vector<InventoryHost> hosts_;
  std::vector<Wanted> written_;
  std::vector<Wanted> kept_;
  std::vector<Wanted> reflectors_;
};

/// The first few items, and how many more there are.
std::string first_few(Strings items, std::string_view separator);

}  // namespace tortie
