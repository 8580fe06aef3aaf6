#pragma once

#include "bgp/topology/resources.hpp"
#include "doctor/examination.hpp"

namespace tortie::doctor {

/// Each field in which two resources differ, with both values.
Strings differences(const Kind& kind, const Json& stored, const Json& wanted);

/// What calico_config would change.
Entries settings_drift(const Inventory& inventory, const Patient& patient);
/// What calico_peering would change.
Entries peering_drift(const Inventory& inventory, const topology::Resources& stored);

}  // namespace tortie::doctor
