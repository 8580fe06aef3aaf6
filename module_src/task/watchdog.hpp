#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "base/deadline.hpp"

namespace tortie {

/// Ends the run when something blocks past the deadline, and turns SIGTERM, SIGINT and SIGHUP into a cancellation.
/// It lives as long as the process. Create it before any other thread, which then inherit its signal mask.
class Watchdog {
 public:
  /// `on_overrun` is called on the watchdog's thread, and must end the process.
  Watchdog(Deadline deadline, std::function<void()> on_overrun);

  void watch(const Deadline& deadline);
  /// The name of the signal that cancelled the deadline, or null.
  [[nodiscard]] const char* signal() const { return signal_; }

 private:
  void run();
  bool expired();

  std::mutex mutex_;
  Deadline deadline_;
  std::function<void()> on_overrun_;
  std::atomic<const char*> signal_ = nullptr;
};

}  // namespace tortie
