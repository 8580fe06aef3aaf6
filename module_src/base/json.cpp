#include "base/json.hpp"

#include <algorithm>

namespace tortie {
namespace {

/// In a small object, comparing lengths rules out most keys sooner than the tree's comparisons of bytes do.
Json::object_t::const_iterator find_member(const Json::object_t& members, std::string_view key) {
  constexpr size_t small = 8;
  return members.size() > small ? members.find(key)
                                : std::ranges::find_if(members, [&](const auto& each) { return each.first == key; });
}

}  // namespace

const Json& dig(const Json& root, JsonPath path) {
  static const Json missing;
  const Json* value = &root;
  for (const std::string_view key : path) {
    if (!value->is_object()) {
      return missing;
    }
    const auto& members = value->get_ref<const Json::object_t&>();
    const auto found = find_member(members, key);
    if (found == members.end()) {
      return missing;
    }
    value = &found->second;
  }
  return *value;
}

const std::string& text_at(const Json& root, JsonPath path) {
  static const std::string none;
  const Json& value = dig(root, path);
  return value.is_string() ? value.get_ref<const std::string&>() : none;
}

std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string_view type_word(const Json& value) {
  if (value.is_object()) {
    return "a dict";
  }
  if (value.is_array()) {
    return "a list";
  }
  if (value.is_string()) {
    return "a string";
  }
  if (value.is_boolean()) {
    return "a boolean";
  }
  if (value.is_number_float()) {
    return "a decimal number";
  }
  return value.is_number() ? "an integer" : "null";
}

}  // namespace tortie
