#pragma once

#include <deque>
#include <variant>

#include "connection/connection.hpp"
#include "datastore/etcd/errors.hpp"
#include "net/http_pool.hpp"

namespace tortie {

/// The connection's etcd endpoints: those given, or those that its SRV records name. One attempt.
std::vector<Url> etcd_endpoints_of(const Connection& connection, const Deadline& deadline);

/// The conversation with an etcd cluster's JSON gateway: which member, which path prefix, which token.
/// Any number of threads may share it.
class EtcdGateway {
 public:
  /// How one call to the cluster ended.
  struct Answer {
    /// Null after a failure.
    Json body;
    std::optional<Error> failure;
    /// A copy of this write, sent to a member that didn't say what became of it, may have been applied.
    bool in_doubt = false;
    EtcdRefusal::Reason reason = EtcdRefusal::Reason::other;
  };

  /// Whether a second member may get a request while the first may still act on it.
  enum class Copies { harmless, harmful };

  EtcdGateway(Connection connection, Deadline deadline, Journal& journal);

  /// One attempt at a read, such as "/kv/range".
  Answer read(std::string_view operation, const Json& body) {
    return call({"POST", std::string(operation), to_text(body)}, Copies::harmless);
  }
  /// One attempt at a transaction. A copy that lands late is harmless only if its condition can never hold again.
  Answer transact(const Json& body, Copies copies) {
    return call({"POST", "/kv/txn", to_text(body), {}, true}, copies);
  }

  [[nodiscard]] Json certificates() const { return http_.certificates(); }

 private:
  struct Member {
    Url url;
    std::atomic<size_t> prefix = 0;
  };
  class Race;

  Answer call(const Request& request, Copies copies);
  void find_members();
  /// The token to use, which is not `stale`, or why there is none.
  std::variant<std::string, Error> log_in(const std::optional<std::string>& stale);

  Connection connection_;
  Deadline deadline_;
  Journal& journal_;
  HttpPool http_;
  /// Held while the members are looked up, and during a login.
  std::mutex mutex_;
  /// Filled once.
  std::deque<Member> members_;
  /// The one that answered last.
  std::atomic<size_t> preferred_ = 0;
  /// Nothing until we have logged in. Empty when etcd needs none.
  std::optional<std::string> token_;
};

}  // namespace tortie
