#include "calico/values/scalars.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

namespace tortie {
namespace {

constexpr std::uint64_t microsecond_ns = 1000;
constexpr std::uint64_t millisecond_ns = 1000 * microsecond_ns;
constexpr std::uint64_t second_ns = 1000 * millisecond_ns;
constexpr std::uint64_t minute_ns = 60 * second_ns;
constexpr std::uint64_t hour_ns = 60 * minute_ns;
constexpr std::uint64_t longest_duration_ns = std::numeric_limits<std::int64_t>::max();

constexpr std::array<std::pair<std::string_view, std::uint64_t>, 8> duration_units{{
    {"ns", 1},
    {"us", microsecond_ns},
    {"\u00b5s", microsecond_ns},
    {"\u03bcs", microsecond_ns},
    {"ms", millisecond_ns},
    {"s", second_ns},
    {"m", minute_ns},
    {"h", hour_ns},
}};

std::string_view take_front(std::string_view& text, std::size_t length) {
  const auto front = text.substr(0, length);
  text.remove_prefix(front.size());
  return front;
}

/// Takes one number and its unit, such as "1.5h", off the front of `text`.
std::optional<std::uint64_t> take_duration_term(std::string_view& text) {
  constexpr std::string_view digits = "0123456789";
  const auto whole = take_front(text, text.find_first_not_of(digits));
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_front(text, text.find_first_not_of(digits));
  }
  const auto unit_name = take_front(text, text.find_first_of(".0123456789"));
  const auto* unit = std::find_if(duration_units.begin(), duration_units.end(),
                                  [&](const auto& entry) { return entry.first == unit_name; });
  if ((whole.empty() && fraction.empty()) || unit == duration_units.end()) {
    return std::nullopt;
  }
  const auto count = parse_decimal(whole.empty() ? "0" : whole, longest_duration_ns / unit->second);
  if (!count) {
    return std::nullopt;
  }
  // In floating point, as Go does it, so that both round to the same nanosecond.
  std::uint64_t numerator = 0;
  double scale = 1;
  for (const char digit : fraction.substr(0, 18)) {
    numerator = numerator * 10 + static_cast<std::uint64_t>(digit - '0');
    scale *= 10;
  }
  const double part = static_cast<double>(numerator) * (static_cast<double>(unit->second) / scale);
  return *count * unit->second + static_cast<std::uint64_t>(part);
}

/// `amount / unit` in decimal, without trailing zeros. The unit is a power of ten.
std::string format_in_unit(std::uint64_t amount, std::uint64_t unit) {
  auto fraction = std::to_string(unit + amount % unit).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}", amount / unit, fraction.empty() ? "" : ".", fraction);
}

}  // namespace

std::vector<std::string_view> split_fields(std::string_view text, char separator) {
  std::vector<std::string_view> pieces{take_front(text, text.find(separator))};
  while (!text.empty()) {
    text.remove_prefix(1);
    pieces.push_back(take_front(text, text.find(separator)));
  }
  return pieces;
}

std::optional<std::uint64_t> parse_decimal(std::string_view text, std::uint64_t max) {
  std::uint64_t value = 0;
  const auto* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last || value > max) {
    return std::nullopt;
  }
  return value;
}

std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  if (text == "0") {
    return std::chrono::nanoseconds(0);
  }
  if (text.empty()) {
    return std::nullopt;
  }
  std::uint64_t total = 0;
  while (!text.empty()) {
    const auto term = take_duration_term(text);
    if (!term || *term > longest_duration_ns - total) {
      return std::nullopt;
    }
    total += *term;
  }
  const std::chrono::nanoseconds length(static_cast<std::int64_t>(total));
  return negative ? -length : length;
}

std::string format_duration(std::chrono::nanoseconds duration) {
  const bool negative = duration.count() < 0;
  const auto bits = static_cast<std::uint64_t>(duration.count());
  const auto length = negative ? 0 - bits : bits;
  std::string text = negative ? "-" : "";
  if (length > 0 && length < second_ns) {
    if (length < microsecond_ns) {
      return text + std::to_string(length) + "ns";
    }
    return length < millisecond_ns ? text + format_in_unit(length, microsecond_ns) + "\u00b5s"
                                   : text + format_in_unit(length, millisecond_ns) + "ms";
  }
  if (length >= hour_ns) {
    text += std::to_string(length / hour_ns) + "h";
  }
  if (length >= minute_ns) {
    text += std::to_string(length % hour_ns / minute_ns) + "m";
  }
  return text + format_in_unit(length % minute_ns, second_ns) + "s";
}

std::optional<PortRange> parse_port_range(std::string_view text) {
  const auto ends = split_fields(text, ':');
  const auto first = parse_decimal(ends.front(), 65535);
  const auto last = parse_decimal(ends.back(), 65535);
  if (ends.size() > 2 || !first || !last || *first > *last) {
    return std::nullopt;
  }
  return PortRange{static_cast<std::uint16_t>(*first), static_cast<std::uint16_t>(*last)};
}

}  // namespace tortie
