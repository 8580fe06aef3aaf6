#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// Collects what is wrong with one object, a line for each problem.
class Problems {
 public:
  /// `subject` begins each line: "IPPool blue".
  explicit Problems(std::string subject) : subject_(std::move(subject)) {}

  /// "IPPool blue: spec.blockSize: 99 must be between 20 and 32."
  void bad_value(std::string_view path, const Json& value, std::string_view rule);
  /// "IPPool blue: spec.cidr is required."
  void add(std::string_view path, std::string_view sentence);

  /// Whether there are more than a message can hold, so that looking further is wasted.
  [[nodiscard]] bool full() const;
  [[nodiscard]] const Strings& lines() const { return lines_; }

 private:
  std::string subject_;
  Strings lines_;
};

/// "spec" and "cidr" give "spec.cidr". A key that is no plain word is quoted.
std::string member_path(std::string_view path, std::string_view key);
std::string item_path(std::string_view path, size_t index);

/// The failure of a batch with these problems.
Error refusal(const Strings& problems, ErrorKind kind = ErrorKind::invalid_argument);

}  // namespace tortie
