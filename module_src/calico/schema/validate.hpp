#pragma once

#include <optional>
#include <span>

#include "calico/change.hpp"
#include "calico/schema/field.hpp"
#include "calico/schema/relations.hpp"

namespace tortie {

/// What values are held to.
struct Standard {
  /// Without one, whatever any release accepts is accepted.
  std::optional<int> release;
  /// `allow` also lets through a choice that the release doesn't know.
  UnknownFields unknown = UnknownFields::refuse;
};

/// Checks each known member of a normalised object against its row.
void check_members(std::span<const Field> fields, const Json& object, const std::string& path, Extent extent,
                   const Standard& standard, Problems& problems);

/// Checks a normalised `spec`: its members, and the rules between them.
void check_spec(const Ref& ref, const Json& spec, Extent extent, const Standard& standard, Problems& problems);

/// Reports a repeated item in each list that the release's CRD declares a set. Only Kubernetes refuses that.
void check_sets(std::span<const Field> fields, const Relations& object);

/// Reports the members that `release` doesn't have, whether another release does or not.
void check_release_has_members(std::span<const Field> fields, const Json& object, const std::string& path, int release,
                               Problems& problems);

}  // namespace tortie
