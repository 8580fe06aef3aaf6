#include "ipam/pool_removal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ipam/usage.hpp"
#include "net/retry.hpp"
#include "write/parallel.hpp"

namespace tortie::ipam {
namespace {

/// Where pools overlap, a block goes with the last of them.
bool goes_with(const Ledger& ledger, const Pool& pool, const Network& block) {
  return pool.network.overlaps(block) && std::ranges::none_of(ledger.pools, [&](const Pool& other) {
           return other.name != pool.name && other.network.contains(block) && other.block_size == block.prefix;
         });
}

void require_no_holders(const Ledger& ledger, const Pool& pool) {
  if (const std::vector<const Allocation*> holders = holders_of(ledger, pool); !holders.empty()) {
    throw Error(ErrorKind::in_use,
                fmt::format("it still has {} allocated: {}. Set disabled: true and restart those pods, as the "
                            "playbook migrate_pool guides you to. calico_ipam_release frees leaked ones.",
                            addresses_counted(holders.size()), list_holders(holders)));
  }
}

class PoolClearance final : public Clearance {
 public:
  PoolClearance(Cluster cluster, Witness witness, bool force)
      : cluster_(cluster), writer_(std::move(cluster), BatchMode::write, std::move(witness)), force_(force) {}

  std::map<std::string, std::string> obstacles(std::span<const PlannedWrite> deletions) override {
    std::map<std::string, std::string> found;
    std::optional<Ledger> ledger;
    for (const PlannedWrite& deletion : deletions) {
      try {
        if (!ledger) {
          ledger = read_ledger(cluster_.store);
          std::erase_if(ledger->pools, [&](const Pool& pool) {
            return std::ranges::any_of(deletions, [&](const auto& each) { return each.change.ref.name == pool.name; });
          });
        }
        if (const auto pool = parse_pool(*deletion.step.before)) {
          require_no_holders(*ledger, *pool);
        }
      } catch (const Error& error) {
        if (is_transient(error.kind())) {
          throw;
        }
        // What can't be read counts as in use.
        found[deletion.change.ref.label()] = error.what();
      }
    }
    return found;
  }

  void check(std::span<const PlannedWrite> deletions) override {
    for (const PlannedWrite& deletion : deletions) {
      if (auto pool = parse_pool(*deletion.step.before)) {
        doomed_.insert_or_assign(deletion.change.ref.name, std::move(*pool));
      }
    }
    if (force_) {
      return;
    }
    const Ledger ledger = read_without_doomed();
    for (const auto& [name, pool] : doomed_) {
      try {
        require_no_holders(ledger, pool);
      } catch (const Error& error) {
        throw error.about(Ref{&kinds::ip_pool, name}.label()).adding("Nothing was written.");
      }
    }
  }

  void clear(const Ref& ref) override {
    // As Calico waits, for the allocations that have read the pool already.
    constexpr double settling_seconds = 0.5;
    const auto found = doomed_.find(ref.name);
    if (found == doomed_.end()) {
      return;
    }
    const bool was_enabled = set_disabled(ref, true);
    std::ignore = cluster_.deadline.sleep(settling_seconds);
    try {
      for (Retry retry(cluster_.deadline); give_up_blocks(found->second);) {
        retry.after({ErrorKind::conflict, "nodes keep claiming its blocks, although it is disabled."});
      }
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::in_use && was_enabled) {
        set_disabled(ref, false);
      }
      throw;
    }
  }

  void reopen(const Ref& ref, const Json& was) override { set_disabled(ref, dig(was, {"spec", "disabled"}) == true); }

 private:
  Ledger read_without_doomed() {
    Ledger ledger = read_ledger(cluster_.store);
    std::erase_if(ledger.pools, [&](const Pool& each) { return doomed_.contains(each.name); });
    return ledger;
  }

  /// Whether that changed it.
  bool set_disabled(const Ref& ref, bool disabled) {
    const auto plan = [&](const std::optional<Stored>& current) -> Step {
      if (!current || (dig(current->resource, {"spec", "disabled"}) == true) == disabled) {
        return {};
      }
      Json after = current->resource;
      after["spec"].merge_patch({{"disabled", disabled ? Json(true) : Json()}});
      return {Action::updated, std::make_optional(current->resource), std::make_optional(std::move(after))};
    };
    return is_write(writer_.write(ref, plan).action);
  }

  /// Whether there was any, so that another look is due.
  bool give_up_blocks(const Pool& pool) {
    const Ledger ledger = read_without_doomed();
    if (!force_) {
      require_no_holders(ledger, pool);
    }
    const auto goes = [&](const Network& block) {
      return goes_with(ledger, pool, block) && ledger.damage_in(block) == nullptr;
    };
    const Occupied occupied = force_ ? Occupied::disown : Occupied::keep;
    const auto affinities = read_affinities(cluster_, [&](const Affinity& each) { return goes(each.block); });
    for_each_index(affinities.size(), [&](size_t index) { writer_.give_up(affinities[index], occupied); });
    if (!affinities.empty()) {
      return true;
    }
    bool any = false;
    for (const auto& [network, block] : ledger.blocks) {
      if (goes(network) && (block.is_empty() || !block.affinity.empty())) {
        writer_.give_up(network, block.affinity, occupied);
        any = true;
      }
    }
    return any;
  }

  Cluster cluster_;
  Writer writer_;
  bool force_;
  std::map<std::string, Pool> doomed_;
};

}  // namespace

std::vector<const Allocation*> holders_of(const Ledger& ledger, const Pool& pool) {
  if (const Damage* damage = ledger.damage_in(pool.network)) {
    throw Error(ErrorKind::in_use, fmt::format("one of its blocks counts as in use. {}", damage->error().what()));
  }
  std::vector<const Allocation*> holders = allocations_in(ledger, {pool.network});
  std::erase_if(holders, [&](const Allocation* each) {
    return !each->occupies() || !goes_with(ledger, pool, ledger.block_of(each->address)->network);
  });
  return holders;
}

std::unique_ptr<Clearance> pool_clearance(Cluster cluster, Witness witness, bool force) {
  return std::make_unique<PoolClearance>(std::move(cluster), std::move(witness), force);
}

}  // namespace tortie::ipam
