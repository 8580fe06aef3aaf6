#pragma once

#include "bgp/topology/finding.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {

/// The findings by which pods lose routes in `state`: isolated nodes and partitions.
topology::Findings lost_routes(const PeeringState& state);

/// Those of `after` that name a node which had no such fault `before`.
topology::Findings newly_lost_routes(const PeeringState& before, const PeeringState& after);

}  // namespace tortie
