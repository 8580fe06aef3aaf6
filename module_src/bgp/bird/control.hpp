#pragma once

#include "base/deadline.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "bgp/bird/reply.hpp"

namespace tortie::bird {

/// What one of a node's two BIRD daemons said.
struct Daemon {
  int family = 4;
  /// Whether it has a control socket at all.
  bool present = false;
  /// Why it gave no report.
  std::optional<Error> failure;
  Status status;
  std::vector<Protocol> protocols;
};

/// Asks the IPv4 and the IPv6 daemon, each at the first of `folders` where it answers. Sends only `show` commands.
std::vector<Daemon> ask_daemons(const Strings& folders, const Deadline& deadline);

}  // namespace tortie::bird
