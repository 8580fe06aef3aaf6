#pragma once

#include <functional>

#include "datastore/installation.hpp"
#include "inventory/layout.hpp"

namespace tortie {

/// What a rule of preflight is about. The last three are the words of calico_preflight_warn_only.
enum class Check { inventory, advice, unreachable, version, ipv4_pool, ipv6_pool };

struct BrokenRule {
  Check check = Check::inventory;
  /// What is wrong, and which variable to set.
  std::string msg;
  ErrorKind error_kind = ErrorKind::invalid_argument;
};

/// What preflight has read of a cluster. What it did not or could not read is unset.
struct ClusterFacts {
  std::optional<DatastoreType> type;
  std::string endpoint;
  std::optional<Installation> calico;
  /// All IPPools, or null.
  Json pools;
  /// The `spec` of BGPConfiguration default, which is empty without one.
  std::optional<Json> bgp;
  /// The FelixConfigurations, where they decide whether a pool needs BGP.
  std::optional<std::vector<Json>> felix;
  /// Why the reading stopped.
  std::optional<Error> failure;
};

/// Runs one read with a store that has a deadline of its own.
using WithStore = std::function<void(const std::function<void(Datastore&)>& read)>;

/// Reads what the rules need, and stops at the first failure.
ClusterFacts read_cluster_facts(const Inventory& inventory, const WithStore& with_store, Journal& journal);

/// Every rule that the inventory breaks, by itself or against the cluster.
std::vector<BrokenRule> broken_rules(const Inventory& inventory, const Located& located, const ClusterFacts& cluster);

/// Whether such a rule fails the run. The others warn.
bool is_fatal(const Inventory& inventory, Check check);

/// The rules that need no cluster.
Strings inventory_problems(const Inventory& inventory, bool on_etcd);
Strings inventory_advice(const Inventory& inventory);

}  // namespace tortie
