#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"

namespace tortie {

inline constexpr std::string_view default_tier = "default";
inline constexpr std::string_view tier_label = "projectcalico.org/tier";
inline constexpr int first_release_with_tiers = 29;
/// From then a policy's name is free of its tier's, and the built-in tiers are others.
inline constexpr int first_release_with_free_names = 32;

/// Whether calico-node makes that tier, in some release.
bool is_built_in_tier(std::string_view name);

/// The name of a policy's tier.
std::string tier_of(const Json& policy);

}  // namespace tortie
