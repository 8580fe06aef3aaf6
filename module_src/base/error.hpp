#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tortie {

/// The `error_kind` of a failed result. The names are public.
enum class ErrorKind {
  invalid_argument,
  config,
  tls,
  auth,
  forbidden,
  not_found,
  rejected,
  unsupported,
  version,
  protocol,
  harmful,
  in_use,
  internal,
  dns,
  connect,
  timeout,
  unavailable,
  conflict,
};

std::string_view name_of(ErrorKind kind);

/// Whether waiting may cure it. These are retried until the deadline; the others fail at once.
bool is_transient(ErrorKind kind);

/// The only exception that we throw. Its text names the cause and the next step, and holds no secret.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, double retry_after = 0)
      : std::runtime_error(message), kind_(kind), retry_after_(retry_after) {}

  /// The same error, marked as one that asking for less would avoid.
  static Error too_large(Error error);
  /// The same error, marked as the task's own `timeout` running out, through no fault of a server.
  static Error out_of_time(Error error);

  [[nodiscard]] bool is_out_of_time() const { return out_of_time_; }
  [[nodiscard]] bool is_too_large() const { return too_large_; }
  [[nodiscard]] ErrorKind kind() const { return kind_; }
  /// The seconds that the server asked us to wait, or 0.
  [[nodiscard]] double retry_after() const { return retry_after_; }
  /// The same error, as "subject: message".
  [[nodiscard]] Error about(std::string_view subject) const;
  /// The same error, with another sentence after it.
  [[nodiscard]] Error adding(std::string_view sentence) const;

 private:
  [[nodiscard]] Error reworded(const std::string& message) const;

  ErrorKind kind_;
  double retry_after_;
  bool too_large_ = false;
  bool out_of_time_ = false;
};

}  // namespace tortie
