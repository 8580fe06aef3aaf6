#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

/// What calico-node has recorded in ClusterInformation.
struct Installation {
  bool is_recorded = false;
  /// As the cluster spells it. Empty until a calico-node has started.
  std::string version;
  Strings cluster_type;
  bool datastore_ready = false;

  [[nodiscard]] bool is_running() const { return !version.empty(); }
  /// Why a running Calico is not at least `minimum` and less than `below`. A bound that is no version is none.
  [[nodiscard]] std::optional<std::string> outside(std::string_view minimum, std::string_view below,
                                                   std::string_view endpoint) const;
};

Installation read_installation(Datastore& store);

}  // namespace tortie
