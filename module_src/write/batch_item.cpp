#include "write/batch_item.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "calico/kinds/rules.hpp"

namespace tortie {

Wave chains_of(const std::vector<BatchItem>& items, const std::vector<size_t>& indexes) {
  Wave chains;
  std::map<std::string, size_t> places;
  for (const size_t index : indexes) {
    const auto [place, is_new] = places.try_emplace(items[index].change.ref.label(), chains.size());
    if (is_new) {
      chains.emplace_back();
    }
    chains[place->second].push_back(index);
  }
  return chains;
}

std::vector<Ref> references_of(const Kind& kind, const std::optional<Json>& resource) {
  const auto references = rules_of(kind).references;
  return resource && references != nullptr ? references(*resource) : std::vector<Ref>();
}

std::vector<Wave> write_order(const std::vector<BatchItem>& items) {
  enum class Turn { first, ordinary, last };
  std::set<std::pair<size_t, std::string>> named;
  for (const BatchItem& item : items) {
    for (const std::optional<Json>* resource : {&item.planned.before, &item.planned.after}) {
      for (const Ref& ref : references_of(*item.change.ref.kind, *resource)) {
        named.emplace(item.stage, ref.label());
      }
    }
  }
  std::map<std::pair<size_t, Turn>, std::vector<size_t>> turns;
  std::map<std::pair<size_t, std::string>, Turn> latest;
  for (size_t index = 0; index < items.size(); ++index) {
    const BatchItem& item = items[index];
    const std::pair object(item.stage, item.change.ref.label());
    Turn wanted = Turn::ordinary;
    if (named.contains(object)) {
      wanted = item.change.state == State::absent ? Turn::last : Turn::first;
    }
    // Never before an earlier change to the same object.
    Turn& turn = latest[object];
    turn = std::max(turn, wanted);
    turns[{item.stage, turn}].push_back(index);
  }
  std::vector<Wave> waves;
  waves.reserve(turns.size());
  for (const auto& [turn, indexes] : turns) {
    waves.push_back(chains_of(items, indexes));
  }
  return waves;
}

}  // namespace tortie
