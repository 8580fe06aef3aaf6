#pragma once

#include "datastore/kubernetes/api.hpp"
#include "datastore/kubernetes/crd_mapping.hpp"

namespace tortie {

/// Finds out, once, which of Calico's two groups of CRDs a cluster uses. Any number of threads may share it.
class GroupChooser {
 public:
  /// `given` is the user's choice, or "".
  GroupChooser(KubernetesApi& api, const std::string& given, Journal& journal);

  /// One attempt, when it is not yet known.
  CrdGroup group();
  /// Without asking.
  [[nodiscard]] CrdGroup assumed() const;
  /// One attempt at the list of groups, unless it has been read. Throws when the server is no API server.
  void discover();
  /// A server that is starting lists only some of its groups, so read the list again after a failure.
  void doubt();

 private:
  /// What a group's ClusterInformation says.
  enum class Lock { open, locked, unknown };

  Lock lock_of(CrdGroup group);
  CrdGroup live_group();

  KubernetesApi& api_;
  Journal& journal_;
  mutable std::recursive_mutex mutex_;
  std::optional<CrdGroup> group_;
  bool discovered_ = false;
};

}  // namespace tortie
