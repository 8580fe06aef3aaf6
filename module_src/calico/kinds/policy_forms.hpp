#pragma once

// What Calico adds to a policy when it stores one, and what a merge makes of that.

#include <optional>

#include "calico/change.hpp"

namespace tortie {

/// Gives a policy its tier's label, its release's form of the rules, and the types that its merged rules call for.
void complete_policy(const Change& change, const std::optional<Json>& stored, Json& desired);

/// Drops the default tier and staged action, the tier's own label, and an empty source or destination. A policy that is
/// stored without types gets those that Felix takes it to have.
void canonicalise_policy(Json& policy);

/// Reports rules that have no effect, and what a merge keeps that `calicoctl apply` would drop.
void find_policy_caveats(const Change& change, const Json& desired, Problems& problems);

}  // namespace tortie
