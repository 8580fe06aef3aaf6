#pragma once

#include <optional>

#include "base/journal.hpp"

namespace tortie {

/// An IPPool's definition, given what is stored under its name. A stored block size wins, since it can't change.
/// Throws `invalid_argument` for a new pool that lies outside the pod subnet of its family.
Json planned_pool(Json definition, const std::optional<Json>& stored, const Strings& pod_subnets, Journal& journal);

/// A BGPConfiguration's definition. Where neither it nor the stored object mentions the mesh, the mesh is stated as on.
Json planned_bgp_configuration(Json definition, const std::optional<Json>& stored);

}  // namespace tortie
