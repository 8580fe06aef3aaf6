#pragma once

#include <string_view>
#include <vector>

#include "ansible/options.hpp"

namespace tortie {

class Task;

/// Whether a module takes the connection options. All take `timeout`.
enum class Reach { datastore, host };

/// Who calls a module. The roles' own modules stay out of the reference's main list.
enum class Audience { playbooks, roles };

/// A module's whole declaration. Each modules/calico_*.cpp defines one, and table.cpp lists them.
struct Module {
  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> description;
  Audience audience = Audience::playbooks;
  std::string_view version_added = "1.0.0";
  Reach reach = Reach::datastore;
  /// Whether it can change anything, and so has a diff.
  bool writes = false;
  std::vector<Option> options;
  std::vector<Returned> returns;
  /// May rewrite the task's arguments, which are not yet checked, before `timeout` is read from them.
  void (*prepare)(Json& arguments) = nullptr;
  void (*run)(Task& task) = nullptr;
};

}  // namespace tortie
