#pragma once

#include "inventory/inventory.hpp"

namespace tortie {

/// A sentence for each variable or group that looks misspelt, and for `peers` that nothing turns on. It judges the
/// hosts that were gathered.
Strings likely_mistakes(const Inventory& inventory);

}  // namespace tortie
