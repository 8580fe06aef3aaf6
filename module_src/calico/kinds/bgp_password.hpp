#pragma once

#include <array>

#include "calico/schema/field.hpp"

namespace tortie::row {

inline constexpr std::array secret_key{
    text("name"),
    text("key").imply_zero(),
    boolean("optional"),
};

inline constexpr std::array password{object("secretKeyRef", secret_key)};

}  // namespace tortie::row
