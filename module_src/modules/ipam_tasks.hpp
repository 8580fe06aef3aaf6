#pragma once

#include "ipam/node_removal.hpp"
#include "modules/guarding.hpp"

namespace tortie {

/// A task's ways to IPAM and to the pods.
class IpamAccess {
 public:
  /// With etcd, `kubeconfig` serves where the task's own options name none, if there is such a file.
  explicit IpamAccess(Task& task, const std::string& kubeconfig = "");

 private:
  std::unique_ptr<Datastore> beside_;

 public:
  const ipam::Cluster cluster;
};

/// The return `owners_from`.
std::string_view owners_source(const ipam::Cluster& cluster);
Returned owners_return();

/// Keeps `changed` true to IPAM's writes.
ipam::Witness witness_for(Task& task);

/// Keeps `released` true as well, and under --diff shows it.
void with_releases(Task& task, const ipam::Cluster& cluster, ipam::Witness witness,
                   const std::function<void(ipam::Writer& writer)>& work);

/// The address, handle, node, namespace and pod of an allocation.
Json holder_entry(const ipam::Allocation& allocation);

/// Sets `changed`, `removed`, `released` and `diff`, also when it throws.
void remove_node(Task& task, const ipam::Cluster& cluster, const ipam::Leaver& leaver, const Guarding& guarding);

}  // namespace tortie
