#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/documents.hpp"
#include "bgp/topology/topology.hpp"
#include "support/memory_datastore.hpp"

/// Resources for the usual BGP designs. Fields are given as the inside of a YAML flow mapping.
namespace tortie::designs {

using Design = std::vector<Json>;

inline Design operator+(Design first, const Design& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Design object(std::string_view kind, std::string_view name, std::string_view spec,
                     std::string_view labels = "") {
  return parse_documents(fmt::format("apiVersion: {}\nkind: {}\nmetadata: {{name: {}, labels: {{{}}}}}\nspec: {{{}}}",
                                     calico_api_version, kind, name, labels, spec),
                         {"design", ErrorKind::invalid_argument});
}

inline Design node(std::string_view name, int number, std::string_view bgp = "", std::string_view labels = "") {
  return object("Node", name, fmt::format("bgp: {{ipv4Address: 192.0.2.{}/24, {}}}", number, bgp), labels);
}

inline Design dual_node(std::string_view name, int number, std::string_view bgp = "", std::string_view labels = "") {
  return node(name, number, fmt::format("ipv6Address: '2001:db8::{}/64', {}", number, bgp), labels);
}

inline Design workers(int count = 3, decltype(node)* make = node) {
  Design all;
  for (int number = 1; number <= count; ++number) {
    all = std::move(all) + make(fmt::format("w{}", number), number, "", "");
  }
  return all;
}

inline constexpr std::string_view reflector_label = "i-am-a-route-reflector: 'true'";

inline Design reflector(int number, std::string_view id = "1.0.0.1", std::string_view labels = "") {
  return node(fmt::format("rr{}", number), 100 + number, fmt::format("routeReflectorClusterID: {}", id),
              fmt::format("{}, {}", reflector_label, labels));
}

inline Design peer(std::string_view name, std::string_view spec) { return object("BGPPeer", name, spec); }
inline Design router(std::string_view name = "router", std::string_view spec = "") {
  return peer(name, fmt::format("peerIP: 203.0.113.1, asNumber: 65500, {}", spec));
}
inline Design to_reflectors() {
  return peer("peer-to-rrs", "nodeSelector: '!has(i-am-a-route-reflector)', peerSelector: has(i-am-a-route-reflector)");
}
inline Design between_reflectors() {
  return peer("rr-mesh", "nodeSelector: has(i-am-a-route-reflector), peerSelector: has(i-am-a-route-reflector)");
}
inline Design group_peering(std::string_view group) {
  return peer(fmt::format("{}-to-node", group),
              fmt::format("nodeSelector: calico-group-id == '{0}', peerSelector: calico-rr-id == '{0}'", group));
}
inline Design mesh_off() { return object("BGPConfiguration", "default", "nodeToNodeMeshEnabled: false"); }
inline Design pool(std::string_view spec = "") {
  return object("IPPool", "pool", fmt::format("cidr: 198.18.0.0/16, {}", spec));
}
inline Design ipv6_pool() { return object("IPPool", "pool6", "cidr: '2001:db8:1::/48'"); }
inline Design vxlan() { return pool("vxlanMode: Always"); }
inline Design release(std::string_view version) {
  return object("ClusterInformation", "default", fmt::format("calicoVersion: {}", version));
}

/// As read from a datastore. Of two objects with one name, the later stays.
inline topology::Resources stored(const Design& design) {
  const Json all = design;
  MemoryDatastore store(all);
  Journal journal;
  return topology::read_resources(store, journal);
}

inline topology::Findings examine(const Design& design) { return topology::Survey(stored(design)).findings; }

/// In order of code, and each as "error isolated_node IPv4 w1 w2". They are joined by "; ".
inline std::string brief(const topology::Findings& findings) {
  Strings lines;
  topology::Findings sorted = findings;
  std::ranges::stable_sort(sorted, {}, &topology::Finding::code);
  for (const topology::Finding& finding : sorted) {
    Strings words = {finding.severity == topology::Severity::error ? "error" : "warning",
                     std::string(name_of(finding.code))};
    for (const int family : finding.families) {
      words.push_back(fmt::format("IPv{}", family));
    }
    words.insert(words.end(), finding.nodes.begin(), finding.nodes.end());
    std::ranges::transform(finding.objects, std::back_inserter(words), &Ref::label);
    lines.push_back(join(words, " "));
  }
  return join(lines, "; ");
}

inline std::string verdict(const Design& design) { return brief(examine(design)); }

/// The message of the only finding with that code.
inline doctest::String message(const topology::Findings& findings, topology::Code code) {
  REQUIRE(std::ranges::count(findings, code, &topology::Finding::code) == 1);
  return std::ranges::find(findings, code, &topology::Finding::code)->msg.c_str();
}

/// The message of the `invalid_argument` that `act` throws, or "".
template <typename Act>
doctest::String refusal_of(const Act& act) {
  try {
    act();
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::invalid_argument);
    return error.what();
  }
  return "";
}

}  // namespace tortie::designs
