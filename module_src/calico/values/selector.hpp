#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace tortie {

/// A label selector in Calico's grammar.
class Selector {
 public:
  /// Throws `invalid_argument`, saying what is wrong and where. An empty text matches everything.
  explicit Selector(std::string_view text);

  /// `labels` is an object of strings, or null.
  [[nodiscard]] bool matches(const Json& labels) const;

  /// global() passes any labels, as all() does. In a namespaceSelector it means "in no namespace", and must stand
  /// alone.
  [[nodiscard]] bool is_global() const;
  [[nodiscard]] bool uses_global() const;

  struct Expression;

 private:
  std::shared_ptr<const Expression> root_;
};

/// What is wrong with a selector and where, or "" when it is sound.
std::string selector_error(std::string_view text);

}  // namespace tortie
