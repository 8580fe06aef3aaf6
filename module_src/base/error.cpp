#include "base/error.hpp"

#include <fmt/format.h>

#include <array>

namespace tortie {

std::string_view name_of(ErrorKind kind) {
  static constexpr std::array<std::string_view, 18> names{
      "invalid_argument", "config",      "tls",     "auth",     "forbidden",   "not_found",
      "rejected",         "unsupported", "version", "protocol", "harmful",     "in_use",
      "internal",         "dns",         "connect", "timeout",  "unavailable", "conflict"};
  static_assert(names.size() == static_cast<size_t>(ErrorKind::conflict) + 1);
  return names.at(static_cast<size_t>(kind));
}

bool is_transient(ErrorKind kind) { return kind >= ErrorKind::dns; }

Error Error::too_large(Error error) {
  error.too_large_ = true;
  return error;
}

Error Error::out_of_time(Error error) {
  error.out_of_time_ = true;
  return error;
}

Error Error::reworded(const std::string& message) const {
  Error error(kind_, message, retry_after_);
  error.too_large_ = too_large_;
  error.out_of_time_ = out_of_time_;
  return error;
}

Error Error::about(std::string_view subject) const { return reworded(fmt::format("{}: {}", subject, what())); }

Error Error::adding(std::string_view sentence) const {
  return sentence.empty() ? *this : reworded(fmt::format("{} {}", what(), sentence));
}

}  // namespace tortie
