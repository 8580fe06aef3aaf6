#include "base/json.hpp"

#include <algorithm>

namespace tortie {
namespace {

void append_by_library(std::string& text, const Json& value) {
  text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append_string(std::string& text, const std::string& value) {
  const auto is_unusual = [](unsigned char byte) { return byte < ' ' || byte > '~' || byte == '\\'; };
  if (std::ranges::any_of(value, is_unusual)) {
    append_by_library(text, value);
    return;
  }
  text += '"';
  size_t done = 0;
  for (size_t quote = value.find('"'); quote != std::string::npos; quote = value.find('"', quote + 1)) {
    text.append(value, done, quote - done) += '\\';
    done = quote;
  }
  text.append(value, done) += '"';
}

/// The library decodes every byte as UTF-8, which is slow on a long list. So it gets all but plain ASCII.
void append_json(std::string& text, const Json& value) {
  if (value.is_string()) {
    append_string(text, value.get_ref<const std::string&>());
  } else if (value.is_object()) {
    text += '{';
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
      append_string(text, key);
      append_json(text += ':', member);
      text += ',';
    }
    text.resize(text.size() - (value.empty() ? 0 : 1));
    text += '}';
  } else if (value.is_array()) {
    text += '[';
    for (const Json& item : value.get_ref<const Json::array_t&>()) {
      append_json(text, item);
      text += ',';
    }
    text.resize(text.size() - (value.empty() ? 0 : 1));
    text += ']';
  } else {
    append_by_library(text, value);
  }
}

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

std::string to_text(const Json& value) {
  std::string text;
  append_json(text, value);
  return text;
}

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
