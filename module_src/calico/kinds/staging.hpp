#pragma once

// What the three staged kinds share.

#include <algorithm>
#include <array>

#include "calico/schema/field.hpp"
#include "calico/schema/relations.hpp"

namespace tortie {

inline constexpr int first_release_with_staging = 30;

namespace row {

inline constexpr std::array staging{
    choice("stagedAction", "Set Delete Learn Ignore").until(31),
    choice("stagedAction", "Set Delete Learn Ignore").by_default("Set").since(32),
};

template <std::size_t First, std::size_t Second>
constexpr auto joined(const std::array<Field, First>& first, const std::array<Field, Second>& second) {
  std::array<Field, First + Second> all{};
  std::ranges::copy(second, std::ranges::copy(first, all.begin()).out);
  return all;
}

}  // namespace row

/// A staged deletion names a policy and its tier, and says no more. Calico drops its types unasked.
inline void relate_staging(const Relations& spec) {
  if (spec.value("stagedAction") != "Delete") {
    return;
  }
  for (const auto& member : spec.object.items()) {
    const std::string& field = member.key();
    if (field != "stagedAction" && field != "tier" && field != "types" && !member.value().empty()) {
      spec.refuse(field, "must not be set where spec.stagedAction is Delete", "stagedAction");
    }
  }
}

}  // namespace tortie
