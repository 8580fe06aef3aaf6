#pragma once

#include <optional>

#include "base/deadline.hpp"
#include "base/error.hpp"

namespace tortie {

/// The seconds to wait after the `failures`-th failure in a row. `jitter` is in [0, 1).
double backoff_seconds(const Error& error, int failures, double jitter);

/// Paces attempts until the deadline, and remembers the last real cause.
class Retry {
 public:
  explicit Retry(Deadline deadline);

  /// Notes a failed attempt and sleeps. Throws the last real cause when there is no time for another.
  void after(const Error& error);
  /// Throws `error`, unless the deadline merely cut this attempt short: then the cause before it.
  [[noreturn]] void give_up(const Error& error) const;

 private:
  [[nodiscard]] bool was_cut_short(const Error& error) const;
  [[noreturn]] void throw_last() const;

  Deadline deadline_;
  double first_start_;
  double attempt_start_;
  int failures_ = 0;
  std::optional<Error> last_;
};

/// Calls `attempt` until it stops throwing transient errors.
template <typename Attempt>
auto retrying(const Deadline& deadline, const Attempt& attempt) {
  for (Retry retry(deadline);;) {
    try {
      return attempt();
    } catch (const Error& error) {
      if (!is_transient(error.kind())) {
        throw;
      }
      retry.after(error);
    }
  }
}

}  // namespace tortie
