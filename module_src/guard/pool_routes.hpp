#pragma once

#include "guard/subject.hpp"

namespace tortie::guard {

/// Pools whose pods can't reach those on other nodes, whatever the BGP sessions.
Findings check_pool_routes(View& view);

}  // namespace tortie::guard
