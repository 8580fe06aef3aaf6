#pragma once

#include "bgp/topology/cluster.hpp"
#include "task/task.hpp"

namespace tortie {

/// Reads all that the topology depends on. With etcd and a kubeconfig, that includes Kubernetes' Nodes: when they can't
/// be read within `deadline`, it warns and goes on.
topology::Resources read_bgp_resources(Task& task, Datastore& store, const Deadline& deadline);

}  // namespace tortie
