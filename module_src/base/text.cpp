#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace tortie {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

/// The longest prefix within `limit` bytes that splits no UTF-8 character.
std::string_view cut(std::string_view text, size_t limit) {
  while (limit > 0 && limit < text.size() && (static_cast<unsigned char>(text[limit]) & 0xc0U) == 0x80U) {
    --limit;
  }
  return text.substr(0, limit);
}

/// How far apart two names are, or nothing when they are unrelated.
std::optional<size_t> name_distance(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) {
    std::swap(a, b);
  }
  // A host name beside its fully qualified form is the commonest mix-up.
  if (b.starts_with(a) && (a.size() == b.size() || b[a.size()] == '.')) {
    return 0;
  }
  const size_t allowed = std::clamp<size_t>(b.size() / 3, 1, 3);
  if (b.size() - a.size() <= allowed) {
    if (const size_t distance = edit_distance(a, b); distance <= allowed) {
      return distance;
    }
  }
  if (a.size() >= 4 && contains(b, a)) {
    return 3 + b.size() - a.size();
  }
  return std::nullopt;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') {
      c = static_cast<char>(c - 'A' + 'a');
    }
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool has_control_characters(std::string_view text) { return std::ranges::any_of(text, is_control); }

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty()) {
      parts.emplace_back(part);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = lower(trim(text));
  for (const char* yes : {"true", "yes", "on", "y", "t", "1"}) {
    if (word == yes) {
      return true;
    }
  }
  for (const char* no : {"false", "no", "off", "n", "f", "0"}) {
    if (word == no) {
      return false;
    }
  }
  return std::nullopt;
}

std::string excerpt(std::string_view text, size_t limit) {
  text = trim(text);
  std::string result(cut(text, limit));
  std::ranges::replace_if(result, is_control, ' ');
  return text.size() > limit ? result + "..." : result;
}

std::string quote(std::string_view text) {
  constexpr size_t limit = 260;
  std::string result = "'";
  for (const char c : cut(text, limit)) {
    if (c == '\n') {
      result += "\\n";
    } else if (is_control(c)) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    } else {
      result += c;
    }
  }
  return result + (text.size() > limit ? "...'" : "'");
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

Strings near_names(std::string_view given, const Strings& candidates) {
  if (given.empty() || given.size() > 512) {
    return {};
  }
  const std::string wanted = lower(given);
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const std::string& candidate : candidates) {
    if (const auto distance = name_distance(wanted, lower(candidate))) {
      ranked.emplace_back(*distance, candidate);
    }
  }
  std::ranges::sort(ranked);
  Strings names;
  for (auto& [distance, name] : ranked) {
    if (names.size() < 3 && distance <= ranked.front().first + 1) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

std::string did_you_mean(std::string_view given, const Strings& candidates) {
  Strings names = near_names(given, candidates);
  std::ranges::transform(names, names.begin(), quote);
  return names.empty() ? "" : fmt::format(" Did you mean {}?", join(names, " or "));
}

}  // namespace tortie
