#include "calico/schema/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calico/kinds/rules.hpp"
#include "calico/values/scalars.hpp"

namespace tortie {
namespace {

bool integer_within(const Json& value, int64_t min, int64_t max) {
  if (!value.is_number_integer() || (value.is_number_unsigned() && value.get<uint64_t>() > INT64_MAX)) {
    return false;
  }
  return min <= value.get<int64_t>() && value.get<int64_t>() <= max;
}

std::string integer_rule(const Field& field, const Json& value) {
  if (integer_within(value, field.min, field.max)) {
    return field.rule != nullptr ? field.rule(to_text(value)) : "";
  }
  if (field.max < INT64_MAX) {
    return fmt::format("must be an integer between {} and {}", field.min, field.max);
  }
  return field.min > INT64_MIN ? fmt::format("must be an integer of at least {}", field.min) : "must be an integer";
}

bool has_choice(const Field& field, const std::string& text) {
  return std::ranges::any_of(split(field.choices, ' '), [&](const std::string& choice) {
    return field.ignores_case ? lower(choice) == lower(text) : choice == text;
  });
}

/// Whether a release that we don't know might have that choice. None has a blank, a boolean or another's spelling.
bool may_be_later_choice(const Field& field, const std::string& text) {
  return !field.choices.empty() && !text.empty() && !parse_boolean(text) && !has_choice(field.any_case(), text);
}

std::string choice_rule(const Field& field, const std::string& text) {
  const Strings choices = split(field.choices, ' ');
  const bool unquoted_off = text == "false" && std::ranges::count(choices, "Off") > 0;
  return fmt::format("must be one of {}.{}", join(choices, ", "),
                     unquoted_off ? " Put Off in quotes: YAML reads it as false." : did_you_mean(text, choices));
}

std::string string_rule(const Field& field, const Json& value) {
  if (!value.is_string()) {
    return value.is_number_float() ? "must be a string: put it in quotes" : "must be a string";
  }
  const auto& text = value.get_ref<const std::string&>();
  const auto begins_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  if (static_cast<size_t>(std::ranges::count_if(text, begins_character)) > field.max_length) {
    return fmt::format("must be at most {} characters long", field.max_length);
  }
  if (text.empty() && field.zero == ZeroValue::implied) {
    return "";
  }
  if (!field.choices.empty() && !has_choice(field, text)) {
    return choice_rule(field, text);
  }
  return field.rule != nullptr ? field.rule(text) : "";
}

/// The rule that a value of a scalar type breaks, or "".
std::string scalar_rule(const Field& field, const Json& value) {
  switch (field.type) {
    case FieldType::boolean:
      return value.is_boolean() ? "" : "must be true or false";
    case FieldType::integer:
      return integer_rule(field, value);
    case FieldType::number:
      return value.is_number() && std::isfinite(value.get<double>()) ? "" : "must be a number";
    case FieldType::as_number:
      if (value.is_number_float()) {
        return "must be an AS number, not a decimal number: put the dotted form in quotes, or 1.10 is read as 1.1";
      }
      return integer_within(value, 0, UINT32_MAX) ? "" : "must be an AS number up to 4294967295, or dotted as '1.10'";
    case FieldType::duration:
      return parse_duration(text_at(value, {})) ? string_rule(field, value)
                                                : "must be a duration with its unit, such as 90s or 1h30m";
    case FieldType::ports:
    case FieldType::protocol:
    case FieldType::int_or_text:
      return field.rule(value.is_number_integer() ? to_text(value) : text_at(value, {}));
    case FieldType::dscp:
      return value.is_string() || integer_within(value, 0, UINT8_MAX) ? "" : "must be a DSCP number or class name";
    default:
      return string_rule(field, value);
  }
}

class Validation {
 public:
  Validation(const Standard& standard, Problems& problems) : standard_(standard), problems_(problems) {}

  void members(std::span<const Field> fields, const Json& object, const std::string& path, Extent extent) {
    // The rows of one field are neighbours, the newest last.
    while (!fields.empty()) {
      const auto next = std::ranges::find_if(fields, [&](const Field& row) { return row.name != fields[0].name; });
      const auto rows = fields.first(static_cast<size_t>(next - fields.begin()));
      fields = fields.subspan(rows.size());
      const Json& value = dig(object, {rows[0].name});
      if (!rows[0].is_calico_owned && (!value.is_null() || rows[0].is_required)) {
        const std::string where = member_path(path, rows[0].name);
        rows_ = rows;
        member(row_to_apply(rows, value, extent), value, where, extent);
      }
    }
  }

  void member(const Field& field, const Json& value, const std::string& path, Extent extent) {
    if (value.is_null()) {
      if (field.is_required && extent == Extent::whole) {
        problems_.add(ProblemCode::required, path, "is required");
      }
    } else if (!field.is_list) {
      item(field, value, path, extent);
    } else if (value.is_array()) {
      list(field, value, path);
    } else {
      problems_.bad_value(ProblemCode::bad_value, path, value, "must be a list");
    }
  }

