#pragma once

#include <map>
#include <set>

#include "bgp/bird/roster.hpp"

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

/// `node` is one of the roster's members, or null.
Expectation expect(const Roster& roster, const Roster::Member* node);

/// The member that has one of BIRD's router IDs as its address, or else the one called `own_name`, or null.
const Roster::Member* identify(const Roster& roster, const std::vector<Address>& router_ids, std::string_view own_name);

/// From a result of calico_topology_info that lists `node`'s sessions. Throws `invalid_argument` for anything else.
Expectation expect(const Json& topology_result, const std::string& node);

}  // namespace tortie::bird
