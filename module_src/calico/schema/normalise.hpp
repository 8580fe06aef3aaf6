#pragma once

#include <span>

#include "base/json.hpp"
#include "calico/schema/field.hpp"

namespace tortie {

/// Calico stores an address as it was typed. Two spellings of one are still no reason to write.
enum class Addresses { as_typed, canonical };

/// Leaves `object` as Calico would after reading and writing it: one spelling for durations, AS numbers and ports,
/// and zero values omitted or implied. What Calico couldn't read, and unknown fields, stay as they are.
void normalise_members(std::span<const Field> fields, Json& object, Addresses addresses);

}  // namespace tortie
