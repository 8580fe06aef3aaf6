#include "net/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "base/file.hpp"
#include "base/limits.hpp"

namespace tortie {
namespace {

struct Pipe {
  Pipe() : Pipe(open_ends()) {}
  Descriptor reader;
  Descriptor writer;

 private:
  explicit Pipe(std::array<int, 2> ends) : reader(ends[0]), writer(ends[1]) {}
  static std::array<int, 2> open_ends() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Error(ErrorKind::internal, "cannot create a pipe: this process has too many open files.");
    }
    return ends;
  }
};

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_with(const Strings& added) {
  Strings all = added;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(added, [&](const std::string& each) { return each.starts_with(name); })) {
      all.emplace_back(inherited);
    }
  }
  return all;
}

/// Returns an errno, or 0 with `child` leading a process group of its own.
int spawn(pid_t& child, Strings command, Strings environment, const Pipe& output, const Pipe& errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output.writer.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.writer.get(), STDERR_FILENO);
  // Undo the watchdog's handling of signals.
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawnp(&child, command.front().c_str(), &files, &attributes, pointers_to(command).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

/// Reads what has arrived, waiting at most `milliseconds`. Says whether anything had.
bool drain(std::array<pollfd, 2>& streams, ProcessOutput& result, int milliseconds) {
  if (poll(streams.data(), streams.size(), milliseconds) <= 0) {
    return false;
  }
  std::array<char, 16 * limits::kibibyte> buffer{};
  for (pollfd& stream : streams) {
    if (stream.revents == 0) {
      continue;
    }
    if (const ssize_t count = read(stream.fd, buffer.data(), buffer.size()); count > 0) {
      (&stream == streams.data() ? result.output : result.errors).append(buffer.data(), static_cast<size_t>(count));
    } else {
      stream.fd = -1;
    }
  }
  return true;
}

}  // namespace

ProcessOutput run_process(const Strings& command, const Strings& added_environment, const Deadline& deadline) {
  Pipe output;
  Pipe errors;
  pid_t child = 0;
  if (const int error = spawn(child, command, environment_with(added_environment), output, errors)) {
    return {.end = ProcessOutput::End::not_started, .status = error};
  }
  output.writer.close();
  errors.writer.close();

  ProcessOutput result;
  std::array<pollfd, 2> streams{{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
  int status = 0;
  bool exited = false;
  // Wait for the exit and not for the pipes to close: a helper that it left running may hold them open.
  while (drain(streams, result, exited ? 0 : std::min(5, deadline.poll_milliseconds())) || !exited) {
    exited = exited || waitpid(child, &status, WNOHANG) != 0;
    const bool flooding = result.output.size() + result.errors.size() > limits::file_bytes;
    if (flooding || deadline.expired()) {
      if (!exited) {
        kill(-child, SIGKILL);
        waitpid(child, &status, 0);
      }
      result.end = flooding ? ProcessOutput::End::too_much_output : ProcessOutput::End::timed_out;
      return result;
    }
  }
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

}  // namespace tortie
