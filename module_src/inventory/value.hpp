#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// A scalar as a template would print it, or "" for null. Throws `invalid_argument` for a list or a dict.
std::string variable_text(const Json& value, const std::string& what);

/// The value of a setting, and where it comes from. A reader throws `invalid_argument` when it has the wrong form.
struct Value {
  Json json;
  /// The variable that gave it, or else the one that would.
  std::string variable;
  /// Whose it is, where each host has its own.
  std::string host;
  /// False for a default.
  bool is_set = false;
  /// Whether a variable that would have counted can't be evaluated.
  bool in_doubt = false;

  [[nodiscard]] std::string text() const;
  /// Null and an empty text are false.
  [[nodiscard]] bool flag() const;
  /// Like Ansible's bool filter: what is no boolean is false.
  [[nodiscard]] bool is_true() const;
  /// Nothing for "auto".
  [[nodiscard]] std::optional<bool> choice() const;
  /// From 0 to a week.
  [[nodiscard]] double seconds() const;
  /// A whole number from 0.
  [[nodiscard]] size_t count() const;
  /// A list, which may be nested, or one text with commas.
  [[nodiscard]] Strings list() const;
  /// The text, which must be one of `words`.
  [[nodiscard]] std::string one_of(const Strings& words) const;

 private:
  [[nodiscard]] std::string label() const;
  [[noreturn]] void refuse(std::string_view wanted) const;
};

}  // namespace tortie
