#include "write/order.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace {

int turn_of(const Change& change, int rank) { return change.state == State::absent ? -rank : rank; }

void sort_by_rank(std::vector<Change>& changes, Sorting sorting) {
  if (sorting == Sorting::every_kind && !changes.empty() && changes.front().state == State::absent) {
    std::ranges::reverse(changes);
  }
  std::vector<Change*> places;
  std::multimap<int, Change> sorted;
  for (Change& change : changes) {
    const WriteRules& rules = rules_of(*change.ref.kind);
    if (sorting == Sorting::every_kind || rules.is_policy) {
      places.push_back(&change);
      const int turn = turn_of(change, rules.rank);
      sorted.emplace(turn, std::move(change));
    }
  }
  auto next = sorted.begin();
  for (Change* place : places) {
    *place = std::move((next++)->second);
  }
}

}  // namespace

void add_by_rank(Batch& batch, std::vector<Change> changes, Sorting sorting, Overlap overlap) {
  if (overlap == Overlap::no) {
    sort_by_rank(changes, sorting);
    batch.add_in_order(std::move(changes));
    return;
  }
  // The other kinds share one stage, within which the batch itself puts a filter before its peers. It is the first,
  // since the labels of Nodes and Felix's failsafe ports decide what a host endpoint blocks.
  constexpr int before_policy = -std::numeric_limits<int>::max();
  std::map<int, std::vector<Change>> stages;
  for (Change& change : changes) {
    const WriteRules& rules = rules_of(*change.ref.kind);
    const int turn = turn_of(change, rules.is_policy ? rules.rank : before_policy);
    stages[turn].push_back(std::move(change));
  }
  for (auto& [turn, stage] : stages) {
    batch.add_stage(std::move(stage));
  }
}

}  // namespace tortie
