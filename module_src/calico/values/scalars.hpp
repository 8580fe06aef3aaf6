#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tortie {

/// The pieces of `text` between separators, empty ones included.
std::vector<std::string_view> split_fields(std::string_view text, char separator);

/// Decimal digits only, with a value of at most `max`.
std::optional<std::uint64_t> parse_decimal(std::string_view text, std::uint64_t max);

/// A duration as Go writes them: "90s", "1h30m", "-1.5ms", "0".
std::optional<std::chrono::nanoseconds> parse_duration(std::string_view text);

/// The spelling that Calico stores, which is Go's: 120 s is "2m0s".
std::string format_duration(std::chrono::nanoseconds duration);

struct PortRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;
};

/// "80" or "30000:32767". A range that runs backwards is not one.
std::optional<PortRange> parse_port_range(std::string_view text);

}  // namespace tortie
