#pragma once

#include <string>

#include "base/json.hpp"

namespace tortie {

/// What Ansible hands a binary module.
struct Invocation {
  /// Without its collection. Empty when the arguments don't say.
  std::string module;
  /// The task's own options, unchecked.
  Json options;
  bool check_mode = false;
  bool diff = false;
  int verbosity = 0;
  /// From our action plugin: `is_ssh` for the task's connection, and the hosts' ssh `ports`.
  Json login;
};

/// Reads the arguments file, or standard input for "-".
Invocation read_invocation(const std::string& path);

/// The module that a program's name stands for. Ansible uploads it as AnsiballZ_NAME.
std::string module_named_by(std::string_view program);

}  // namespace tortie
