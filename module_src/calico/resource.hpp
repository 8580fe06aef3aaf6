#pragma once

#include "base/json.hpp"
#include "calico/kinds/kinds.hpp"

namespace tortie {

/// A stored resource as calicoctl shows it: with the defaults that Calico fills in on reading. Cheap for a Node.
Json as_shown(const Kind& kind, Json resource);

/// The form in which two resources are compared and diffed: defaulted and normalised, without status or server
/// metadata. Never throws, whatever is stored.
Json comparable(const Kind& kind, const Json& resource);

/// A `spec` as calicoctl would send it: normalised, and with the defaults that its client library sets.
Json as_written(const Kind& kind, Json spec);

/// The values that v3.32's schema gives to fields of `spec` that are left out. Older schemas give fewer.
Json schema_defaults(const Kind& kind);
/// Those of them that `resource` holds.
Json stored_schema_defaults(const Kind& kind, const Json& resource);
/// Whether `resource` has some value in each of those fields.
bool has_defaulted_fields(const Kind& kind, const Json& resource);

}  // namespace tortie
