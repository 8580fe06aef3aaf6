#pragma once

#include "write/batch.hpp"

namespace tortie {

/// Which changes the rank of their kind moves. A lower rank is written first, and deleted last.
enum class Sorting {
  /// Tiers, sets, policies and host endpoints change places among themselves. The others stay as their author put them.
  policy_kinds,
  /// Deletions of one rank are reversed too, so that they undo the writing step by step.
  every_kind,
};

/// Whether writes that don't depend on each other may be made at once.
enum class Overlap { no, yes };

/// Adds changes that either all write or all delete, so that an object exists for as long as those that use it, and a
/// host's policies for as long as its endpoint. Nothing of a later rank is written after a write has failed.
void add_by_rank(Batch& batch, std::vector<Change> changes, Sorting sorting, Overlap overlap);

}  // namespace tortie
