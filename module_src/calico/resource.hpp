#pragma once

#include "base/json.hpp"
#include "calico/kinds/kinds.hpp"

namespace tortie {

/// Calico's limit for the annotations of one object, or of one rule of a policy.
inline constexpr size_t most_annotation_bytes = 262144;
size_t annotation_bytes(const Json& holder);

/// A stored resource as calicoctl shows it: with the defaults that Calico fills in on reading. Cheap for a Node.
Json as_shown(const Kind& kind, Json resource);

/// The form in which two resources are compared and diffed: defaulted and normalised, without status or server
/// metadata. Never throws, whatever is stored.
Json comparable(const Kind& kind, const Json& resource);

/// A `spec` as calicoctl would send it: normalised, and with the defaults that its client library sets.
Json as_written(const Kind& kind, Json spec);

/// The values that a release's schema gives to fields of `spec` that are left out. No release drops one.
Json schema_defaults(const Kind& kind, int release);
/// Those of any release that `resource` holds.
Json stored_schema_defaults(const Kind& kind, const Json& resource);
/// Whether `resource` has some value in each field that `release` has a default for.
bool has_defaulted_fields(const Kind& kind, const Json& resource, int release);

}  // namespace tortie
