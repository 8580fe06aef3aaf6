#pragma once

#include "bgp/topology/resources.hpp"
#include "task/task.hpp"

namespace tortie {

/// Reads all that the topology depends on, now and after `changes`. With etcd and a kubeconfig, that includes
/// Kubernetes' Nodes: when they can't be read within `deadline`, it warns and goes on.
topology::Resources read_bgp_resources(Task& task, Datastore& store, const Deadline& deadline,
                                       const std::vector<Change>& changes = {});

/// With etcd, adds a kubeconfig to the task's connection, unless it is empty.
void look_for_stale_nodes(Task& task, const std::string& kubeconfig);

}  // namespace tortie
