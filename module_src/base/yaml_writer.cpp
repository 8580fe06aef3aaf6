#include <yaml.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/documents.hpp"
#include "base/text.hpp"

namespace tortie {
namespace {

/// Whether some YAML reader could take the unquoted text for another type. It errs towards yes.
bool looks_typed(std::string_view text) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "~", "=", "<<", "null", "true", "false", "yes", "no", "y", "n", "on", "off"});
  if (std::ranges::find(words, lower(text)) != words.end()) {
    return true;
  }
  // No number or date has these, and CIDRs, addresses and durations do.
  const bool is_plainly_text = text.find_first_of("/hms") != std::string_view::npos ||
                               (std::ranges::count(text, '.') > 1 && text.front() != '.');
  return text.find_first_of("+-.0123456789") == 0 && !is_plainly_text;
}

std::string yaml_number_text(const Json& number) {
  constexpr double exact_below = 9007199254740992.0;
  if (const auto real = number.get<double>();
      number.is_number_float() && std::abs(real) < exact_below && std::trunc(real) == real) {
    return std::to_string(static_cast<int64_t>(real));
  }
  // To YAML 1.1, 1e+20 is text.
  std::string text = to_text(number);
  return contains(text, "e") && !contains(text, ".") ? text.insert(text.find('e'), ".0") : text;
}

class YamlWriter {
 public:
  YamlWriter() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, append_output, &text_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string document(const Json& value) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    node(value);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return text_;
  }

 private:
  static int append_output(void* text, unsigned char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  void emit(int initialised) {
    if (initialised == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw Error(ErrorKind::internal, "a value can't be written as YAML. Please report this as a bug in Tortie.");
    }
  }

  /// libyaml adds quotes where the syntax needs them.
  void scalar(const std::string& text, yaml_scalar_style_t style) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.data()),
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  void string(const std::string& text) {
    // Only double quotes can escape the line breaks of Unicode, and they spare a selector the doubling of its own.
    const bool is_simple = std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; });
    const bool doubles = contains(text, "'") && text.find_first_of("!({[") == 0;
    scalar(text,
           !is_simple || doubles || looks_typed(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
  }

  void node(const Json& value) {
    if (value.is_object()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE));
      for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
        string(key);
        node(member);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else if (value.is_array()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE));
      for (const Json& item : value) {
        node(item);
      }
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (value.is_string()) {
      string(value.get_ref<const std::string&>());
    } else {
      scalar(value.is_number() ? yaml_number_text(value) : to_text(value), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string text_;
};

}  // namespace

std::string to_yaml(const Json& value) { return YamlWriter().document(value); }

}  // namespace tortie
