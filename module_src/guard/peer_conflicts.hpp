#pragma once

#include "bgp/topology/topology.hpp"
#include "guard/subject.hpp"

namespace tortie::guard {

/// BGPPeers that give one session different settings. `topology` is that of `view`.
Findings conflicting_peers(View& view, topology::Topology& topology);

}  // namespace tortie::guard
