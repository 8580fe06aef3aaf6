#pragma once

#include "ansible/options.hpp"
#include "calico/change.hpp"
#include "task/task.hpp"

namespace tortie {

/// `definition`, `src` and `namespace`, and then a module's other options.
std::vector<Option> with_definition_options(std::vector<Option> others);

State state_option(const Task& task);

/// Reads whichever of `definition` and `src` the task has, by its `namespace` and `allow_unknown_fields`. The changes
/// are in the order given. A problem begins with its file, and a file that can't be parsed is one problem.
Definitions given_definitions(const Task& task, State state, Gaps gaps = Gaps::allow);

/// The same for documents that came another way.
Definitions definitions_in(const Task& task, const std::vector<Json>& documents, State state);

}  // namespace tortie
