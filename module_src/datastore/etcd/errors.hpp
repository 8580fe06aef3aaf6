#pragma once

#include "net/http.hpp"

namespace tortie {

/// A reply from etcd's JSON gateway that is no success, in any of the forms of etcd 3.2 to 3.6.
class EtcdRefusal {
 public:
  /// The refusals that a caller acts on. etcd tells them apart only by its words, which are read here alone.
  enum class Reason { other, authentication_off, stale_token, snapshot_gone, request_too_large };

  /// `request` is what was refused.
  EtcdRefusal(const Request& request, const Reply& reply);

  [[nodiscard]] Reason reason() const;
  /// The gateway's path isn't served, under this prefix at least.
  [[nodiscard]] bool is_unrouted() const;
  /// The member refused before proposing anything, so a write was not applied.
  [[nodiscard]] bool is_certain() const;

  /// The cause and its remedy. `certificate` is the member's own, if we saw it.
  [[nodiscard]] Error error(const Url& member, const std::optional<Certificate>& certificate) const;

 private:
  [[nodiscard]] bool says(std::string_view words) const { return contains(words_, words); }

  const Request& request_;
  const Reply& reply_;
  std::string words_;
  /// gRPC's status code, or -1.
  int64_t code_ = -1;
};

}  // namespace tortie
