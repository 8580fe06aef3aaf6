#pragma once

#include <functional>

#include "base/error.hpp"

namespace tortie {

/// Calls `report` after `work`, also when that fails: what was written by then belongs in the result.
inline void work_and_report(const std::function<void()>& work, const std::function<void()>& report) {
  try {
    work();
  } catch (const Error&) {
    report();
    throw;
  }
  report();
}

}  // namespace tortie
