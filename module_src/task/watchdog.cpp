#include "task/watchdog.hpp"

#include <csignal>
#include <thread>

namespace tortie {
namespace {

/// Time for the run to notice the deadline itself, and report the real cause.
constexpr double grace_seconds = 0.6;

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    sigaddset(&signals, number);
  }
  return signals;
}

}  // namespace

Watchdog::Watchdog(Deadline deadline, std::function<void()> on_overrun)
    : deadline_(std::move(deadline)), on_overrun_(std::move(on_overrun)) {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::thread(&Watchdog::run, this).detach();
}

void Watchdog::watch(const Deadline& deadline) {
  const std::scoped_lock lock(mutex_);
  deadline_ = deadline;
  if (signal_ != nullptr) {
    deadline_.cancel();
  }
}

bool Watchdog::expired() {
  const std::scoped_lock lock(mutex_);
  if (signal_ != nullptr) {
    deadline_.cancel();
  }
  return deadline_.expired();
}

void Watchdog::run() {
  const sigset_t signals = stop_signals();
  const timespec tick{0, 50'000'000};
  while (!expired()) {
    if (const int number = sigtimedwait(&signals, nullptr, &tick); number > 0) {
      signal_ = number == SIGTERM ? "SIGTERM" : (number == SIGINT ? "SIGINT" : "SIGHUP");
    }
  }
  std::this_thread::sleep_for(std::chrono::duration<double>(grace_seconds));
  on_overrun_();
}

}  // namespace tortie
