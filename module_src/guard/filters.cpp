#include <fmt/format.h>

#include <algorithm>

#include "guard/subject.hpp"

namespace tortie::guard {
namespace {

/// A filter that is missing, and a peer that names it.
using Dangling = std::set<std::pair<std::string, std::string>>;

Dangling dangling_filters(View& view) {
  Dangling found;
  for (const auto& [name, peer] : view.all(kinds::bgp_peer)) {
    for (const Json& filter : dig(peer, {"spec", "filters"})) {
      if (!view.all(kinds::bgp_filter).contains(text_at(filter, {}))) {
        found.emplace(text_at(filter, {}), name);
      }
    }
  }
  return found;
}

Findings describe_filters(const Dangling& dangling) {
  std::map<std::string, std::vector<Ref>> by_filter;
  for (const auto& [filter, peer] : dangling) {
    by_filter[filter].push_back({&kinds::bgp_peer, peer});
  }
  Findings findings;
  for (auto& [filter, objects] : by_filter) {
    std::string msg = fmt::format(
        "BGPFilter {} is missing for {}. Calico passes over a missing filter, so the routes that it should stop get "
        "through. Keep or create the filter, or take it out of spec.filters first.",
        excerpt(filter), labels_of(objects));
    objects.push_back({&kinds::bgp_filter, filter});
    findings.push_back({FindingCode::missing_filter, Severity::error, {}, std::move(msg), std::move(objects)});
  }
  return findings;
}

Findings filters_present(View& view) { return describe_filters(dangling_filters(view)); }

Findings filters_brought(View& before, View& after) {
  // The batch itself refuses a peer that comes to name a missing filter, unless it was told not to.
  const auto may_dangle = [](const PlannedWrite& write) {
    return (write.change.ref.kind == &kinds::bgp_filter && !write.step.after) ||
           (write.change.missing_filters == MissingFilters::warn && alters(write, kinds::bgp_peer, {"filters"}));
  };
  if (std::ranges::none_of(after.writes, may_dangle)) {
    return {};
  }
  Dangling fresh;
  std::ranges::set_difference(dangling_filters(after), dangling_filters(before), std::inserter(fresh, fresh.end()));
  return describe_filters(fresh);
}

}  // namespace

constinit const Subject subjects::filters{"the peers' filters", filters_present, filters_brought};

}  // namespace tortie::guard
