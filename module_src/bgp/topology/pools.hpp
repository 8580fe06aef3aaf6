#pragma once

#include "bgp/topology/resources.hpp"

namespace tortie::topology {

/// Who programs the routes to the pods of one address family. It is `bgp` if BIRD does so for any pool.
enum class Routing { no_pools, felix, bgp };

Routing routing_of(const Resources& resources, int family);

/// Whether the cluster's release may have FelixConfiguration's programClusterRoutes.
bool felix_may_route(const Resources& resources);

}  // namespace tortie::topology
