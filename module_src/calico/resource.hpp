#pragma once

#include "base/json.hpp"
#include "calico/kinds.hpp"

namespace tortie {

/// A stored resource as calicoctl shows it: with the defaults that Calico fills in on reading. Cheap for a Node.
Json as_shown(const Kind& kind, Json resource);

/// The form in which two resources are compared and diffed: defaulted and normalised, without status or server
/// metadata. Never throws, whatever is stored.
Json comparable(const Kind& kind, const Json& resource);

}  // namespace tortie
