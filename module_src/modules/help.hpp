#pragma once

#include <string>

#include "task/module.hpp"

namespace tortie {

/// How to run one module by hand, or with null, the list of modules.
std::string usage(const Module* module);

/// Every module's declaration, from which the documentation is generated.
Json describe_modules();

}  // namespace tortie
