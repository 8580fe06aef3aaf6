#pragma once

#include <span>

#include "calico/change.hpp"
#include "calico/schema/field.hpp"
#include "calico/schema/problems.hpp"

namespace tortie {

/// The members of a definition's `object` under their proper names, as the types that `fields` give them, and
/// without those that Calico owns. Reports unknown fields. A value that can't be converted is left for validation.
Json coerce_members(std::span<const Field> fields, const Json& object, const std::string& path,
                    UnknownFields unknown_fields, Problems& problems);

}  // namespace tortie
