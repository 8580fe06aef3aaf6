#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// What the lower layers tell the user on the side. Any thread may write to it.
class Journal {
 public:
  /// The same warning twice is kept once.
  void warn(std::string text);
  /// One request, for the trace that -vvvv shows.
  void trace(Json entry);
  /// Text that must not appear in any message, should a server or a plugin echo it.
  void keep_secret(std::string_view secret);
  /// What the run is blocked on, for the watchdog to report.
  void doing(std::string activity);
  /// The endpoint that answered last.
  void answered(const std::string& endpoint) { learned("endpoint", endpoint); }
  /// A key of the result's `connection` that only talking to the datastore could tell.
  void learned(const std::string& key, std::string_view value);
  /// Starts afresh from what was known before, as when the task turns to another connection.
  void set_connection(Json known);

  [[nodiscard]] Strings warnings() const;
  [[nodiscard]] Json traced() const;
  [[nodiscard]] std::string activity() const;
  [[nodiscard]] std::string endpoint() const { return text_at(connection(), {"endpoint"}); }
  /// Null until there is one.
  [[nodiscard]] Json connection() const;
  /// `text` with every secret masked.
  [[nodiscard]] std::string redact(std::string text) const;

 private:
  mutable std::mutex mutex_;
  Strings warnings_;
  Strings secrets_;
  Json trace_ = Json::array();
  std::string activity_;
  Json connection_;
};

}  // namespace tortie
