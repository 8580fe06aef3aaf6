#pragma once

#include <string_view>

#include "base/documents.hpp"
#include "base/text.hpp"

namespace tortie {

/// Gathers the keys that one text gives twice into one warning or error.
class RepeatedKeys {
 public:
  /// `line` counts from 1, and is 0 when it is not known.
  void add(std::string_view key, size_t line = 0);
  void report(const Origin& origin) const;

 private:
  Strings listed_;
  size_t count_ = 0;
};

}  // namespace tortie
