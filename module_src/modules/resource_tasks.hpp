#pragma once

#include "task/task.hpp"
#include "write/batch.hpp"

namespace tortie {

inline Batch::Mode batch_mode(const Task& task) { return task.mode.check ? Batch::Mode::check : Batch::Mode::write; }

/// A step in the form that Ansible's --diff shows, without the server's metadata.
Json diff_of(const Ref& ref, const Step& step);

/// " Did you mean ...?" for an object that is missing, or "".
std::string suggest_names(Datastore& store, const Ref& ref);

/// Throws `invalid_argument` unless the option holds a name that Calico would take.
const std::string& name_option(const Task& task, std::string_view option);

}  // namespace tortie
