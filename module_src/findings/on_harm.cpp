#include "findings/on_harm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace tortie {

OnHarm parse_on_harm(std::string_view word) {
  const auto found = std::ranges::find(on_harm_words, word);
  if (found == on_harm_words.end()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("on_harm is {}, and must be one of {}.", quote(word), join(on_harm_words, ", ")));
  }
  return static_cast<OnHarm>(found - on_harm_words.begin());
}

}  // namespace tortie
