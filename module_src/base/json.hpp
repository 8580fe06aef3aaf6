#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace tortie {

using Json = nlohmann::json;
using JsonPath = std::initializer_list<std::string_view>;

/// The value at `path`, or null when a step is missing or is no object. Stored data can have any shape.
const Json& dig(const Json& root, JsonPath path);

/// The string at `path`, or "" when there is anything else.
const std::string& text_at(const Json& root, JsonPath path);

/// Compact JSON text. Invalid UTF-8 is replaced, never thrown at.
std::string to_text(const Json& value);

/// "a string", "a list", "a dict" and so on, for messages that must not show the value.
std::string_view type_word(const Json& value);

}  // namespace tortie
