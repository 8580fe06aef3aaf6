#pragma once

#include <optional>

#include "datastore/datastore.hpp"

namespace tortie {

/// An object as calicoctl shows it. Nothing without a store, or for an invalid name, which the write will refuse.
std::optional<Json> stored_settings(Datastore* store, const Ref& ref);

/// A definition, given what is stored under its name. A pool's stored block size wins, since it can't change. Where
/// neither the definition nor the stored object mentions the mesh, it is stated as on.
/// Throws `invalid_argument` for a new pool that lies outside the pod subnet of its family.
Json fit_settings(Json definition, const std::optional<Json>& stored, const Strings& pod_subnets, Journal& journal);

}  // namespace tortie
