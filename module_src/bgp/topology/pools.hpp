#pragma once

#include "bgp/topology/resources.hpp"
#include "calico/values/address.hpp"

namespace tortie::topology {

/// From this release on, programClusterRoutes tells IP-in-IP from unencapsulated pools, and Felix has the first by
/// default.
inline constexpr uint32_t split_routes_since = 33;

enum class Tunnel { none, ipip, vxlan };

/// A pool in which pods have addresses, or may get them.
struct PodPool {
  std::string name;
  Network network;
  Tunnel tunnel = Tunnel::none;
  /// Felix programs its routes on every node.
  bool by_felix = false;
};

std::vector<PodPool> pod_pools(const Resources& resources);

/// Who programs the routes to the pods of one address family. It is `bgp` if BIRD does so for any pool.
enum class Routing { no_pools, felix, bgp };

Routing routing_of(const Resources& resources, int family);

/// Whether the cluster's release may have FelixConfiguration's programClusterRoutes.
bool felix_may_route(const Resources& resources);

}  // namespace tortie::topology
