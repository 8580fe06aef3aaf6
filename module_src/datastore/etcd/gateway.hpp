#pragma once

#include "connection/connection.hpp"
#include "net/http.hpp"

namespace tortie {

/// The connection's etcd endpoints: those given, or those that its SRV records name. One attempt.
std::vector<Url> etcd_endpoints_of(const Connection& connection, const Deadline& deadline);

/// The conversation with an etcd cluster's JSON gateway: which member, which path prefix, which token.
class EtcdGateway {
 public:
  /// How one call to the cluster ended.
  struct Answer {
    /// Null after a failure.
    Json body;
    std::optional<Error> failure;
    /// A copy of this write, sent to a member that didn't say what became of it, may have been applied.
    bool in_doubt = false;
  };

  EtcdGateway(Connection connection, Deadline deadline, Journal& journal);

  /// One attempt at a read, such as "/kv/range".
  Answer read(std::string_view operation, const Json& body) {
    return call({"POST", std::string(operation), to_text(body)});
  }
  /// One attempt at a transaction. It must be conditional, because a second member gets it when the first is slow.
  Answer transact(const Json& body) { return call({"POST", "/kv/txn", to_text(body), {}, true}); }

  [[nodiscard]] Json certificates() const { return http_.certificates(); }

 private:
  struct Member {
    Url url;
    size_t prefix = 0;
  };

  Answer call(const Request& request);
  std::optional<Error> log_in();
  Answer race(const Request& request);
  void start(size_t member, Request request);
  std::optional<Answer> interpret(const Exchange& exchange);

  Connection connection_;
  Deadline deadline_;
  Journal& journal_;
  HttpClient http_;
  /// The one that answered last comes first.
  std::vector<Member> members_;
  /// Nothing until we have logged in. Empty when etcd needs none.
  std::optional<std::string> token_;
};

}  // namespace tortie
