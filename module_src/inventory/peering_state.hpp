#pragma once

#include <map>

#include "bgp/topology/finding.hpp"
#include "bgp/topology/resources.hpp"

namespace tortie {

/// The part of a datastore that peering depends on.
struct PeeringState {
  std::map<std::string, Json> nodes;
  std::map<std::string, Json> peers;
  bool mesh = true;
  /// Everything but the Nodes and BGPPeers. It serves only to predict routes.
  topology::Resources rest;

  /// Takes a Node, a BGPPeer or the default BGPConfiguration as a merge patch. An unknown Node is ignored.
  void assume(const Json& definition);
};

PeeringState peering_state_of(topology::Resources resources);
/// What a plan has overwritten in a state. Under serial, a copy of the whole for each batch would cost too much.
class Overwritten {
 public:
  explicit Overwritten(const PeeringState& state) : mesh_(state.mesh) {}

  /// Call it before the Node or BGPPeer of that name changes.
  void keep(const PeeringState& state, const std::string& name);
  [[nodiscard]] PeeringState restored(PeeringState state) const;
  [[nodiscard]] bool mesh() const { return mesh_; }

 private:
  bool mesh_;
  /// Null for an object that didn't exist.
  std::map<std::string, Json> nodes_;
  std::map<std::string, Json> peers_;
};

PeeringState read_peering_state(Datastore& store, Journal& journal);

/// What is stored once a definition is merged into `stored`.
Json after_writing(const Json& definition, const std::optional<Json>& stored);

/// The findings by which pods lose routes in `state`: isolated nodes and partitions.
topology::Findings lost_routes(const PeeringState& state);

/// Those of `after` by which a node loses routes that it had `before`.
topology::Findings newly_lost_routes(const PeeringState& before, const PeeringState& after);
/// The nodes that lose their last session of an address family, whether or not their pods need one.
Strings newly_isolated(const PeeringState& before, const PeeringState& after);

}  // namespace tortie
