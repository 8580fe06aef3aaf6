#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace tortie {

std::string to_base64(std::string_view bytes);

/// In hexadecimal.
std::string sha256(std::string_view bytes);

/// Decodes either alphabet, padded or not, ignoring white space.
std::optional<std::string> from_base64(std::string_view text);

/// Text as UTF-8 without a BOM. Windows tools save UTF-16 with one. Nothing when that UTF-16 is broken.
std::optional<std::string> to_utf8(std::string_view bytes);

/// Such as 2026-01-31T12:00:00Z.
std::string to_timestamp(std::time_t time);

}  // namespace tortie
