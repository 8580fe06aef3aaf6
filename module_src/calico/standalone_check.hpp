#pragma once

#include "calico/change.hpp"

namespace tortie {

/// All that is wrong with some definitions in a release, each by itself and among each other, as far as that can be
/// told without a cluster. A definition that may create its object is judged as if it did. Some of the problems are
/// only warnings.
ProblemList check_standalone(Definitions definitions, int release);

}  // namespace tortie
