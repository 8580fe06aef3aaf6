#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/documents.hpp"
#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/repeated_keys.hpp"
#include "base/text.hpp"

namespace tortie {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

std::optional<Json> yaml_number(std::string text) {
  if (text.find_first_of("+-.0123456789") != 0 || text.find_first_of("nN") != std::string::npos) {
    return std::nullopt;
  }
  std::erase(text, '_');
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) {
    digits.remove_prefix(1);
  }
  if (digits.starts_with('-')) {
    return std::nullopt;
  }
  const char* end = digits.data() + digits.size();
  int base = digits.starts_with('0') ? 8 : 10;
  size_t prefix = 0;
  for (const auto& [mark, marked_base] : {std::pair("0x", 16), std::pair("0o", 8), std::pair("0b", 2)}) {
    if (digits.starts_with(mark) && !digits.substr(2).starts_with('-')) {
      base = marked_base;
      prefix = 2;
    }
  }
  int64_t integer = 0;
  if (const auto [stop, error] = std::from_chars(digits.data() + prefix, end, integer, base);
      error == std::errc() && stop == end) {
    return Json(negative ? -integer : integer);
  }
  double real = 0;
  if (const auto [stop, error] = std::from_chars(digits.data(), end, real); error == std::errc() && stop == end) {
    return Json(negative ? -real : real);
  }
  return std::nullopt;
}

/// libyaml leaves the meaning of an unquoted scalar to its caller.
Json yaml_plain_scalar(std::string text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) {
    return nullptr;
  }
  if (is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON"})) {
    return true;
  }
  if (is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF"})) {
    return false;
  }
  if (auto number = yaml_number(text)) {
    return std::move(*number);
  }
  return text;
}

std::string yaml_text(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

bool is_known_tag(std::string_view tag) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  return tag.empty() || tag == "!unsafe" ||
         (tag.starts_with(standard) &&
          is_one_of(tag.substr(standard.size()), {"str", "int", "float", "bool", "null", "map", "seq", "timestamp",
                                                  "binary", "merge", "set", "omap", "pairs"}));
}

/// Files that were joined each bring their own BOM, and libyaml takes only the first for one.
std::string without_inner_boms(std::string_view text) {
  constexpr std::string_view marked_line = "\n\xef\xbb\xbf";
  std::string result;
  for (size_t at = text.find(marked_line); at != std::string_view::npos; at = text.find(marked_line)) {
    result += text.substr(0, at + 1);
    text.remove_prefix(at + marked_line.size());
  }
  return result += text;
}

