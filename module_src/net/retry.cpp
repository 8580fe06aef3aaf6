#include "net/retry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace tortie {

double backoff_seconds(const Error& error, int failures, double jitter) {
  const double growth = std::ldexp(1.0, std::min(failures - 1, 16));
  // A conflict costs the server little, and a busy object has only short quiet spells.
  if (error.kind() == ErrorKind::conflict) {
    return jitter * std::min(0.01 * growth, 0.2);
  }
  return error.retry_after() + (0.5 + jitter / 2) * std::min(0.05 * growth, 1.0);
}

Retry::Retry(Deadline deadline)
    : deadline_(std::move(deadline)), first_start_(deadline_.elapsed()), attempt_start_(first_start_) {}

bool Retry::was_cut_short(const Error& error) const {
  return last_ && deadline_.expired() && (error.kind() == ErrorKind::timeout || error.kind() == ErrorKind::dns) &&
         deadline_.elapsed() - attempt_start_ < 1;
}

void Retry::after(const Error& error) {
  thread_local std::minstd_rand random(std::random_device{}());
  if (!was_cut_short(error)) {
    last_ = error;
  }
  const double pause = backoff_seconds(error, ++failures_, std::uniform_real_distribution<double>()(random));
  // A write that the deadline interrupts has an unknown outcome, so don't begin an attempt that can't finish.
  const double needed = std::clamp(2 * (deadline_.elapsed() - attempt_start_), 0.05, 0.5);
  const double spare = deadline_.remaining() - needed;
  if (spare <= error.retry_after() || !deadline_.sleep(std::min(pause, spare))) {
    throw_last();
  }
  attempt_start_ = deadline_.elapsed();
}

void Retry::give_up(const Error& error) const {
  if (was_cut_short(error)) {
    throw_last();
  }
  throw Error(error);
}

void Retry::throw_last() const {
  if (last_->is_out_of_time()) {
    throw Error(*last_);
  }
  throw last_->adding(fmt::format("({} attempt{} in {:.1f} s)", failures_, failures_ == 1 ? "" : "s",
                                  deadline_.elapsed() - first_start_));
}

}  // namespace tortie
