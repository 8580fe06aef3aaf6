#include "write/pace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tortie {

Pace::Pace(Deadline deadline, size_t total, std::string verb, std::string advice)
    : deadline_(std::move(deadline)), total_(total), verb_(std::move(verb)), advice_(std::move(advice)) {}

Error Pace::ran_out() const {
  return Error::out_of_time({ErrorKind::timeout, fmt::format("`timeout` ran out after {} of {} objects were {}. {}",
                                                             done_.load(), total_, verb_, advice_)});
}

void Pace::require_time() const {
  constexpr double most_held_back = 0.5;
  if (last_seconds_ > 0 && deadline_.remaining() <= std::min(2 * last_seconds_, most_held_back)) {
    throw ran_out();
  }
}

void Pace::step(const std::function<void()>& work) {
  const double start = deadline_.elapsed();
  try {
    work();
  } catch (const Error& error) {
    if (error.is_out_of_time() && total_ > 1) {
      throw ran_out();
    }
    throw;
  }
  last_seconds_ = deadline_.elapsed() - start;
  ++done_;
}

}  // namespace tortie
