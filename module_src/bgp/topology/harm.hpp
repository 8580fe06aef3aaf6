#pragma once

#include "bgp/topology/topology.hpp"

namespace tortie::topology {

/// The isolated_node and partitioned findings of `after`, each narrowed to the nodes and families that lose routes
/// which they had `before`. From isolated to partitioned is no loss. The messages still describe the whole fault.
Findings newly_lost_routes(const Survey& before, const Survey& after);

/// The findings of `after`, less those of `before`, narrowed in the same way. One that becomes an error is new.
Findings new_findings(const Survey& before, const Survey& after);

/// Those of `findings` by which pods lose routes: the errors, and the warnings in a family whose pools need BGP.
Findings felt_by_pods(Findings findings, const Cluster& cluster);

/// What becomes of the routes when some reflectors turn into ordinary nodes.
struct ReflectorRemoval {
  /// The other nodes that lose routes, in order of name.
  Strings cut_off;
  /// The leaving ones that do.
  Strings stranded;
  bool mesh_or_reflector_remains = true;
};

/// Of `leaving`, only the changes to Nodes that are reflectors count. Throws as `assume` does.
ReflectorRemoval assess_reflector_removal(const Resources& stored, const std::vector<Change>& leaving);

}  // namespace tortie::topology
