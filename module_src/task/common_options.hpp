#pragma once

#include "task/module.hpp"

namespace tortie {

/// A module's own options, followed by those that it shares with the others.
std::vector<Option> all_options(const Module& module);

/// The keys that every result has, followed by the module's own.
std::vector<Returned> all_returns(const Module& module);

inline constexpr double longest_timeout = 7 * 24 * 60 * 60;

struct ModuleOptions {
  /// Every option under its real name, null when unset.
  Json values;
  /// Whether the user chose the `timeout` among them.
  bool has_timeout = false;
};

/// Checks a task's options, and spreads the dict `connection` beneath them.
ModuleOptions read_module_options(const Module& module, Json given, Journal& journal);

/// Checks a dict of connection options alone.
Json read_connection_options(Json given, Journal& journal);

}  // namespace tortie
