#include "ipam/writer.hpp"

#include <algorithm>
#include <set>

#include "calico/kinds/ipam.hpp"
#include "net/retry.hpp"
#include "write/parallel.hpp"

// Calico marks an object `deleted` before it deletes it, for want of a conditional delete in Kubernetes. Ours is
// conditional on both datastores, so it needs no mark. An object that has the mark is only ever deleted.

namespace tortie::ipam {
namespace {

constexpr std::string_view leaving_state = "pendingDeletion";

const Json& spec_of(const Stored& stored) { return dig(stored.resource, {"spec"}); }
bool is_marked(const Stored& stored) { return dig(spec_of(stored), {"deleted"}) == true; }

Step deletion_of(const Stored& stored) { return {Action::deleted, std::make_optional(stored.resource)}; }

Step update_of(const Stored& stored, Json spec) {
  Step step{Action::updated, std::make_optional(stored.resource), std::make_optional(stored.resource)};
  (*step.after)["spec"] = std::move(spec);
  return step;
}

/// Sorts `wanted` by what `block` now has at their addresses.
Freed match_in(const Block& block, const std::vector<const Allocation*>& wanted) {
  Freed matched;
  for (const Allocation* each : wanted) {
    if (const Allocation* now = block.at(each->address); now != nullptr && now->use != Use::cooling) {
      (now->is_same(*each) ? matched.released : matched.taken_again).push_back(each);
    }
  }
  return matched;
}

}  // namespace

std::optional<Stored> Writer::read(const Ref& ref) {
  if (const std::scoped_lock lock(mutex_); pretended_.contains(ref.label())) {
    return pretended_.at(ref.label());
  }
  return cluster_.store.get(ref);
}

Block Writer::read_block(const Network& network) {
  const Ref ref = block_ref(network);
  try {
    const std::optional<Stored> stored = read(ref);
    return stored ? parse_block(spec_of(*stored)) : Block{network};
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
}

Step Writer::write(const Ref& ref, const Planner& plan) {
  Step step;
  try {
    const Progress progress = [&](int /*attempts*/, bool may_have_written) { witness_.doubt(ref, may_have_written); };
    step = mode_ == BatchMode::check ? plan(read(ref))
                                     : converge(cluster_.store, ref, read(ref), plan, progress, cluster_.deadline);
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
  if (!is_write(step.action)) {
    return step;
  }
  if (mode_ == BatchMode::check) {
    const std::scoped_lock lock(mutex_);
    pretended_[ref.label()] = step.after ? std::make_optional(Stored{*step.after}) : std::nullopt;
  }
  witness_.wrote(ref, step.action);
  witness_.doubt(ref, false);
  return step;
}

void Writer::lower_handle(const Network& network, const std::string& handle,
                          const std::vector<const Allocation*>& wanted) {
  write(handle_ref(handle), [&](const std::optional<Stored>& current) -> Step {
    if (!current) {
      return {};
    }
    if (is_marked(*current)) {
      return deletion_of(*current);
    }
    // After the handle, which Calico raises before it allocates: a later allocation then fails our write.
    const Block block = read_block(network);
    const auto going = std::ranges::count(match_in(block, wanted).released, handle, &Allocation::handle);
    const auto staying = std::ranges::count(block.allocations, handle, &Allocation::handle) - going;
    Json spec = spec_of(*current);
    const Json& count = dig(spec, {"block", network.text()});
    // Never below what stays, so that doing this twice does no harm.
    if (going == 0 || !count.is_number_integer() || count <= staying) {
      return {};
    }
    if (const int64_t left = std::max<int64_t>(count.get<int64_t>() - going, staying); left > 0) {
      spec["block"][network.text()] = left;
    } else {
      spec["block"].erase(network.text());
    }
    return spec["block"].empty() ? deletion_of(*current) : update_of(*current, std::move(spec));
  });
}

// Calico writes the block first. A kill would then leave a handle that nothing leads to, and that looks like one whose
// allocation is under way. In this order the address stays leaked until the last write, and is found again.
Freed Writer::release_in(const Network& network, const std::vector<const Allocation*>& allocations) {
  std::set<std::string> handles;
  for (const Allocation* each : allocations) {
    if (mode_ == BatchMode::write && !each->handle.empty() && handles.insert(each->handle).second) {
      lower_handle(network, each->handle, allocations);
    }
  }
  Freed freed;
  const Step done = write(block_ref(network), [&](const std::optional<Stored>& current) -> Step {
    freed = current ? match_in(parse_block(spec_of(*current)), allocations) : Freed();
    if (freed.released.empty()) {
      return {};
    }
    std::vector<uint32_t> ordinals;
    std::ranges::transform(freed.released, std::back_inserter(ordinals), &Allocation::ordinal);
    Json spec = spec_of(*current);
    free_ordinals(spec, ordinals);
    const Block left = parse_block(spec);
    return left.is_empty() && left.affinity.empty() ? deletion_of(*current) : update_of(*current, std::move(spec));
  });
  // After a lost reply, the last plan saw what our own write had left.
  if (is_write(done.action)) {
    freed = match_in(parse_block(dig(*done.before, {"spec"})), allocations);
  }
  for (const Allocation* each : freed.released) {
    witness_.freed(each->address);
  }
  return freed;
}

Freed Writer::release(const Ledger& ledger, const std::vector<const Allocation*>& allocations) {
  std::map<Network, std::vector<const Allocation*>> by_block;
  for (const Allocation* each : allocations) {
    by_block[ledger.block_of(each->address)->network].push_back(each);
  }
  const std::vector<std::pair<Network, std::vector<const Allocation*>>> work(by_block.begin(), by_block.end());
  std::vector<Freed> parts(work.size());
  for_each_index(work.size(), [&](size_t index) { parts[index] = release_in(work[index].first, work[index].second); });
  Freed all;
  for (const Freed& part : parts) {
    std::ranges::copy(part.released, std::back_inserter(all.released));
    std::ranges::copy(part.taken_again, std::back_inserter(all.taken_again));
  }
  return all;
}

bool Writer::give_up(const Network& block, const std::string& claimant, Occupied occupied) {
  bool is_kept = false;
  write(block_ref(block), [&](const std::optional<Stored>& current) -> Step {
    is_kept = false;
    if (!current) {
      return {};
    }
    const Block now = parse_block(spec_of(*current));
    if (!now.is_deleted && !now.affinity.empty() && now.affinity != claimant) {
      return {};
    }
    if (now.is_empty()) {
      return deletion_of(*current);
    }
    is_kept = occupied == Occupied::keep;
    if (is_kept || now.affinity.empty()) {
      return {};
    }
    Json spec = spec_of(*current);
    drop_affinity(spec);
    return update_of(*current, std::move(spec));
  });
  return !is_kept;
}

bool Writer::give_up(const Affinity& affinity, Occupied occupied) {
  const auto is_leaving = [](const Stored& stored) {
    return is_marked(stored) || text_at(spec_of(stored), {"state"}) == leaving_state;
  };
  const auto set_state = [&](std::string_view state) {
    write(affinity.ref, [&](const std::optional<Stored>& current) -> Step {
      if (!current || is_marked(*current) || is_leaving(*current) == (state == leaving_state)) {
        return {};
      }
      Json spec = spec_of(*current);
      spec["state"] = state;
      return update_of(*current, std::move(spec));
    });
  };
  for (Retry retry(cluster_.deadline);;) {
    const Block before = read_block(affinity.block);
    if (occupied == Occupied::keep && before.affinity == affinity.claimant && !before.is_empty()) {
      return false;
    }
    // From here on, its node has to write both objects again before it allocates from the block.
    set_state(leaving_state);
    if (!give_up(affinity.block, affinity.claimant, occupied) &&
        read_block(affinity.block).affinity == affinity.claimant) {
      // An allocation got in first, and needs the block's route.
      set_state("confirmed");
      return false;
    }
    bool is_claimed_again = false;
    write(affinity.ref, [&](const std::optional<Stored>& current) {
      is_claimed_again = current && !is_leaving(*current);
      return current && !is_claimed_again ? deletion_of(*current) : Step();
    });
    if (!is_claimed_again) {
      return true;
    }
    retry.after(Error(ErrorKind::conflict, "its node keeps claiming the block. Stop the node's pods first.")
                    .about(affinity.ref.label()));
  }
}

}  // namespace tortie::ipam
