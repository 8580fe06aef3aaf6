#pragma once

#include "write/batch.hpp"

namespace tortie {

/// One line of what a batch changed, or would: "Created BGPPeer a and b. Updated Node w1."
std::string summarise(const std::vector<Outcome>& outcomes, BatchMode mode);

}  // namespace tortie
