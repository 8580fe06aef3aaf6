#pragma once

#include "base/documents.hpp"
#include "connection/connection.hpp"
#include "net/http_pool.hpp"

namespace tortie {

/// The conversation with a Kubernetes API server: credentials, and what its refusals mean.
/// Any number of threads may share it.
class KubernetesApi {
 public:
  KubernetesApi(Connection connection, Deadline deadline, Journal& journal);

  /// Sends a request once, or again after a 401 if an exec plugin can renew the credentials. A failure to get any
  /// reply is in the exchange.
  Exchange send(Request request);
  /// One attempt. Returns a success, or a 404, 409 or 410, whose meaning depends on the request. Throws for the rest.
  Reply ask(const Request& request);
  /// The error for a reply that is no success.
  Error refusal(const Reply& reply);

  /// Whether the reply says that the object is too large to store.
  static bool is_too_large(const Reply& reply);
  /// The object in a successful reply. Throws `protocol` for anything else.
  [[nodiscard]] Json object_in(const Reply& reply, KeepMember keep = nullptr) const;
  /// The server's Status object, or null when the reply isn't one.
  static Json status_in(const Reply& reply);

  [[nodiscard]] Json certificates() const;
  [[nodiscard]] const Url& server() const { return connection_.endpoints.front(); }

 private:
  /// One set of credentials, and the connections that were made with them.
  struct Session {
    Session(Connection resolved, const Deadline& deadline, Journal& journal);

    Connection connection;
    Strings headers;
    HttpPool http;
  };

  /// The current one, unless it has expired or is `refused`.
  std::shared_ptr<Session> session(const Session* refused = nullptr);
  Exchange send_with(Session& session, Request& request);
  [[nodiscard]] Error unauthorized(const std::string& words) const;
  bool is_still_starting();

  Connection connection_;
  Deadline deadline_;
  Journal& journal_;
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  std::atomic<bool> was_down_ = false;
};

}  // namespace tortie
