#pragma once

#include "base/json.hpp"
#include "calico/values/address.hpp"

namespace tortie::guard {

struct AdvertisedRange {
  std::string_view field;
  Network range;
};

/// The service ranges in a BGPConfiguration's spec.
std::vector<AdvertisedRange> advertised_ranges(const Json& spec);

}  // namespace tortie::guard
