#pragma once

#include <optional>
#include <span>

#include "calico/kinds/kinds.hpp"
#include "calico/schema/field.hpp"
#include "calico/schema/problems.hpp"

namespace tortie {

/// Whether a `spec` is all that will be stored, or a part that the stored object may complete.
enum class Extent { whole, part };

/// Checks each known member of a normalised object against its row for `release`, or for any release without one.
void check_members(std::span<const Field> fields, const Json& object, const std::string& path, Extent extent,
                   std::optional<int> release, Problems& problems);

/// Checks a normalised `spec`: its members, and the rules between them.
void check_spec(const Ref& ref, const Json& spec, Extent extent, std::optional<int> release, Problems& problems);

/// Reports the members that `release` doesn't have, whether another release does or not.
void check_release_has_members(std::span<const Field> fields, const Json& object, const std::string& path, int release,
                               Problems& problems);

/// The rules between the fields of a normalised `spec`.
void check_relations(const Ref& ref, const Json& spec, Extent extent, Problems& problems);

/// Those of an IPPool, and what can't change in one.
void check_pool(const Json& spec, Extent extent, Problems& problems);
void check_pool_update(const Json& spec, const Json& stored_spec, Problems& problems);

}  // namespace tortie
