#include "calico/schema/field.hpp"

#include <algorithm>

namespace tortie {

const Field* find_field(std::span<const Field> fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Field* find_field(std::span<const Field> fields, std::string_view name, int release) {
  const auto found =
      std::ranges::find_if(fields, [&](const Field& field) { return field.name == name && field.holds_for(release); });
  return found == fields.end() ? nullptr : &*found;
}

}  // namespace tortie