 private:
  /// The release's own row. Failing that, one that the value satisfies, or else the newest.
  [[nodiscard]] const Field& row_to_apply(std::span<const Field> rows, const Json& value, Extent extent) const {
    for (const Field& row : rows) {
      if (standard_.release && row.holds_for(*standard_.release)) {
        return row;
      }
    }
    for (const Field& row : rows.first(rows.size() - 1)) {
      Problems trial;
      Validation(standard_, trial).member(row, value, "", extent);
      if (trial.list().empty()) {
        return row;
      }
    }
    return rows.back();
  }

  void list(const Field& field, const Json& items, const std::string& path) {
    if (items.size() < field.min_items || items.size() > field.max_items) {
      problems_.bad_value(ProblemCode::bad_value, path, items,
                          fmt::format("must have at most {} item(s)", field.max_items));
    }
    ++open_lists_;
    for (size_t i = 0; i < items.size() && !problems_.full(); ++i) {
      // A list is replaced, never merged, so its items are always whole.
      item(field, items[i], item_path(path, i), Extent::whole);
    }
    --open_lists_;
  }

  void item(const Field& field, const Json& value, const std::string& path, Extent extent) {
    if (field.type != FieldType::object && field.type != FieldType::text_map) {
      scalar(field, value, path);
    } else if (!value.is_object()) {
      // Without the value: the likeliest mistake is a password typed in place of the reference to one.
      problems_.add(ProblemCode::bad_value, path, fmt::format("must be a dict, not {}", type_word(value)));
    } else if (field.type == FieldType::object) {
      members(field.members, value, path, extent);
    } else {
      text_map(field, value, path);
    }
  }

  void scalar(const Field& field, const Json& value, const std::string& path) {
    const std::string& text = text_at(value, {});
    std::string rule = scalar_rule(field, value);
    if (rule.empty() || (standard_.unknown == UnknownFields::allow && may_be_later_choice(field, text))) {
      return;
    }
    const auto later = std::ranges::find_if(
        rows_, [&](const Field& row) { return row.first_release > field.last_release && has_choice(row, text); });
    if (standard_.release && later != rows_.end() && may_be_later_choice(field, text)) {
      rule += fmt::format(" It came with Calico v3.{}, and this cluster runs v3.{}.", later->first_release,
                          *standard_.release);
    }
    problems_.bad_value(ProblemCode::bad_value, path, value, rule);
  }

  void text_map(const Field& field, const Json& map, const std::string& path) {
    for (const auto& [key, value] : map.get_ref<const Json::object_t&>()) {
      // Null removes the entry, and a bad key must be removable. Within a list nothing is merged.
      if (value.is_null() && open_lists_ == 0) {
        continue;
      }
      if (const std::string rule = field.rule(key); !rule.empty()) {
        problems_.bad_key(path, key, rule);
      }
      if (const std::string rule = string_rule({.rule = field.value_rule}, value); !rule.empty()) {
        problems_.bad_value(ProblemCode::bad_value, member_path(path, key), value, rule);
      }
    }
  }

  Standard standard_;
  /// All the rows of the field that is being checked.
  std::span<const Field> rows_;
  int open_lists_ = 0;
  Problems& problems_;
};

}  // namespace

void check_members(std::span<const Field> fields, const Json& object, const std::string& path, Extent extent,
                   const Standard& standard, Problems& problems) {
  Validation(standard, problems).members(fields, object, path, extent);
}

void check_spec(const Ref& ref, const Json& spec, Extent extent, const Standard& standard, Problems& problems) {
  const WriteRules& rules = rules_of(*ref.kind);
  Validation(standard, problems).member(row::object("spec", rules.fields), spec, "spec", extent);
  if (rules.check_fields != nullptr) {
    rules.check_fields(ref.name, {spec, "spec", extent, problems, standard.release});
  }
}

void check_sets(std::span<const Field> fields, const Relations& object) {
  constexpr int first_release_with_sets = 32;
  for (const Field& field : fields) {
    if (!object.is_since(first_release_with_sets) || !field.holds_for(*object.release) || !object.has(field.name)) {
      continue;
    }
    if (field.is_set) {
      object.no_repeats(field.name);
    } else if (field.type == FieldType::object) {
      for (const Relations& each : field.is_list ? object.items(field.name) : std::vector{object.member(field.name)}) {
        check_sets(field.members, each);
      }
    }
  }
}

void check_release_has_members(std::span<const Field> fields, const Json& object, const std::string& path, int release,
                               Problems& problems) {
  if (!object.is_object()) {
    return;
  }
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    const Field* row = find_field(fields, key, release);
    const std::string where = member_path(path, key);
    if (row == nullptr) {
      if (!value.is_null()) {
        problems.add(ProblemCode::not_in_release, where,
                     fmt::format("is not a field of Calico v3.{}, which this cluster runs. Leave it out, or set "
                                 "allow_unknown_fields to store it all the same",
                                 release));
      }
    } else if (row->type == FieldType::object && value.is_array()) {
      for (size_t i = 0; i < value.size(); ++i) {
        check_release_has_members(row->members, value[i], item_path(where, i), release, problems);
      }
    } else if (row->type == FieldType::object) {
      check_release_has_members(row->members, value, where, release, problems);
    }
  }
}

}  // namespace tortie
