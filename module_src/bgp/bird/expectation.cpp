#include "bgp/bird/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace tortie::bird {
namespace {

void note_isolation(topology::Findings findings, Expectation& expectation) {
  for (topology::Finding& finding : findings) {
    if (finding.code == topology::Code::isolated_node && finding.severity == topology::Severity::error &&
        std::ranges::count(finding.nodes, expectation.node) > 0) {
      finding.nodes = {expectation.node};
      expectation.isolation.push_back(std::move(finding));
    }
  }
}

/// The topology leaves such a Node out, so it expects no session of it and finds no fault.
void note_lack_of_address(Expectation& expectation) {
  expectation.isolation.push_back(
      {topology::Code::isolated_node,
       topology::Severity::error,
       {expectation.node},
       fmt::format("Node {} has no BGP address, so it is in no peering. calico-node registers one when it starts with "
                   "the bird backend.",
                   expectation.node)});
}

std::set<std::string> stale_names(const topology::Findings& findings) {
  std::set<std::string> names;
  for (const topology::Finding& finding : findings) {
    if (finding.code == topology::Code::stale_node) {
      names.insert(finding.nodes.begin(), finding.nodes.end());
    }
  }
  return names;
}

}  // namespace

Expectation expect(const topology::Topology& topology, std::optional<topology::NodeId> node) {
  const topology::Cluster& cluster = topology.cluster;
  Expectation expectation;
  for (const topology::Node& other : cluster.nodes) {
    for (const int family : topology::families) {
      if (const auto& address = other.address(family)) {
        const topology::Node& holder = cluster.nodes[cluster.holders(*address).front()];
        expectation.holders[*address] = {holder.name, holder.stale};
      }
    }
  }
  if (node) {
    expectation.node = cluster.nodes[*node].name;
    for (const topology::Session& session : topology.peerings.sessions(*node)) {
      expectation.sessions.insert({session.address, std::string(name_of(session.type))});
    }
    note_isolation(check_routing(topology), expectation);
    if (!cluster.nodes[*node].has_address()) {
      note_lack_of_address(expectation);
    }
  }
  return expectation;
}

Expectation expect(const Json& topology_result, const std::string& node) {
  const auto refusal = [](std::string_view what) {
    return Error(ErrorKind::invalid_argument,
                 fmt::format("topology: {}. Pass the registered result of calico_topology_info, run with this node in "
                             "its nodes option, and name the node in node.",
                             what));
  };
  const Json& sessions = dig(topology_result, {"sessions"});
  const Json& findings = dig(topology_result, {"findings"});
  if (node.empty() || !sessions.is_array() || !findings.is_array()) {
    throw refusal(node.empty() ? "node is not set" : "it has no lists of sessions and findings");
  }
  // Otherwise the result for another node would read as "no session is expected".
  if (const Json& listed = dig(topology_result, {"nodes"});
      std::find(listed.begin(), listed.end(), node) == listed.end()) {
    throw refusal(fmt::format("it doesn't list the sessions of {}", quote(node)));
  }

  topology::Findings known = topology::findings_from(findings);
  const std::set<std::string> stale = stale_names(known);
  Expectation expectation{.node = node};
  for (const Json& session : sessions) {
    const auto address = parse_address(text_at(session, {"address"}));
    if (!address) {
      throw refusal("a session has no valid address");
    }
    if (const std::string& peer = text_at(session, {"peer_node"}); !peer.empty()) {
      expectation.holders[*address] = {peer, stale.contains(peer)};
    }
    if (text_at(session, {"node"}) == node) {
      expectation.sessions.insert({*address, text_at(session, {"type"})});
    }
  }
  note_isolation(std::move(known), expectation);
  if (dig(topology_result, {"addresses", node}) == Json::array()) {
    note_lack_of_address(expectation);
  }
  return expectation;
}

}  // namespace tortie::bird
