#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/journal.hpp"

namespace tortie {

/// The result so far. It is valid at every moment, because the watchdog may have to print it.
class Result {
 public:
  /// What is set stays in the result when the run fails later.
  void set(const std::string& key, Json value);
  void append(const std::string& key, Json value);
  /// Fields that hold only if the run ends before the next call about the same `write`: the truth while that write is
  /// in doubt. Their lists are appended, and their other values replace. An empty object ends the doubt.
  void suppose(Json fields, const std::string& write = "");
  void fail(const Error& error);

  /// The finished JSON object, with the journal's warnings and without its secrets. The result is spent afterwards.
  Json finish(const Journal& journal);

 private:
  std::mutex mutex_;
  Json fields_ = {{"changed", false}};
  std::map<std::string, Json> supposed_;
};

}  // namespace tortie
