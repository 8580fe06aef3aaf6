#pragma once

#include "write/write_loop.hpp"

namespace tortie {

/// One change of a batch, and what is known of it so far.
struct BatchItem {
  Change change;
  size_t stage = 0;
  /// Whether `stored` has been read.
  bool is_read = false;
  std::optional<Stored> stored;
  Step planned;
  /// An earlier item writes the same object, so `planned` rests on a forecast and not on `stored`.
  bool follows_another = false;
};

/// The indexes of the items that change one object, in order.
using Chain = std::vector<size_t>;
/// Chains that may overlap.
using Wave = std::vector<Chain>;

/// One chain for each object among those items.
Wave chains_of(const std::vector<BatchItem>& items, const std::vector<size_t>& indexes);

/// The objects that a resource names. None for a missing one.
std::vector<Ref> references_of(const Kind& kind, const std::optional<Json>& resource);

/// The order in which planned items are written. Stages follow each other. Within one, an object that another names is
/// written before it, and deleted after it.
std::vector<Wave> write_order(const std::vector<BatchItem>& items);

}  // namespace tortie
