#pragma once

#include <cstddef>
#include <functional>

namespace tortie {

/// Calls `work` with each index below `count`, overlapping the calls where there are enough to repay more connections.
/// Once one throws no more are begun, and the exception of the lowest index is thrown when the rest have ended.
void for_each_index(size_t count, const std::function<void(size_t index)>& work);

}  // namespace tortie
