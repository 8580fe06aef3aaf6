#include "bgp/bird/control.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <future>
#include <system_error>

#include "base/file.hpp"

namespace tortie::bird {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

/// One connection to a control socket. Its errors complete the sentence "BIRD at PATH gave no report: ".
class Control {
 public:
  Control(const std::string& path, Deadline deadline)
      : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)), deadline_(std::move(deadline)) {
    connect(path);
    read_reply();  // The greeting.
  }

  Reply ask(std::string_view command) {
    const std::string line = fmt::format("{}\n", command);
    // The socket's buffer is empty, and a command is a few bytes.
    if (::send(socket_.get(), line.data(), line.size(), MSG_NOSIGNAL) != static_cast<ssize_t>(line.size())) {
      throw Error(ErrorKind::connect, fmt::format("it hung up ({})", last_error()));
    }
    return read_reply();
  }

 private:
  void connect(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) {
      throw Error(ErrorKind::config, "the path is too long for a socket");
    }
    path.copy(address.sun_path, path.size());
    while (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      if (errno == EACCES || errno == EPERM) {
        throw Error(ErrorKind::forbidden, "permission denied");
      }
      if (errno != EAGAIN && errno != EINTR) {
        throw Error(ErrorKind::connect, fmt::format("nothing listens there ({})", last_error()));
      }
      if (!deadline_.sleep(0.05)) {
        throw Error(ErrorKind::timeout, "it accepts no connection");
      }
    }
  }

  Reply read_reply() {
    ReplyReader reader;
    std::array<char, 16384> buffer{};
    while (!deadline_.expired()) {
      pollfd readable{.fd = socket_.get(), .events = POLLIN};
      ::poll(&readable, 1, deadline_.poll_milliseconds());
      const ssize_t size = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
      if (size > 0 && reader.feed({buffer.data(), static_cast<size_t>(size)})) {
        return reader.take();
      }
      if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        throw Error(ErrorKind::connect, "it hung up before the end of its reply");
      }
    }
    throw Error(ErrorKind::timeout, fmt::format("no complete reply came in {:.1f}s", deadline_.elapsed()));
  }

  Descriptor socket_;
  Deadline deadline_;
};

Error explain(const Error& error, const std::string& path) {
  return {error.kind(),
          fmt::format("BIRD at {} gave no report: {}. {}", path, error.what(),
                      error.kind() == ErrorKind::forbidden ? "Run the task with become: true."
                                                           : "Check socket_dir, and calico-node's log on this host.")};
}

Daemon ask_daemon(int family, const Strings& folders, const Deadline& deadline) {
  Daemon daemon{.family = family};
  const std::string_view file = family == 4 ? "bird.ctl" : "bird6.ctl";
  for (const std::string& folder : folders) {
    const std::string path = fmt::format("{}/{}", folder, file);
    if (!path_exists(path)) {
      continue;
    }
    daemon.present = true;
    try {
      Control control(path, deadline);
      Status status = read_status(control.ask("show status"));
      return {family, true, std::nullopt, status, read_protocols(control.ask("show protocols"))};
    } catch (const Error& error) {
      daemon.failure = daemon.failure.value_or(explain(error, path));
    }
  }
  if (!daemon.present) {
    daemon.failure =
        Error(ErrorKind::connect,
              fmt::format("BIRD's control socket {} is not in {}. Check that calico-node runs on this host "
                          "with the bird backend, or set socket_dir.",
                          file, join(folders, " or ")));
  }
  return daemon;
}

}  // namespace

std::vector<Daemon> ask_daemons(const Strings& folders, const Deadline& deadline) {
  // At the same time, so that one that hangs doesn't use up the other's time.
  auto ipv6 = std::async(std::launch::async, [&] { return ask_daemon(6, folders, deadline); });
  return {ask_daemon(4, folders, deadline), ipv6.get()};
}

}  // namespace tortie::bird
