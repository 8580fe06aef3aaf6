#pragma once

#include "write/batch.hpp"

namespace tortie {

/// Definitions that undo a batch, the last write first.
struct Rollback {
  /// The objects that were changed or deleted, as they were. What the batch added to them is null, so that `present`
  /// restores them: a Node can't be replaced.
  Json previous = Json::array();
  /// The names of the new objects, for `absent`.
  Json created = Json::array();
};

/// Of all that the batch wrote or may have written, or in check mode would.
Rollback rollback_of(const Batch& batch);

}  // namespace tortie
