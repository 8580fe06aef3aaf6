#include "net/ssh_session.hpp"

#include <fstream>
#include <sstream>

namespace tortie {
namespace {

/// What follows `name` in the first entry of a file that begins with it.
std::istringstream entry_in(const std::string& path, char separator, std::string_view name) {
  std::ifstream file(path);
  for (std::string entry; std::getline(file, entry, separator);) {
    if (entry.starts_with(name)) {
      return std::istringstream(entry.substr(name.size()));
    }
  }
  return {};
}

}  // namespace

std::optional<SshSession> ssh_session(bool in_ancestors) {
  std::string process = "self";
  do {
    SshSession session;
    uint16_t client_port = 0;
    if (entry_in("/proc/" + process + "/environ", '\0', "SSH_CONNECTION=") >> session.client >> client_port >>
        session.server >> session.port) {
      return session;
    }
  } while (in_ancestors && entry_in("/proc/" + process + "/status", '\n', "PPid:") >> process);
  return std::nullopt;
}

}  // namespace tortie
