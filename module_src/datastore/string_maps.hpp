#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"

namespace tortie {

/// The JSON inside an annotation, or nothing when it is malformed.
std::optional<Json> parse_annotation(const std::string& text);

/// Whether Go would decode it as a map of strings. Null is an empty one.
bool is_string_map(const Json& value);

/// Makes in `target` just the edits that turn `before` into `after`. Each is a map of strings, or null.
void copy_edits(const Json& before, const Json& after, Json& target);

/// Sets a member, or removes it when the value is null or an empty map or list.
void set_unless_empty(Json& object, const std::string& key, Json value);

}  // namespace tortie
