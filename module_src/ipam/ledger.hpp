#pragma once

#include <map>

#include "datastore/datastore.hpp"
#include "ipam/block.hpp"

namespace tortie::ipam {

struct Cluster {
  Datastore& store;
  DatastoreType type;
  Deadline deadline;
  /// Where the pods are: `store` itself, the API beside etcd, or null when there is no way to it.
  Datastore* kubernetes = nullptr;
};

struct Pool {
  std::string name;
  Network network;
  int block_size = 0;
  bool is_disabled = false;
  std::string selector;

  /// The block that it would give an address from.
  [[nodiscard]] Network block_of(const Address& address) const { return Network{address, block_size}.masked(); }
};

/// Nothing for one without a valid CIDR.
std::optional<Pool> parse_pool(const Json& resource);

/// A block that can't be read. All of it counts as in use.
struct Damage {
  Ref ref;
  std::optional<Network> network;
  Error cause;

  [[nodiscard]] bool may_overlap(const Network& other) const { return !network || network->overlaps(other); }
  [[nodiscard]] Error error() const { return cause.about(ref.label()); }
};

/// What IPAM has recorded.
struct Ledger {
  /// By name.
  std::vector<Pool> pools;
  std::map<Network, Block> blocks;
  std::vector<Damage> damaged;

  [[nodiscard]] const Pool* pool_named(const std::string& name) const;
  [[nodiscard]] const Pool* pool_of(const Network& network) const;
  [[nodiscard]] const Block* block_of(const Address& address) const;
  [[nodiscard]] const Allocation* at(const Address& address) const;
  /// The first damaged block that may reach into `network`, or null.
  [[nodiscard]] const Damage* damage_in(const Network& network) const;
  [[nodiscard]] size_t size() const;
};

/// Keeps a few hundred bytes for each allocation, and no stored object.
Ledger read_ledger(Datastore& store);

/// One node's, or the load balancers', claim to a block.
struct Affinity {
  Ref ref;
  Network block;
  /// In the form of Block::affinity.
  std::string claimant;
};

/// Throws when one that may be wanted can't be read.
std::vector<Affinity> read_affinities(const Cluster& cluster, const std::function<bool(const Affinity&)>& is_wanted);

}  // namespace tortie::ipam
