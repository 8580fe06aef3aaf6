#pragma once

#include "doctor/sessions.hpp"

namespace tortie::doctor {

/// One entry for each peer that the hosts' dead sessions point to.
Entries describe_outages(const std::vector<Sighting>& sightings, const TopologySource& source);

}  // namespace tortie::doctor
