#pragma once

#include "calico/change.hpp"
#include "datastore/datastore.hpp"

// Calico's releases differ in their fields, rules and defaults. In Kubernetes the CRDs decide, and a dry run asks
// them. etcd takes anything, so there the version that calico-node recorded decides.

namespace tortie {

/// The minor release in ClusterInformation. Nothing before calico-node has first run, or when we may not read it.
std::optional<int> read_release(Datastore& store);

struct Rehearsal {
  /// Values that the server adds to `spec`.
  Json defaults = Json::object();
  /// Fields that it would drop, so that the task could never converge.
  ProblemList problems;
};

/// Tries a write of `desired` over `stored` without storing it. Throws what the write would throw.
Rehearsal rehearse_write(Datastore& store, const Ref& ref, std::optional<Stored> stored, const Json& desired,
                         const Deadline& deadline);

}  // namespace tortie
