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

std::set<Expectation::Session> sessions_of(const Roster& roster, const Roster::Member& node) {
  std::set<Expectation::Session> sessions;
  const auto add = [&](const std::optional<Address>& address, topology::SessionType type) {
    if (address && node.address(address->family) && node.address(address->family) != address) {
      sessions.insert({*address, std::string(name_of(type))});
    }
  };
  for (const auto& [address, type] : roster.routers[node.outside]) {
    add(address, type);
  }
  const Roster::Class& own = roster.classes[node.likeness];
  for (const Roster::Member& other : roster.members) {
    if (own.in_mesh && roster.classes[other.likeness].in_mesh) {
      add(other.ipv4, topology::SessionType::mesh);
      add(other.ipv6, topology::SessionType::mesh);
    }
    for (const auto& [kind, numbers] : own.peers) {
      if (numbers.contains(other.likeness)) {
        add(other.address(kind.second), kind.first);
      }
    }
  }
  return sessions;
}

}  // namespace

Expectation expect(const Roster& roster, const Roster::Member* node) {
  Expectation expectation;
  for (const Roster::Member& member : roster.members) {
    for (const int family : topology::families) {
      if (const auto& address = member.address(family)) {
        Expectation::Holder& holder = expectation.holders[*address];
        if (holder.name.empty() || (holder.stale && !member.stale)) {
          holder = {member.name, member.stale};
        }
      }
    }
  }
  if (node == nullptr) {
    return expectation;
  }
  expectation.node = node->name;
  note_isolation(roster.isolation, expectation);
  if (node->ipv4 || node->ipv6) {
    expectation.sessions = sessions_of(roster, *node);
  } else {
    note_lack_of_address(expectation);
  }
  return expectation;
}

// The router ID is the Node's IPv4 address, unless CALICO_ROUTER_ID is set.
const Roster::Member* identify(const Roster& roster, const std::vector<Address>& router_ids,
                               std::string_view own_name) {
  const Roster::Member* named = roster.find(own_name);
  const auto holders = expect(roster, nullptr).holders;
  for (const Address& id : router_ids) {
    if (const auto holder = holders.find(id); holder != holders.end() && (named == nullptr || named->ipv4 != id)) {
      return roster.find(holder->second.name);
    }
  }
  return named;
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
