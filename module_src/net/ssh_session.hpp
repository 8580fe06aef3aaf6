#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tortie {

/// A connection, as sshd describes it in SSH_CONNECTION.
struct SshSession {
  std::string client;
  std::string server;
  uint16_t port = 0;
};

/// The one that this process runs in. sudo and su drop the variable, but their own process still has it, so
/// `in_ancestors` looks there too.
std::optional<SshSession> ssh_session(bool in_ancestors);

}  // namespace tortie
