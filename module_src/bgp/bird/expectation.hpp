#pragma once

#include <map>
#include <set>

#include "bgp/topology/topology.hpp"

namespace tortie::bird {

/// What the datastore says about one node's sessions.
struct Expectation {
  struct Holder {
    std::string name;
    bool stale = false;
  };
  struct Session {
    Address address;
    std::string type;

    auto operator<=>(const Session&) const = default;
  };

  /// The Node at each address.
  std::map<Address, Holder> holders;
  /// Empty when we don't know which Node this host is. Then only `holders` is filled in.
  std::string node;
  std::set<Session> sessions;
  /// The isolated_node findings that concern this node.
  topology::Findings isolation;
};

Expectation expect(const topology::Topology& topology, std::optional<topology::NodeId> node);

/// From a result of calico_topology_info that lists `node`'s sessions. Throws `invalid_argument` for anything else.
Expectation expect(const Json& topology_result, const std::string& node);

}  // namespace tortie::bird
