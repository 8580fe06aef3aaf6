#pragma once

#include <string>

#include "base/deadline.hpp"
#include "base/text.hpp"

namespace tortie {

struct ProcessOutput {
  enum class End { exited, not_started, timed_out, too_much_output };
  End end = End::exited;
  /// The exit status, 128 plus a signal, or the errno when it could not be started.
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program without a shell or input. At the deadline it is killed, with its children.
ProcessOutput run_process(const Strings& command, const Strings& added_environment, const Deadline& deadline);

}  // namespace tortie
