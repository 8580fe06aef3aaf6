#pragma once

#include "task/module.hpp"

namespace tortie {

/// A module's own options, followed by those that it shares with the others.
std::vector<Option> all_options(const Module& module);

/// The keys that every result has, followed by the module's own.
std::vector<Returned> all_returns(const Module& module);

/// Checks a task's options, and spreads the dict `connection` beneath them.
Json read_module_options(const Module& module, Json given, Journal& journal);

}  // namespace tortie
