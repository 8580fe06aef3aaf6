#pragma once

#include <optional>

#include "base/json.hpp"
#include "calico/kinds/kinds.hpp"

/// IPAM's four kinds are older than the v3 API, and are stored in forms of their own. We only read them.
namespace tortie {

/// The prefix of a kind's etcd keys, or "" when it is not one of the four.
std::string ipam_key_prefix(const Kind& kind);

/// The v3 resource for a key under that prefix, named as in Kubernetes. Nothing when the key is another kind's.
std::optional<Json> ipam_resource_from_etcd(const Kind& kind, std::string_view key, Json value);

/// A kind's plural in crd.projectcalico.org/v1.
std::string_view v1_plural(const Kind& kind);

/// A resource read from crd.projectcalico.org/v1, with v3's field types.
Json with_v3_types(const Kind& kind, Json resource);

}  // namespace tortie
