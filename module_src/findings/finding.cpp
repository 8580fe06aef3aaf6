#include "findings/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tortie {
namespace {

constexpr auto code_names = std::to_array<std::string_view>(
    {"isolated_node",       "partitioned",          "single_reflector", "shared_cluster_id",   "duplicate_address",
     "unknown_node",        "empty_selector",       "as_mismatch",      "stale_node",          "one_sided_session",
     "duplicate_session",   "invalid_peer",         "peer_down",        "unknown_peer",        "missing_session",
     "graceful_restart",    "bird_unreachable",     "filtered_routes",  "filtered_services",   "unrouted_pool",
     "encapsulation_off",   "pool_over_nodes",      "too_few_blocks",   "node_without_pool",   "pool_over_services",
     "overlapping_pools",   "unexported_pool",      "missing_filter",   "missing_password",    "unreadable_password",
     "conflicting_peers",   "unused_configuration", "operator_managed", "withdrawn_range",     "leaked_address",
     "unallocated_address", "orphaned_block",       "borrowed_address", "block_outside_pools", "damaged_block",
     "pool_nearly_full",    "pool_out_of_blocks",   "lockout"});
static_assert(code_names.size() == static_cast<size_t>(FindingCode::lockout) + 1);

}  // namespace

std::string_view name_of(FindingCode code) { return code_names.at(static_cast<size_t>(code)); }

Json to_json(Findings findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  Json list = Json::array();
  for (Finding& finding : findings) {
    Json objects = Json::array();
    for (const Ref& ref : finding.objects) {
      objects.push_back({{"kind", ref.kind->name}, {"name", ref.name}});
    }
    list.push_back({{"code", name_of(finding.code)},
                    {"severity", finding.severity == Severity::error ? "error" : "warning"},
                    {"nodes", std::move(finding.nodes)},
                    {"objects", std::move(objects)},
                    {"families", std::move(finding.families)},
                    {"msg", std::move(finding.msg)}});
  }
  return list;
}

Findings findings_from(const Json& list) {
  Findings findings;
  for (const Json& item : list) {
    const auto* const name = std::ranges::find(code_names, text_at(item, {"code"}));
    if (name == code_names.end()) {
      continue;
    }
    Finding finding{.code = static_cast<FindingCode>(name - code_names.begin()),
                    .severity = text_at(item, {"severity"}) == "error" ? Severity::error : Severity::warning,
                    .msg = text_at(item, {"msg"})};
    for (const Json& node : dig(item, {"nodes"})) {
      finding.nodes.push_back(text_at(node, {}));
    }
    for (const Json& family : dig(item, {"families"})) {
      if (family.is_number_integer()) {
        finding.families.push_back(family.get<int>());
      }
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

std::string listing(const Strings& names) {
  constexpr size_t most = 6;
  if (names.size() < 2) {
    return join(names, "");
  }
  const size_t head = std::min(names.size(), most) - 1;
  return fmt::format("{} and {}", fmt::join(names.data(), names.data() + head, ", "),
                     names.size() > most ? fmt::format("{} more", names.size() - head) : names.back());
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tortie
