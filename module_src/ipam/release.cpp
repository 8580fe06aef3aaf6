#include "ipam/release.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/values/selector.hpp"
#include "ipam/usage.hpp"

namespace tortie::ipam {
namespace {

/// "" for one that may go.
std::string reason_to_keep(const Allocation& allocation, const ReleaseRequest& request) {
  if (!allocation.is_leaked) {
    return allocation.is_live ? fmt::format("It is in use: it belongs to {}.", allocation.holder())
                              : fmt::format("It counts as in use: nothing shows that {} is gone.", allocation.holder());
  }
  if (request.min_age <= 0 || allocation.time == 0) {
    return "";
  }
  if (allocation.time == Allocation::unreadable_time) {
    return "Its timestamp can't be read, so it may be younger than min_age.";
  }
  const int64_t age = request.now - allocation.time;
  return static_cast<double>(age) < request.min_age
             ? fmt::format("It was allocated {} s ago, and min_age is {} s.", age, request.min_age)
             : "";
}

std::vector<const Allocation*> candidates_of(const Ledger& ledger, const ReleaseRequest& request) {
  std::vector<const Allocation*> found = allocations_in(ledger, {});
  const std::set<Address> named =
      request.addresses ? std::set(request.addresses->begin(), request.addresses->end()) : std::set<Address>();
  std::erase_if(found, [&](const Allocation* each) {
    return request.addresses ? !named.contains(each->address) || each->use == Use::cooling : !each->is_leaked;
  });
  return found;
}

/// As ensureConsistentAffinity: a node loses an empty block of a pool that no longer selects it.
void return_unselected_blocks(const Cluster& cluster, const Ledger& ledger, const Freed& freed, Writer& writer) {
  std::map<const Block*, int64_t> counts;
  for (const Allocation* each : freed.released) {
    counts[ledger.block_of(each->address)] += each->occupies() ? 1 : 0;
  }
  std::set<std::pair<Network, std::string>> unselected;
  for (const auto& [block, count] : counts) {
    const Pool* pool = ledger.pool_of(block->network);
    if (count < std::ranges::count_if(block->allocations, &Allocation::occupies) || pool == nullptr ||
        pool->selector.empty() || pool->selector == "all()" || !selector_error(pool->selector).empty() ||
        !is_valid_name(block->node())) {
      continue;
    }
    const auto node = cluster.store.get({&kinds::node, block->node()});
    if (node && !Selector(pool->selector).matches(dig(node->resource, {"metadata", "labels"}))) {
      unselected.emplace(block->network, block->affinity);
    }
  }
  if (unselected.empty()) {
    return;
  }
  const auto is_unselected = [&](const Affinity& each) { return unselected.contains({each.block, each.claimant}); };
  for (const Affinity& affinity : read_affinities(cluster, is_unselected)) {
    writer.give_up(affinity, Occupied::keep);
  }
}

}  // namespace

void release_addresses(const Cluster& cluster, const ReleaseRequest& request, Writer& writer,
                       const KeptListener& keep) {
  const bool is_forced = request.force && request.addresses;
  const Survey survey = is_forced ? Survey{.ledger = read_ledger(cluster.store)} : survey_cluster(cluster);
  const Ledger& ledger = survey.ledger;
  std::vector<const Allocation*> doomed;
  for (const Allocation* each : candidates_of(ledger, request)) {
    if (const std::string why = is_forced ? "" : reason_to_keep(*each, request); why.empty()) {
      doomed.push_back(each);
    } else {
      keep(each->address, why);
    }
  }
  const Freed freed = writer.release(ledger, doomed);
  for (const Allocation* each : freed.taken_again) {
    keep(each->address, "It was allocated again since it was read.");
  }
  return_unselected_blocks(cluster, ledger, freed, writer);

  for (const Damage& damage : ledger.damaged) {
    if (!request.addresses ||
        std::ranges::any_of(*request.addresses, [&](const Address& each) { return damage.may_overlap(alone(each)); })) {
      throw damage.error().adding("Nothing in it was freed.");
    }
  }
}

}  // namespace tortie::ipam
