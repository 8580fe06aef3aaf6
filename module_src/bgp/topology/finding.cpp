#include "bgp/topology/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie::topology {

Json to_json(Findings findings) {
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  Json list = Json::array();
  for (Finding& finding : findings) {
    list.push_back({{"code", std::move(finding.code)},
                    {"severity", finding.severity == Severity::error ? "error" : "warning"},
                    {"nodes", std::move(finding.nodes)},
                    {"msg", std::move(finding.msg)}});
  }
  return list;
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

std::string repair_for(std::string_view node) {
  return fmt::format(
      "calico_node with name: {} and unset: [ipv4_address, ipv6_address] takes it out of every peering without "
      "touching IPAM",
      node);
}

}  // namespace tortie::topology