/// Turns libyaml's events into JSON values, charging every use of an alias against the limits.
class YamlReader {
 public:
  YamlReader(std::string_view text, const Origin& origin) : text_(text), origin_(origin) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<Json> documents() {
    std::vector<Json> found;
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type == YAML_DOCUMENT_START_EVENT) {
        anchors_.clear();
        next();
        if (Json document = node(0); !document.is_null()) {
          found.push_back(std::move(document));
        }
      }
    }
    repeated_.report(origin_);
    return found;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem, const yaml_mark_t& mark) const {
    throw Error(origin_.error_kind,
                fmt::format("{} {} (line {}, column {}).", origin_.name, problem, mark.line + 1, mark.column + 1));
  }

  [[nodiscard]] bool refuses_tags() const { return origin_.error_kind == ErrorKind::invalid_argument; }

  /// To YAML, the selector !has(a) is a tag on an empty value, which would select everything.
  [[noreturn]] void refuse_tag(const yaml_mark_t& mark) const {
    const std::string field = join(path_, ".");
    refuse(fmt::format("has a value{} that starts with '!', which YAML takes for a tag. Put the value in quotes",
                       field.empty() ? "" : " of " + excerpt(field)),
           mark);
  }

  void check_tag() const {
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
    const std::string tag = yaml_text(is_scalar    ? event_.data.scalar.tag
                                      : is_mapping ? event_.data.mapping_start.tag
                                                   : event_.data.sequence_start.tag);
    // Some emitters put a lone ! before quoted text. Before plain text it may be a negation.
    const bool harmless = tag == "!" && is_scalar && event_.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (refuses_tags() && !harmless && !is_known_tag(tag)) {
      refuse_tag(event_.start_mark);
    }
  }

  /// Whether the line at `mark` gives the current key a value such as !has(a) && has(b), which isn't even a tag.
  [[nodiscard]] bool is_at_negation(const yaml_mark_t& mark) const {
    std::string_view rest = text_;
    for (size_t line = 0; line < mark.line; ++line) {
      rest.remove_prefix(rest.find('\n') + 1);
    }
    return !path_.empty() && contains(rest.substr(0, rest.find('\n')), path_.back() + ": !");
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      if (refuses_tags() && parser_.error == YAML_SCANNER_ERROR && is_at_negation(parser_.problem_mark)) {
        refuse_tag(parser_.problem_mark);
      }
      refuse(
          fmt::format("is not valid YAML or JSON: {}", parser_.problem == nullptr ? "out of memory" : parser_.problem),
          parser_.error == YAML_READER_ERROR ? parser_.mark : parser_.problem_mark);
    }
    return event_.type;
  }

  void charge(size_t depth, size_t bytes) {
    bytes_ += bytes;
    if (depth > limits::nesting) {
      refuse(fmt::format("is nested deeper than the limit of {} levels", limits::nesting), event_.start_mark);
    }
    if (++values_ > limits::values || bytes_ > limits::expanded_bytes) {
      refuse(fmt::format("is over the limit of {} values or {} MiB, with its aliases expanded", limits::values,
                         limits::expanded_bytes / limits::mebibyte),
             event_.start_mark);
    }
  }

  const Json& charge_copy(const Json& value, size_t depth) {
    charge(depth, text_at(value, {}).size());
    if (value.is_structured()) {
      for (auto member = value.begin(); member != value.end(); ++member) {
        bytes_ += value.is_object() ? member.key().size() : 0;
        charge_copy(*member, depth + 1);
      }
    }
    return value;
  }

  [[nodiscard]] std::string scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  [[nodiscard]] std::string anchor() const {
    if (event_.type == YAML_SCALAR_EVENT) {
      return yaml_text(event_.data.scalar.anchor);
    }
    return yaml_text(event_.type == YAML_MAPPING_START_EVENT ? event_.data.mapping_start.anchor
                                                             : event_.data.sequence_start.anchor);
  }

  /// Reads the value that starts at the current event.
  Json node(size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(yaml_text(event_.data.alias.anchor));
      if (found == anchors_.end()) {
        refuse("uses an alias that no earlier anchor defines", event_.start_mark);
      }
      return charge_copy(found->second, depth);
    }
    check_tag();
    const std::string name = anchor();
    const bool is_scalar = event_.type == YAML_SCALAR_EVENT;
    charge(is_scalar ? depth : depth + 1, is_scalar ? event_.data.scalar.length : 0);
    Json value =
        is_scalar ? scalar() : (event_.type == YAML_MAPPING_START_EVENT ? mapping(depth + 1) : sequence(depth + 1));
    if (!name.empty()) {
      anchors_[name] = charge_copy(value, depth);
    }
    return value;
  }

  [[nodiscard]] Json scalar() const {
    const std::string tag = yaml_text(event_.data.scalar.tag);
    const bool typed = tag.empty() ? event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                                   : is_one_of(tag, {YAML_BOOL_TAG, YAML_INT_TAG, YAML_FLOAT_TAG, YAML_NULL_TAG});
    return typed ? yaml_plain_scalar(scalar_text()) : Json(scalar_text());
  }

  Json sequence(size_t depth) {
    Json items = Json::array();
    while (next() != YAML_SEQUENCE_END_EVENT) {
      items.push_back(node(depth));
    }
    return items;
  }

  Json mapping(size_t depth) {
    Json members = Json::object();
    Json merged = Json::object();
    while (next() != YAML_MAPPING_END_EVENT) {
      const yaml_mark_t mark = event_.start_mark;
      if (event_.type != YAML_SCALAR_EVENT) {
        refuse("has a key that is not plain text", mark);
      }
      const std::string key = scalar_text();
      const bool merges = key == "<<" && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      node(depth);
      path_.push_back(key);
      next();
      Json value = node(depth);
      path_.pop_back();
      if (merges) {
        merge(merged, std::move(value), mark);
      } else if (!members.get_ref<Json::object_t&>().insert_or_assign(key, std::move(value)).second) {
        repeated_.add(key, mark.line + 1);
      }
    }
    merge(members, std::move(merged), event_.start_mark);
    return members;
  }

  /// `<<` fills in only the keys that the mapping doesn't set itself.
  void merge(Json& members, Json source, const yaml_mark_t& mark) const {
    if (source.is_array()) {
      for (Json& each : source) {
        merge(members, std::move(each), mark);
      }
    } else if (source.is_object()) {
      members.get_ref<Json::object_t&>().merge(source.get_ref<Json::object_t&>());
    } else {
      refuse("merges (<<) something that is not a mapping", mark);
    }
  }

  std::string_view text_;
  const Origin& origin_;
  /// The keys that lead to the current value.
  Strings path_;
  RepeatedKeys repeated_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Json> anchors_;
  size_t values_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

std::vector<Json> parse_documents(std::string_view text, const Origin& origin) {
  const auto clean = to_utf8(text);
  if (!clean) {
    throw Error(origin.error_kind, origin.name + " is broken UTF-16. Save it as UTF-8.");
  }
  // Not all JSON is YAML 1.1: tabs and surrogate pairs aren't.
  const std::string_view start = trim(*clean);
  if ((start.starts_with('{') || start.starts_with('[')) && Json::accept(start.data(), start.data() + start.size())) {
    std::vector<Json> documents;
    documents.push_back(parse_json(*clean, origin));
    return documents;
  }
  return YamlReader(without_inner_boms(*clean), origin).documents();
}

}  // namespace tortie
