#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

namespace tortie {

/// A point in time after which nothing may block. Copies share their cancellation.
class Deadline {
 public:
  explicit Deadline(double seconds);

  /// One that ends after `seconds` or with this one, and that can be cancelled on its own.
  [[nodiscard]] Deadline within(double seconds) const;
  /// Ends this deadline, and those made from it, now. Any thread may call it.
  void cancel() const { state_->cancelled = true; }
  /// Moves the end to `seconds` after the start, if that is later. Copies, and those made from it, follow.
  void extend_to(double seconds) const;

  /// Ends it after `seconds` from now, until the result is destroyed. Not for the task's own, which the watchdog has.
  [[nodiscard]] std::shared_ptr<void> shortened(double seconds) const;

  /// Seconds left, never negative.
  [[nodiscard]] double remaining() const;
  [[nodiscard]] bool expired() const { return remaining() <= 0; }
  [[nodiscard]] bool cancelled() const;
  [[nodiscard]] double elapsed() const;
  /// The length of the outermost deadline, which is the task's, once that much time has passed.
  [[nodiscard]] std::optional<double> spent_timeout() const;
  /// The longest that one poll() may block and still notice a cancellation soon.
  [[nodiscard]] int poll_milliseconds() const;
  /// Sleeps, and says whether any time is left afterwards.
  [[nodiscard]] bool sleep(double seconds) const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Shared {
    [[nodiscard]] double elapsed() const { return std::chrono::duration<double>(Clock::now() - start).count(); }

    Clock::time_point start = Clock::now();
    std::atomic<double> seconds = 0;
    std::atomic<bool> cancelled = false;
    std::shared_ptr<const Shared> parent;
  };
  std::shared_ptr<Shared> state_;
};

}  // namespace tortie
