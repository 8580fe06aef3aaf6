#pragma once

#include "calico/change.hpp"
#include "inventory/inventory.hpp"
#include "ipam/ledger.hpp"

namespace tortie {

/// A cluster's ranges, of both families.
struct ClusterRanges {
  std::vector<Network> pods;
  std::vector<Network> services;
};

/// From kubeadm's ClusterConfiguration, as YAML. What that doesn't say comes from the inventory.
ClusterRanges cluster_ranges(const Inventory& inventory, const std::string& kubeadm_configuration);

/// The IPPool resources, by name.
using PoolsByName = std::map<std::string, Json>;

/// A move from one pool to another. It keeps no state: the pools that exist say how far it has got.
class PoolMove {
 public:
  /// One pool is emptied into another.
  struct Leg {
    std::string from;
    /// Create the one unless it is there, and then disable the other.
    std::vector<Change> changes;
  };

  /// Throws `invalid_argument` or `not_found` unless the whole move can be made.
  PoolMove(const Inventory& inventory, const PoolsByName& pools);

  /// Throws for a range that clashes. Gives the warnings.
  [[nodiscard]] Strings check_ranges(const ClusterRanges& ranges) const;
  /// Nothing once the move is complete.
  [[nodiscard]] std::optional<Leg> next_leg(const PoolsByName& pools) const;
  /// The variables to set, without which the next Kubespray run would bring the old pool back, or fail.
  [[nodiscard]] Json inventory_changes(const PoolsByName& pools) const;

 private:
  [[nodiscard]] bool has_old(const PoolsByName& pools) const;
  void check_against(const PoolsByName& pools, const ipam::Pool& wanted) const;
  [[nodiscard]] Json pools_afterwards(const PoolsByName& pools) const;

  const Inventory& inventory_;
  std::string from_;
  ipam::Pool target_;
  std::optional<ipam::Pool> temporary_;
};

}  // namespace tortie
