#pragma once

#include <string>
#include <string_view>

#include "base/documents.hpp"

namespace tortie {

/// Everything up to the end of an open file, within `limit` bytes.
std::string read_descriptor(int descriptor, const Origin& origin, size_t limit);

/// A whole text file as UTF-8 without a BOM. `what` says why we read it, such as "the kubeconfig". Failure is `config`.
std::string read_file(const std::string& path, std::string_view what);

/// False only when nothing is there: a file that we may not read still exists.
bool path_exists(const std::string& path);

/// `path` as seen from the folder of the file that names it.
std::string beside(const std::string& file, const std::string& path);

/// `path` with a leading ~/ replaced by the home folder.
std::string home_expanded(const std::string& path);

/// Closes a file descriptor when it goes out of scope.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  void close();

 private:
  int number_;
};

}  // namespace tortie
