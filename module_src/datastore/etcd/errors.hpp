#pragma once

#include "net/http.hpp"

namespace tortie {

/// A reply from etcd's JSON gateway that is no success, in any of the forms of etcd 3.2 to 3.6.
class EtcdRefusal {
 public:
  explicit EtcdRefusal(const Reply& reply);

  [[nodiscard]] bool says(std::string_view words) const { return contains(words_, words); }
  /// The gateway's path isn't served, under this prefix at least.
  [[nodiscard]] bool is_unrouted() const;
  /// The member refused before proposing anything, so a write was not applied.
  [[nodiscard]] bool is_certain() const;

  /// The cause and its remedy. `certificate` is the member's own, if we saw it.
  [[nodiscard]] Error error(const Url& member, const std::optional<Certificate>& certificate) const;

 private:
  const Reply& reply_;
  std::string words_;
  /// gRPC's status code, or -1.
  int64_t code_ = -1;
};

}  // namespace tortie
