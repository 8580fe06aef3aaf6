#include "calico/schema/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/limits.hpp"

namespace tortie {

void Problems::bad_value(std::string_view path, const Json& value, std::string_view rule) {
  const std::string shown = value.is_string() ? quote(value.get_ref<const std::string&>()) : excerpt(to_text(value));
  add(fmt::format("{}: {}", path, shown), rule);
}

void Problems::add(std::string_view path, std::string_view sentence) {
  if (!full()) {
    const bool closed = sentence.ends_with('?') || sentence.ends_with('.');
    lines_.push_back(fmt::format("{}: {} {}{}", subject_, path, sentence, closed ? "" : "."));
  }
}

bool Problems::full() const { return lines_.size() > limits::listed_problems; }

std::string member_path(std::string_view path, std::string_view key) {
  if (key.empty() || key.size() > 64 || has_control_characters(key) ||
      key.find_first_of(" ./") != std::string_view::npos) {
    return fmt::format("{}[{}]", path, quote(key));
  }
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
}

std::string item_path(std::string_view path, size_t index) { return fmt::format("{}[{}]", path, index); }

Error refusal(const Strings& problems, ErrorKind kind) {
  if (problems.size() == 1) {
    return {kind, problems.front() + " Nothing was written."};
  }
  const auto listed = std::span(problems).first(std::min(problems.size(), limits::listed_problems));
  return {kind,
          fmt::format("{}{} problems, so nothing was written:\n- {}",
                      listed.size() < problems.size() ? "More than " : "", listed.size(), fmt::join(listed, "\n- "))};
}

}  // namespace tortie
