#pragma once

#include "base/documents.hpp"
#include "connection/connection.hpp"
#include "net/http.hpp"

namespace tortie {

/// The conversation with a Kubernetes API server: credentials, and what its refusals mean.
class KubernetesApi {
 public:
  KubernetesApi(Connection connection, Deadline deadline, Journal& journal);

  /// Sends a request once. A failure to get any reply is in the exchange.
  Exchange send(Request request);
  /// One attempt. Returns a success, or a 404, 409 or 410, whose meaning depends on the request. Throws for the rest.
  Reply ask(const Request& request);
  /// The error for a reply that is no success.
  Error refusal(const Reply& reply);

  /// The object in a successful reply. Throws `protocol` for anything else.
  [[nodiscard]] Json object_in(const Reply& reply, KeepMember keep = nullptr) const;
  /// The server's Status object, or null when the reply isn't one.
  static Json status_in(const Reply& reply);

  [[nodiscard]] Json certificates() const { return http_ ? http_->certificates() : Json::array(); }
  [[nodiscard]] const Url& server() const { return connection_.endpoints.front(); }

 private:
  void open();
  [[nodiscard]] Error unauthorized(const std::string& words) const;
  bool is_still_starting();

  Connection connection_;
  Deadline deadline_;
  Journal& journal_;
  std::optional<HttpClient> http_;
  Strings headers_;
  bool was_down_ = false;
};

}  // namespace tortie
