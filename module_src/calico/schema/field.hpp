#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "calico/schema/text_rules.hpp"

namespace tortie {

/// The minor releases of Calico v3 that the tables were drawn from.
inline constexpr int oldest_release = 27;
inline constexpr int newest_release = 33;

enum class FieldType {
  boolean,
  integer,
  number,
  text,
  as_number,    ///< Stored as an integer; also read from "65001" and "1.10".
  duration,     ///< Stored in Go's spelling.
  ports,        ///< One port, stored as an integer, or text such as "1000:2000".
  dscp,         ///< A number or a class name.
  protocol,     ///< Likewise, a number or a name.
  int_or_text,  ///< Kubernetes' IntOrString, which is stored as it was typed.
  text_map,
  object,
};

/// What Calico stores for false, 0, "" or an empty list.
enum class ZeroValue {
  omitted,  ///< Nothing: the zero value and absence are the same.
  kept,     ///< The value: it differs from absence.
  implied,  ///< The value, even when the field was absent.
};

/// One row of a kind's table. A field whose rules changed between releases has a row for each.
struct Field {
  std::string_view name;
  FieldType type = FieldType::text;
  ZeroValue zero = ZeroValue::kept;
  bool is_required = false;
  /// Calico's components keep it: a definition's value is ignored, and the stored one survives.
  bool is_calico_owned = false;

  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  std::size_t max_length = std::numeric_limits<std::size_t>::max();
  std::string_view choices = {};  ///< Separated by spaces.
  bool ignores_case = false;
  bool is_address = false;  ///< Two spellings of one address are the same value.
  TextRule rule = nullptr;  ///< For a map, the rule of its keys.
  TextRule value_rule = nullptr;
  std::span<const Field> members = {};

  /// In a list the rules above are those of each item, and `zero` is the whole list's.
  bool is_list = false;
  bool is_set = false;  ///< From v3.32 the CRD refuses a repeated item. Nothing else does, calicoctl on etcd included.
  std::size_t min_items = 0;
  std::size_t max_items = std::numeric_limits<std::size_t>::max();

  /// What the CRD gives a member of `spec` that is left out.
  std::string_view schema_default = {};

  /// The minor releases of Calico v3 that this row holds for, each as of its last patch release.
  int first_release = 0;
  int last_release = std::numeric_limits<int>::max();

  [[nodiscard]] constexpr bool holds_for(int release) const {
    return first_release <= release && release <= last_release;
  }

  // First, or Clang can't use it in a constant expression.
  template <typename T>
  [[nodiscard]] constexpr Field with(T Field::*member, T value) const {
    Field copy = *this;
    copy.*member = value;
    return copy;
  }

  [[nodiscard]] constexpr Field omit_zero() const { return with(&Field::zero, ZeroValue::omitted); }
  [[nodiscard]] constexpr Field keep_zero() const { return with(&Field::zero, ZeroValue::kept); }
  [[nodiscard]] constexpr Field imply_zero() const { return with(&Field::zero, ZeroValue::implied); }
  [[nodiscard]] constexpr Field required() const { return with(&Field::is_required, true); }
  [[nodiscard]] constexpr Field calico_owned() const { return with(&Field::is_calico_owned, true); }
  [[nodiscard]] constexpr Field any_case() const { return with(&Field::ignores_case, true); }
  [[nodiscard]] constexpr Field longest(std::size_t length) const { return with(&Field::max_length, length); }
  [[nodiscard]] constexpr Field at_least(std::int64_t low) const { return with(&Field::min, low); }
  [[nodiscard]] constexpr Field between(std::int64_t low, std::int64_t high) const {
    return at_least(low).with(&Field::max, high);
  }
  [[nodiscard]] constexpr Field list() const { return with(&Field::is_list, true).omit_zero(); }
  [[nodiscard]] constexpr Field set() const { return list().with(&Field::is_set, true); }
  [[nodiscard]] constexpr Field items(std::size_t fewest, std::size_t most) const {
    return with(&Field::min_items, fewest).with(&Field::max_items, most);
  }
  [[nodiscard]] constexpr Field by_default(std::string_view value) const { return with(&Field::schema_default, value); }
  [[nodiscard]] constexpr Field since(int release) const { return with(&Field::first_release, release); }
  [[nodiscard]] constexpr Field until(int release) const { return with(&Field::last_release, release); }
};

/// The words that the tables are written in.
namespace row {

constexpr Field of_type(std::string_view name, FieldType type, TextRule rule = nullptr) {
  return {.name = name, .type = type, .rule = rule};
}
constexpr Field boolean(std::string_view name) { return of_type(name, FieldType::boolean); }
constexpr Field integer(std::string_view name) { return of_type(name, FieldType::integer); }
constexpr Field number(std::string_view name) { return of_type(name, FieldType::number); }
constexpr Field protocol(std::string_view name) { return of_type(name, FieldType::protocol, text_rule::protocol); }
constexpr Field as_number(std::string_view name) { return of_type(name, FieldType::as_number); }
constexpr Field duration(std::string_view name, TextRule rule = nullptr) {
  return of_type(name, FieldType::duration, rule);
}
constexpr Field ports(std::string_view name, TextRule rule) { return of_type(name, FieldType::ports, rule); }
constexpr Field route_priority(std::string_view name) { return integer(name).between(1, 2147483646).since(32); }

// Text is omitted when it is empty, unless its row says otherwise.
constexpr Field text(std::string_view name, TextRule rule = nullptr) {
  return of_type(name, FieldType::text, rule).omit_zero();
}
constexpr Field address(std::string_view name, TextRule rule) {
  return {.name = name, .zero = ZeroValue::omitted, .is_address = true, .rule = rule};
}
constexpr Field choice(std::string_view name, std::string_view choices) {
  return {.name = name, .zero = ZeroValue::omitted, .choices = choices};
}
constexpr Field text_map(std::string_view name, TextRule keys, TextRule values = nullptr) {
  return {.name = name, .type = FieldType::text_map, .rule = keys, .value_rule = values};
}
constexpr Field object(std::string_view name, std::span<const Field> members) {
  return {.name = name, .type = FieldType::object, .members = members};
}

inline constexpr std::string_view enabled_or_disabled = "Enabled Disabled";
inline constexpr std::string_view cluster_route_modes = "Enabled Disabled EnabledIPIPOnly EnabledNoEncapOnly";
inline constexpr std::string_view log_levels_before_trace = "Debug Info Warning Error Fatal";
inline constexpr std::string_view log_levels = "Trace Debug Info Warning Error Fatal";

}  // namespace row

/// The first row for `name`, or null. The rows of one field differ in their rules, never in their type.
const Field* find_field(std::span<const Field> fields, std::string_view name);

/// The row for `name` that holds in `release`, or null when that release has no such field.
const Field* find_field(std::span<const Field> fields, std::string_view name, int release);

}  // namespace tortie
