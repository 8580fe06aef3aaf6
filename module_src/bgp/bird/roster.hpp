#pragma once

#include <set>

#include "bgp/topology/topology.hpp"

namespace tortie::bird {

/// Every node's expected sessions at once, to be worked out in one place and sent to each host. It names classes of
/// like nodes, not pairs, so a full mesh takes one line for each node.
struct Roster {
  struct Member {
    std::string name;
    std::optional<Address> ipv4;
    std::optional<Address> ipv6;
    bool stale = false;
    /// An index into `classes`. It means nothing without an address.
    size_t likeness = 0;
    /// An index into `routers`.
    size_t outside = 0;

    [[nodiscard]] const std::optional<Address>& address(int family) const { return family == 4 ? ipv4 : ipv6; }
  };
  struct Class {
    bool in_mesh = false;
    /// By type and family, the classes to each of whose members BGPPeers give it a session.
    std::map<std::pair<topology::SessionType, int>, std::set<size_t>> peers;
  };
  using Routers = std::set<std::pair<Address, topology::SessionType>>;

  /// In order of name.
  std::vector<Member> members;
  std::vector<Class> classes;
  /// Each distinct set of sessions with outside routers.
  std::vector<Routers> routers;
  /// The isolated_node errors.
  topology::Findings isolation;

  [[nodiscard]] const Member* find(std::string_view name) const;
  [[nodiscard]] Strings names() const;
};

Roster roster_of(const topology::Survey& survey);

/// One string, because Ansible would walk through a structure again for every host. Throws `unsupported` past
/// limits::roster_bytes.
std::string write_roster(const Roster& roster);
/// The reverse. Throws `invalid_argument` for any other text.
Roster read_roster(std::string_view text);

}  // namespace tortie::bird
