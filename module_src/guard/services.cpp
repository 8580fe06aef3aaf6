#include "guard/services.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guard/subject.hpp"

namespace tortie::guard {
namespace {

/// Whether each address of `range` is in one of `others`.
bool is_covered(const Network& range, const std::vector<AdvertisedRange>& others) {
  if (std::ranges::any_of(others, [&](const AdvertisedRange& other) { return other.range.contains(range); })) {
    return true;
  }
  if (std::ranges::none_of(others, [&](const AdvertisedRange& other) { return range.contains(other.range); })) {
    return false;
  }
  const Network low{range.address, range.prefix + 1};
  Network high = low;
  const auto bit = static_cast<size_t>(range.prefix);
  high.address.bytes.at(bit / 8) |= static_cast<uint8_t>(0x80U >> (bit % 8));
  return is_covered(low, others) && is_covered(high, others);
}

Findings ranges_withdrawn(View& /*before*/, View& after) {
  const Ref ref{&kinds::bgp_configuration, "default"};
  const auto changes = net_changes(after.writes, *ref.kind);
  const auto change = changes.find(ref.name);
  if (change == changes.end()) {
    return {};
  }
  const std::vector<AdvertisedRange> kept = advertised_ranges(dig(*change->second.after, {"spec"}));
  std::map<std::string_view, std::pair<Strings, std::set<int>>> by_field;
  for (const auto& [field, range] : advertised_ranges(dig(*change->second.before, {"spec"}))) {
    if (!is_covered(range, kept)) {
      by_field[field].first.push_back(range.text());
      by_field[field].second.insert(range.address.family);
    }
  }
  Findings findings;
  for (const auto& [field, lost] : by_field) {
    findings.push_back(
        {FindingCode::withdrawn_range,
         Severity::error,
         {},
         fmt::format("BGPConfiguration default stops advertising {}, so routers lose their routes to the "
                     "services there. Keep it in {} until nothing outside the cluster uses them.",
                     listing(lost.first), field),
         {ref},
         {lost.second.begin(), lost.second.end()}});
  }
  return findings;
}

}  // namespace

std::vector<AdvertisedRange> advertised_ranges(const Json& spec) {
  std::vector<AdvertisedRange> ranges;
  for (const std::string_view field : {"serviceClusterIPs", "serviceExternalIPs", "serviceLoadBalancerIPs"}) {
    for (const Json& item : dig(spec, {field})) {
      if (const auto range = parse_network_or_address(text_at(item, {"cidr"}))) {
        ranges.push_back({field, range->masked()});
      }
    }
  }
  return ranges;
}

constinit const Subject subjects::services{"advertised ranges", nullptr, ranges_withdrawn};

}  // namespace tortie::guard
