#pragma once

#include "doctor/examination.hpp"

namespace tortie::doctor {

/// Fills in the section Addresses. It takes the Nodes from `stored`, and never throws.
void examine_addresses(const Patient& patient, const topology::Resources& stored, Report& report);

}  // namespace tortie::doctor
