#include "calico/schema/coerce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tortie {
namespace {

Json coerce_to_text(const Json& value) {
  return value.is_boolean() || value.is_number_integer() ? Json(to_text(value)) : value;
}

Json coerce_to_boolean(const Json& value) {
  const auto parsed = parse_boolean(text_at(coerce_to_text(value), {}));
  return parsed ? Json(*parsed) : value;
}

Json coerce_to_integer(const Json& value) {
  if (value.is_number_float()) {
    constexpr double exact_below = 9007199254740992.0;
    const auto number = value.get<double>();
    return std::abs(number) < exact_below && std::trunc(number) == number ? Json(static_cast<int64_t>(number)) : value;
  }
  const auto parsed = parse_integer(trim(text_at(value, {})));
  return parsed ? Json(*parsed) : value;
}

Json coerce_to_number(const Json& value) {
  const std::string_view text = trim(text_at(value, {}));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(number) ? Json(number) : value;
}

/// calicoctl matches field names in any letter case, as Go's JSON decoder does.
const Field* find_field_in_any_case(std::span<const Field> fields, std::string_view name) {
  if (const Field* exact = find_field(fields, name)) {
    return exact;
  }
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return field.name.size() == name.size() && lower(field.name) == lower(name); });
  return found == fields.end() ? nullptr : &*found;
}

std::string unknown_field_hint(std::span<const Field> fields, std::string_view name, std::string_view path) {
  Strings names;
  for (const Field& field : fields) {
    if (!field.is_list && find_field(field.members, name) != nullptr) {
      return fmt::format(" It belongs under {}.", member_path(path, field.name));
    }
    if (names.empty() || names.back() != field.name) {
      names.emplace_back(field.name);
    }
  }
  const std::string hint = did_you_mean(name, names);
  return hint.empty() && path.starts_with("spec") ? " If a newer Calico has it, set allow_unknown_fields." : hint;
}

class Coercion {
 public:
  Coercion(UnknownFields unknown_fields, Problems& problems) : unknown_fields_(unknown_fields), problems_(problems) {}

  Json members(std::span<const Field> fields, const Json& object, const std::string& path) {
    Json result = Json::object();
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      const Field* field = find_field_in_any_case(fields, key);
      if (field == nullptr) {
        if (unknown_fields_ == UnknownFields::allow && path.starts_with("spec")) {
          result[key] = value;
        } else if (!problems_.full()) {
          problems_.add(ProblemCode::unknown_field, member_path(path, key),
                        "is not a known field." + unknown_field_hint(fields, key, path));
        }
      } else if (result.contains(field->name)) {
        problems_.add(ProblemCode::repeated_field, member_path(path, field->name),
                      "is given twice, in different letter case");
      } else if (!field->is_calico_owned) {
        result[std::string(field->name)] = member(*field, value, member_path(path, field->name));
      }
    }
    return result;
  }

 private:
  Json member(const Field& field, const Json& value, const std::string& path) {
    if (!field.is_list) {
      return item(field, value, path);
    }
    Json result = value;
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      result[i] = item(field, value[i], item_path(path, i));
    }
    return result;
  }

  Json item(const Field& field, const Json& value, const std::string& path) {
    switch (field.type) {
      case FieldType::boolean:
        return coerce_to_boolean(value);
      case FieldType::integer:
        return coerce_to_integer(value);
      case FieldType::number:
        return coerce_to_number(value);
      case FieldType::text:
        return coerce_to_text(value);
      case FieldType::duration:
        return value == 0 ? Json("0s") : value;
      case FieldType::text_map: {
        Json result = value;
        if (result.is_object()) {
          std::transform(value.begin(), value.end(), result.begin(), coerce_to_text);
        }
        return result;
      }
      case FieldType::object:
        return value.is_object() ? members(field.members, value, path) : value;
      default:
        // Calico itself reads the remaining types from a number or from text.
        return value;
    }
  }

  UnknownFields unknown_fields_;
  Problems& problems_;
};

}  // namespace

Json coerce_members(std::span<const Field> fields, const Json& object, const std::string& path,
                    UnknownFields unknown_fields, Problems& problems) {
  return Coercion(unknown_fields, problems).members(fields, object, path);
}

}  // namespace tortie
