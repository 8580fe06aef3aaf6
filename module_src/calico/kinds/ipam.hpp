#pragma once

#include "calico/kinds/kinds.hpp"
#include "calico/values/address.hpp"

namespace tortie {

/// Only etcd has these, and no task can name them. The second holds the load balancers' BlockAffinities.
namespace kinds {

extern const Kind workload_endpoint, virtual_affinity;

}  // namespace kinds

// Each of these takes one request to read, on both datastores.

Ref block_ref(const Network& block);
Ref handle_ref(const std::string& handle);
/// From the resource, since Kubernetes has a long name cut short.
Ref affinity_ref(const Kind& kind, const Json& affinity);

}  // namespace tortie
