#pragma once

#include "bgp/topology/cluster.hpp"
#include "calico/change.hpp"

namespace tortie::topology {

/// Makes `resources` what they would be after `changes`. Throws `invalid_argument` for what Calico would refuse, and
/// `not_found` for a change to a Node that doesn't exist and isn't given an address.
void assume(const std::vector<Change>& changes, Resources& resources);

}  // namespace tortie::topology
