#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tortie {

using Strings = std::vector<std::string>;

std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool has_control_characters(std::string_view text);

/// The trimmed, non-empty parts between separators.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);

/// A whole decimal integer with an optional sign, or nothing.
std::optional<int64_t> parse_integer(std::string_view text);
/// Ansible's spellings of a boolean in any letter case (true, yes, on, y, t, 1 and their opposites), or nothing.
std::optional<bool> parse_boolean(std::string_view text);

/// Foreign text made fit for a message: on one line, and cut at about `limit` bytes.
std::string excerpt(std::string_view text, size_t limit = 400);
/// A user's value in single quotes, with control characters escaped, cut when long.
std::string quote(std::string_view text);

/// Edits between two strings, where swapping two neighbours is one edit.
size_t edit_distance(std::string_view a, std::string_view b);
/// Up to three candidates that `given` may be a misspelling of, the closest first.
Strings near_names(std::string_view given, const Strings& candidates);
/// " Did you mean 'a' or 'b'?", or "" when nothing is near.
std::string did_you_mean(std::string_view given, const Strings& candidates);

}  // namespace tortie
