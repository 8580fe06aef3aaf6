#include "base/deadline.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace tortie {

Deadline::Deadline(double seconds) : state_(std::make_shared<Shared>()) { state_->seconds = seconds; }

Deadline Deadline::within(double seconds) const {
  Deadline inner(seconds);
  inner.state_->parent = state_;
  return inner;
}

void Deadline::extend_to(double seconds) const { state_->seconds = std::max(state_->seconds.load(), seconds); }

std::shared_ptr<void> Deadline::shortened(double seconds) const {
  const double whole = state_->seconds;
  state_->seconds = std::min(whole, elapsed() + seconds);
  return {nullptr, [state = state_, whole](void* /*nothing*/) { state->seconds = whole; }};
}

double Deadline::remaining() const {
  double left = HUGE_VAL;
  for (const Shared* state = state_.get(); state != nullptr; state = state->parent.get()) {
    left = std::min(left, state->cancelled ? 0 : state->seconds - state->elapsed());
  }
  return std::max(0.0, left);
}

bool Deadline::cancelled() const {
  const Shared* state = state_.get();
  while (state != nullptr && !state->cancelled) {
    state = state->parent.get();
  }
  return state != nullptr;
}

double Deadline::elapsed() const { return state_->elapsed(); }

std::optional<double> Deadline::spent_timeout() const {
  const Shared* outermost = state_.get();
  while (outermost->parent) {
    outermost = outermost->parent.get();
  }
  const double seconds = outermost->seconds;
  return outermost->elapsed() >= seconds ? std::optional(seconds) : std::nullopt;
}

int Deadline::poll_milliseconds() const { return static_cast<int>(std::ceil(std::min(remaining(), 0.05) * 1000)); }

bool Deadline::sleep(double seconds) const {
  for (const Deadline nap = within(seconds); !nap.expired();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(nap.poll_milliseconds()));
  }
  return !expired();
}

}  // namespace tortie
