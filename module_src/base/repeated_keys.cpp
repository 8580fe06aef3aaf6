#include "base/repeated_keys.hpp"

#include <fmt/format.h>

#include "base/journal.hpp"

namespace tortie {

void RepeatedKeys::add(std::string_view key, size_t line) {
  constexpr size_t most_listed = 8;
  if (++count_ <= most_listed) {
    listed_.push_back(line == 0 ? quote(key) : fmt::format("{} (line {})", quote(key), line));
  }
}

void RepeatedKeys::report(const Origin& origin) const {
  if (count_ == 0 || origin.journal == nullptr) {
    return;
  }
  const std::string message = fmt::format(
      "{} has the duplicate key{} {}{}. Only the last value counts. If two manifests were joined, put --- between "
      "them.",
      origin.name, count_ == 1 ? "" : "s", join(listed_, ", "),
      count_ > listed_.size() ? fmt::format(" and {} more", count_ - listed_.size()) : "");
  if (origin.refuses_repeats) {
    throw Error(origin.error_kind, message);
  }
  origin.journal->warn(message);
}

}  // namespace tortie
