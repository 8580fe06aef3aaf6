#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace tortie {

std::string read_descriptor(int descriptor, const Origin& origin, size_t limit) {
  std::string bytes;
  std::array<char, 16 * limits::kibibyte> buffer{};
  while (const ssize_t count = read(descriptor, buffer.data(), buffer.size())) {
    if (count < 0 && errno == EINTR) {
      continue;
    }
    if (count < 0) {
      throw Error(origin.error_kind, fmt::format("cannot read {}: {}.", origin.name, std::strerror(errno)));
    }
    bytes.append(buffer.data(), static_cast<size_t>(count));
    if (bytes.size() > limit) {
      throw Error(origin.error_kind,
                  fmt::format("{} is larger than the limit of {} MiB.", origin.name, limit / limits::mebibyte));
    }
  }
  return bytes;
}

std::string read_file(const std::string& path, std::string_view what) {
  // Contents pasted where a path belongs must not be echoed.
  if (has_control_characters(path) || path.size() > limits::kibibyte) {
    throw Error(ErrorKind::config,
                fmt::format("the path given for {} is not a path: it is very long or has a line break.", what));
  }
  const Origin origin{fmt::format("{} {}", what, path), ErrorKind::config};
  // O_NONBLOCK only for the open: a named pipe without a writer would wait for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (file.get() < 0) {
    const int cause = errno;
    throw Error(ErrorKind::config,
                fmt::format("cannot read {}: {}. {}", origin.name, std::strerror(cause),
                            cause == EACCES ? "Run the task with become: true."
                                            : "The path must exist on the host that runs the task."));
  }
  fcntl(file.get(), F_SETFL, 0);
  auto text = to_utf8(read_descriptor(file.get(), origin, limits::file_bytes));
  if (!text) {
    throw Error(ErrorKind::config, origin.name + " is broken UTF-16. Save it as UTF-8.");
  }
  return std::move(*text);
}

bool path_exists(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

std::string beside(const std::string& file, const std::string& path) {
  return path.empty() || path.starts_with('/') ? path : file.substr(0, file.rfind('/') + 1) + path;
}

std::string home_expanded(const std::string& path) {
  const char* home = std::getenv("HOME");
  return path.starts_with("~/") && home != nullptr && *home != '\0' ? home + path.substr(1) : path;
}

void Descriptor::close() {
  if (number_ >= 0) {
    ::close(number_);
    number_ = -1;
  }
}

}  // namespace tortie
