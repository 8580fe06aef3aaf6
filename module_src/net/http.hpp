#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/deadline.hpp"
#include "base/journal.hpp"
#include "net/tls.hpp"
#include "net/url.hpp"

namespace tortie {

/// Starts OpenSSL, without the host's configuration, and libcurl. Call it once, before any thread uses them.
void start_network();
/// The versions of the linked libraries.
std::string network_versions();

struct Request {
  std::string method;
  /// With its query, already encoded.
  std::string path;
  /// JSON.
  std::string body;
  Strings headers;
  /// A write is never sent twice, not even by libcurl when a kept-alive connection dies.
  bool writes = false;
  std::string accept = "application/json";
};

struct Reply {
  long status = 0;
  std::string body;
  std::string content_type;
  std::string location;
  double retry_after = 0;
  /// The values of its Warning headers.
  Strings warnings;
};

/// How one request ended: with a reply of any status, or with a failure.
struct Exchange {
  /// As given to `start`.
  size_t ticket = 0;
  Reply reply;
  std::optional<Error> failure;
  /// Whether the server may have received a write's body.
  bool sent = false;
};

struct HttpSettings {
  TlsSettings tls;
  std::optional<Proxy> proxy;
  double request_timeout = 10;
};

class Transfer;

/// What the clients of one pool have in common.
class HttpContext {
 public:
  explicit HttpContext(HttpSettings given) : settings(std::move(given)) {}

  /// Loaded on first use.
  const TlsIdentity& load_identity();
  /// Null until then.
  [[nodiscard]] const TlsIdentity* identity() const;

  const HttpSettings settings;
  /// The longest that a reply has taken, in seconds. Zero before the first.
  std::atomic<double> slowest_reply = 0;

 private:
  mutable std::mutex mutex_;
  std::optional<TlsIdentity> identity_;
};

/// Keeps connections alive, follows no redirect, and ignores the proxy variables. For one thread.
class HttpClient {
 public:
  HttpClient(std::shared_ptr<HttpContext> context, Deadline deadline, Journal& journal);
  ~HttpClient();

  Exchange send(const Url& server, const Request& request);

  /// Begins a request beside any others.
  void start(size_t ticket, const Url& server, const Request& request);
  /// The next request to end, or nothing once `seconds` have passed. The deadline ends them all.
  std::optional<Exchange> next(std::optional<double> seconds = std::nullopt);
  /// Drops the requests under way, and says whether a write among them was sent.
  bool abandon();
  [[nodiscard]] bool busy() const;

  [[nodiscard]] std::optional<Certificate> server_certificate(const Url& server) const;
  /// Those of the servers seen.
  [[nodiscard]] Json certificates() const;

 private:
  void launch(size_t ticket, const Url& server, const Request& request, Deadline limit);
  bool try_next_name(std::list<Transfer>::iterator transfer);
  std::optional<Exchange> collect();
  Exchange conclude(std::list<Transfer>::iterator transfer, int code);
  bool speaks_tls(const Url& server);
  [[nodiscard]] std::optional<Error> out_of_time(const Transfer& transfer) const;

  std::shared_ptr<HttpContext> context_;
  Deadline deadline_;
  Journal& journal_;
  /// The absolute name in use for a host that didn't resolve as it is written.
  std::map<std::string, std::string> absolute_names_;
  // Connections point at these, and transfers at the pool: the order of destruction matters.
  std::map<std::string, TlsPeer> peers_;
  std::shared_ptr<void> pool_;
  std::list<Transfer> transfers_;
};

/// The error for a reply that the caller's protocol has no meaning for: a redirect, an overload, a web page.
/// `words` is the server's explanation, if it gave one. `expected` is what should be there, such as "etcd".
Error unexpected_reply(const Url& server, const Reply& reply, std::string_view words, std::string_view expected);

}  // namespace tortie
