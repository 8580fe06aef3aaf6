#pragma once

#include <optional>
#include <vector>

#include "base/text.hpp"
#include "calico/values/address.hpp"
#include "net/url.hpp"

namespace tortie::guard {

/// A way into hosts that a task wants kept open.
struct Opening {
  /// "this run's ssh", to follow "would block".
  std::string what;
  int protocol = 0;
  uint16_t port = 0;
  /// Nothing for anywhere.
  std::optional<Network> source;
  /// None for all.
  Strings nodes;
  /// An address in the network where the hosts are reached, if that may not be the cluster's own.
  std::optional<Address> near;
  std::string interface;
};

/// What a task knows of the flows that must stay open, beyond what the cluster tells.
struct Access {
  std::vector<Opening> openings;
  /// Whether they include Ansible's way to the hosts.
  bool has_ssh = false;
  /// The clients' URLs of etcd's members.
  std::vector<Url> etcd;
};

}  // namespace tortie::guard
