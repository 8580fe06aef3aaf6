#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/deadline.hpp"
#include "base/error.hpp"

namespace tortie {

/// Follows one pass over many objects, to tell a `timeout` that is too short for them from a server that fails.
/// Any thread may use it.
class Pace {
 public:
  /// `verb` completes "... after 3 of 9 objects were", and `advice` follows that sentence.
  Pace(Deadline deadline, size_t total, std::string verb, std::string advice);

  /// Does the work for one object, and counts it unless it throws. When time runs out, the error says how far we got.
  void step(const std::function<void()>& work);
  /// Counts an object that needed no work.
  void count() { ++done_; }
  /// Throws unless there is time for a step like the last. A write that is cut short has an unknown outcome.
  void require_time() const;
  /// Says how far we have got by now.
  [[nodiscard]] Error ran_out() const;

 private:
  Deadline deadline_;
  size_t total_;
  std::string verb_;
  std::string advice_;
  std::atomic<size_t> done_ = 0;
  std::atomic<double> last_seconds_ = 0;
};

}  // namespace tortie
