#pragma once

#include "guard/subject.hpp"

namespace tortie::guard {

/// One finding for each two pools that share addresses.
Findings overlapping_pools(const Objects& pools);

}  // namespace tortie::guard
