#pragma once

#include "bgp/topology/finding.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {

/// The findings by which pods lose routes in `state`: isolated nodes and partitions.
topology::Findings lost_routes(const PeeringState& state);

/// Those of `after` by which a node loses routes that it had `before`.
topology::Findings newly_lost_routes(const PeeringState& before, const PeeringState& after);

}  // namespace tortie
