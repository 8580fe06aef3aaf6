#include "base/deadline.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace tortie {

Deadline::Deadline(double seconds) : state_(std::make_shared<Shared>()) { state_->seconds = seconds; }

Deadline Deadline::within(double seconds) const {
  Deadline inner(std::min(seconds, remaining()));
  inner.state_->parent = state_;
  return inner;
}

double Deadline::remaining() const {
  for (const Shared* state = state_.get(); state != nullptr; state = state->parent.get()) {
    if (state->cancelled) {
      return 0;
    }
  }
  return std::max(0.0, state_->seconds - elapsed());
}

double Deadline::elapsed() const { return std::chrono::duration<double>(Clock::now() - state_->start).count(); }

int Deadline::poll_milliseconds() const { return static_cast<int>(std::ceil(std::min(remaining(), 0.05) * 1000)); }

bool Deadline::sleep(double seconds) const {
  for (const Deadline nap = within(seconds); !nap.expired();) {
    std::this_thread::sleep_for(std::chrono::milliseconds(nap.poll_milliseconds()));
  }
  return !expired();
}

}  // namespace tortie
