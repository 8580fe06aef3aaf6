#include "datastore/string_maps.hpp"

#include <algorithm>

#include "base/documents.hpp"

namespace tortie {

std::optional<Json> parse_annotation(const std::string& text) {
  try {
    return parse_json(text, {"an annotation", ErrorKind::protocol});
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_string_map(const Json& value) {
  return value.is_null() || (value.is_object() && std::all_of(value.begin(), value.end(),
                                                              [](const Json& each) { return each.is_string(); }));
}

void copy_edits(const Json& before, const Json& after, Json& target) {
  for (auto member = before.begin(); member != before.end(); ++member) {
    if (target.is_object() && !after.contains(member.key())) {
      target.erase(member.key());
    }
  }
  for (auto member = after.begin(); member != after.end(); ++member) {
    if (dig(before, {member.key()}) != *member) {
      target[member.key()] = *member;
    }
  }
}

void set_unless_empty(Json& object, const std::string& key, Json value) {
  if (!value.empty()) {
    object[key] = std::move(value);
  } else if (object.is_object()) {
    object.erase(key);
  }
}

}  // namespace tortie
