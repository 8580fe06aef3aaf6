#pragma once

#include <mutex>

#include "ipam/ledger.hpp"
#include "write/batch_check.hpp"

namespace tortie::ipam {

/// Hears of each write as it happens, from any thread. In check mode it hears what would be written.
struct Witness {
  std::function<void(const Ref& ref, bool may_have_written)> doubt = [](const Ref&, bool) {};
  std::function<void(const Ref& ref, Action action)> wrote = [](const Ref&, Action) {};
  std::function<void(const Address& address)> freed = [](const Address&) {};
};

/// What became of some allocations that were to be freed. One that another writer freed is in neither list.
struct Freed {
  std::vector<const Allocation*> released;
  std::vector<const Allocation*> taken_again;
};

enum class Occupied { keep, disown };

/// IPAM's writes. Each is conditional, none takes a lock, and a run that is killed after any of them leaves a state
/// that Calico works with and that the same run again completes.
class Writer {
 public:
  Writer(Cluster cluster, BatchMode mode, Witness witness)
      : cluster_(std::move(cluster)), mode_(mode), witness_(std::move(witness)) {}

  /// Frees each of the ledger's allocations that is still the same.
  Freed release(const Ledger& ledger, const std::vector<const Allocation*>& allocations);

  /// As releaseBlockAffinity: deletes the affinity, and the block if it is empty. False for one that is kept.
  bool give_up(const Affinity& affinity, Occupied occupied);
  /// The same for a block that has no affinity object. `claimant` may be "".
  bool give_up(const Network& block, const std::string& claimant, Occupied occupied);

  /// One object through the write loop.
  Step write(const Ref& ref, const Planner& plan);

 private:
  std::optional<Stored> read(const Ref& ref);
  Block read_block(const Network& network);
  Freed release_in(const Network& network, const std::vector<const Allocation*>& allocations);
  void lower_handle(const Network& network, const std::string& handle, const std::vector<const Allocation*>& wanted);

  Cluster cluster_;
  BatchMode mode_;
  Witness witness_;
  std::mutex mutex_;
  /// Check mode's writes, by label, so that its later steps see them.
  std::map<std::string, std::optional<Stored>> pretended_;
};

}  // namespace tortie::ipam
