#pragma once

#include "calico/change.hpp"

namespace tortie {

inline constexpr std::string_view owner_label = "tortie.calico/owner";

/// The value of that label, or "".
const std::string& owner_of(const Json& resource);

/// Whether the Tigera operator keeps the object as its Installation says.
bool is_operated(const Json& resource);
/// Whether that operator or one of Calico's components makes and keeps it.
bool is_kept_by_calico(const Kind& kind, const Json& resource);

/// Makes the changes label their objects with the owner, where the kind has one.
void claim(std::vector<Change>& changes, const Claim& terms);
/// The problem, if the change may not touch `stored` because it is another owner's.
ProblemList check_claim(const Change& change, const Json& stored);

}  // namespace tortie
