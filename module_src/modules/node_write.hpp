#pragma once

#include "modules/guarding.hpp"

namespace tortie {

/// What to do while a Node has not registered.
enum class MissingNode { fail, wait };

/// Changes one Node, and sets `changed`, `action`, `attempts`, `resource` and `diff`.
void write_node(Task& task, const Change& change, MissingNode missing, const Guarding& guarding);

}  // namespace tortie
