#pragma once

#include <map>

#include "write/batch_item.hpp"

namespace tortie {

/// Which objects a batch deletes when none of its changes names them.
struct Pruning {
  std::string owner;
  /// Only objects in this namespace. Empty means the whole cluster.
  std::string in_namespace = {};
  /// Only these kinds. Empty means all that have an owner.
  std::vector<const Kind*> kinds = {};
  /// Whether the deletions of one rank are made at once.
  bool overlaps = false;
};

/// The deletions that follow the planned `items`, in their order and with stages from 0. One whose object is built in
/// or still named is planned as `skipped`, with a warning. Throws when a kind can't be listed.
std::vector<BatchItem> plan_pruning(Datastore& store, const Pruning& pruning, const std::vector<BatchItem>& items,
                                    Journal& journal);

/// Plans as `skipped`, with a warning, the deletions whose Ref's label is among `reasons`.
void spare(std::vector<BatchItem>& deletions, const std::map<std::string, std::string>& reasons, Journal& journal);

/// That warning.
std::string not_pruned(const Ref& ref, std::string_view reason);

}  // namespace tortie
