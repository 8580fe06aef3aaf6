#include "guard/subject.hpp"

#include <algorithm>
#include <array>

namespace tortie::guard {
namespace {

Strings each_label(const std::vector<Ref>& objects) {
  Strings labels;
  std::ranges::transform(objects, std::back_inserter(labels), &Ref::label);
  return labels;
}

}  // namespace

std::span<const Subject* const> all_subjects() {
  static constexpr std::array all{&subjects::sessions, &subjects::pools,         &subjects::filters,
                                  &subjects::secrets,  &subjects::secret_rights, &subjects::configurations,
                                  &subjects::services, &subjects::operated,      &subjects::lockout};
  return all;
}

std::span<const Subject* const> subjects_without_bgp() {
  static constexpr std::array some{&subjects::pools, &subjects::configurations, &subjects::operated};
  return some;
}

Findings newly(const Findings& before, Findings after) {
  const auto identity = [](const Finding& finding) {
    return std::tuple(finding.code, finding.severity, finding.families, each_label(finding.objects));
  };
  std::map<decltype(identity(Finding())), std::set<std::string>> known;
  for (const Finding& finding : before) {
    known[identity(finding)].insert(finding.nodes.begin(), finding.nodes.end());
  }
  Findings fresh;
  for (Finding& finding : after) {
    const auto old = known.find(identity(finding));
    if (old != known.end()) {
      std::erase_if(finding.nodes, [&](const std::string& node) { return old->second.contains(node); });
    }
    if (old == known.end() || !finding.nodes.empty()) {
      fresh.push_back(std::move(finding));
    }
  }
  return fresh;
}

std::string labels_of(const std::vector<Ref>& objects) { return listing(each_label(objects)); }

}  // namespace tortie::guard
