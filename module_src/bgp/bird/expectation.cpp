#include "bgp/bird/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace tortie::bird {
namespace {

void note_isolation(const Json& findings, Expectation& expectation) {
  for (const Json& finding : findings) {
    const Json& nodes = dig(finding, {"nodes"});
    if (text_at(finding, {"code"}) == "isolated_node" && text_at(finding, {"severity"}) == "error" &&
        std::find(nodes.begin(), nodes.end(), expectation.node) != nodes.end()) {
      expectation.isolation.push_back(
          {"isolated_node", topology::Severity::error, {expectation.node}, text_at(finding, {"msg"})});
    }
  }
}

/// The topology leaves such a Node out, so it expects no session of it and finds no fault.
void note_lack_of_address(Expectation& expectation) {
  expectation.isolation.push_back(
      {"isolated_node",
       topology::Severity::error,
       {expectation.node},
       fmt::format("Node {} has no BGP address, so it is in no peering. calico-node registers one when it starts with "
                   "the bird backend.",
                   expectation.node)});
}

std::set<std::string> stale_names(const Json& findings) {
  std::set<std::string> names;
  for (const Json& finding : findings) {
    for (const Json& name : dig(finding, {"nodes"})) {
      if (name.is_string() && text_at(finding, {"code"}) == "stale_node") {
        names.insert(name.get<std::string>());
      }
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
    note_isolation(topology::to_json(check_routing(topology)), expectation);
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

  const std::set<std::string> stale = stale_names(findings);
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
  note_isolation(findings, expectation);
  if (dig(topology_result, {"addresses", node}) == Json::array()) {
    note_lack_of_address(expectation);
  }
  return expectation;
}

}  // namespace tortie::bird
