#pragma once

#include "datastore/datastore.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {

/// How one run goes about its peerings.
struct PeeringRun {
  PeeringSteps steps;
  /// Null for a cluster that doesn't exist yet.
  Datastore* store = nullptr;
  /// What has been read already, in place of a store.
  const topology::Resources* known = nullptr;
  /// Until when to wait for Nodes to register. Without it, a missing Node fails at once.
  std::optional<Deadline> wait;
  bool check_mode = false;
  /// Definitions to take as written, such as those of earlier tasks in check mode.
  Json assumed = Json::array();
};

struct PlannedPeerings : PeeringPlan {
  /// In check mode, the definitions of Nodes that have not registered yet. They are not among `definitions`.
  Json postponed = Json::array();
  bool stored_mesh = true;
};

/// What an inventory says of the cluster's peerings as a whole.
PeeringSettings peering_settings(const Inventory& inventory);

/// The steps that its words name. A mesh that rests on a variable which can't be evaluated is left alone.
PeeringSteps peering_steps(const Strings& words, const Inventory* inventory, Journal& journal);

/// Reads the cluster and plans. Throws `not_found` when the peerings name a Node that doesn't exist.
PlannedPeerings plan_peerings(const PeeringGoal& goal, const PeeringRun& run, Journal& journal);

/// The plan in the form of the fact calico_peering_plan.
Json published_plan(const PeeringGoal& goal, const PlannedPeerings& planned);

/// A stage for each run of changes to one kind.
std::vector<std::vector<Change>> stages_by_kind(std::vector<Change> changes);

/// The plan's writes and removals. The order within a stage doesn't matter.
std::vector<std::vector<Change>> peering_stages(const PeeringPlan& plan);

}  // namespace tortie
