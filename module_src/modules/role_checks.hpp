#pragma once

#include "inventory/preflight.hpp"
#include "modules/role_task.hpp"

namespace tortie {

/// What preflight needs of the cluster, with `seconds` for each read.
ClusterFacts read_cluster_facts(RoleTask& role, double seconds);

/// Sets the result's `problems`, and throws one error that lists them all, if there are any.
void report_problems(Task& task, const Strings& problems, ErrorKind kind);

/// Probes the task's endpoints, and sets the result's `endpoints` and `certificates`.
Readiness probe_endpoints(Task& task, std::string_view require);

}  // namespace tortie
