#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tortie {

/// Major, minor and patch. Compare with <.
using Version = std::array<uint32_t, 3>;

/// As Calico compares: with or without `v`, cut at the first `-`. A missing minor or patch is 0.
/// Nothing for text that is no version, such as a bare commit hash.
std::optional<Version> parse_version(std::string_view text);

}  // namespace tortie
