#pragma once

#include "task/module.hpp"

namespace tortie {

const std::vector<Module>& all_modules();

}  // namespace tortie
