#pragma once

#include "modules/guarding.hpp"

namespace tortie {

inline BatchMode batch_mode(const Task& task) { return task.mode.check ? BatchMode::check : BatchMode::write; }

/// An empty batch on the task's datastore, under its deadline. It can delete pools.
Batch new_batch(Task& task);

/// What run_batch puts in a result besides the usual.
struct BatchReturns {
  /// The objects that exist afterwards, as `resources`.
  bool resources = false;
  /// Outcomes that are `failed` or `untried`. Without them, `outcomes` goes as far as the batch got.
  bool unfinished = true;
};

/// Runs a batch in the task's mode, behind the guard. Sets `changed` and `outcomes`, and `diff` under --diff, also when
/// it throws.
void run_batch(Task& task, Batch& batch, const Guarding& guarding, const BatchReturns& returns = {});

/// An item of `outcomes`.
Json outcome_entry(const Outcome& outcome);

/// A step in the form that Ansible's --diff shows, without the server's metadata.
Json diff_of(const Ref& ref, const Step& step);

/// Throws `invalid_argument` unless the option holds a name that Calico would take.
const std::string& name_option(const Task& task, std::string_view option);

}  // namespace tortie
