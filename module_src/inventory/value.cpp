#include "inventory/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace tortie {

std::string variable_text(const Json& value, const std::string& what) {
  if (value.is_structured()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is {}, and must be one value.", what, type_word(value)));
  }
  if (value.is_string()) {
    return value.get<std::string>();
  }
  if (value.is_boolean()) {
    return value == true ? "True" : "False";
  }
  return value.is_null() ? "" : to_text(value);
}

std::string Value::label() const { return host.empty() ? variable : fmt::format("Host {}: {}", quote(host), variable); }

void Value::refuse(std::string_view wanted) const {
  throw Error(ErrorKind::invalid_argument, fmt::format("{} is {}, and must be {}.", label(), quote(text()), wanted));
}

std::string Value::text() const { return variable_text(json, json.is_structured() ? label() : ""); }

bool Value::flag() const {
  const std::string word = text();
  const auto parsed = parse_boolean(word.empty() ? "false" : trim(word));
  if (!parsed) {
    refuse("true or false");
  }
  return *parsed;
}

bool Value::is_true() const { return !json.is_structured() && parse_boolean(trim(text())).value_or(false); }

std::optional<bool> Value::choice() const {
  if (json.is_null() || lower(text()) == "auto") {
    return std::nullopt;
  }
  const auto parsed = parse_boolean(trim(text()));
  if (!parsed) {
    refuse("auto, true or false");
  }
  return parsed;
}

double Value::seconds() const {
  constexpr double week = 7 * 24 * 60 * 60;
  const std::string written(trim(text()));
  const char* end = written.data() + written.size();
  double number = 0;
  const auto [stop, failure] = std::from_chars(written.data(), end, number);
  const bool in_range = number >= 0 && number <= week;
  if (failure != std::errc() || stop != end || !in_range) {
    refuse(fmt::format("a number of seconds from 0 to {}", week));
  }
  return number;
}

size_t Value::count() const {
  const auto number = parse_integer(trim(text()));
  if (!number || *number < 0) {
    refuse("a whole number, at least 0");
  }
  return static_cast<size_t>(*number);
}

Strings Value::list() const {
  Strings items;
  std::vector<const Json*> pending = {&json};
  while (!pending.empty()) {
    const Json* next = pending.back();
    pending.pop_back();
    if (next->is_array()) {
      std::transform(next->rbegin(), next->rend(), std::back_inserter(pending), [](const Json& item) { return &item; });
    } else {
      std::ranges::move(split(variable_text(*next, "An item of " + variable), ','), std::back_inserter(items));
    }
  }
  return items;
}

std::string Value::one_of(const Strings& words) const {
  std::string word = lower(text());
  if (std::ranges::count(words, word) == 0) {
    refuse("one of " + join(words, ", "));
  }
  return word;
}

}  // namespace tortie
