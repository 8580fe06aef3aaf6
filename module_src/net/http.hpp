#pragma once

#include <list>
#include <map>
#include <memory>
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

/// Keeps connections alive, follows no redirect, and ignores the proxy variables. For one thread.
class HttpClient {
 public:
  HttpClient(HttpSettings settings, Deadline deadline, Journal& journal);
  ~HttpClient();

  Exchange send(const Url& server, const Request& request);

  /// Begins a request beside any others.
  void start(size_t ticket, const Url& server, const Request& request);
  /// The next request to end, or nothing once `seconds` have passed. The deadline ends them all.
  std::optional<Exchange> next(std::optional<double> seconds = std::nullopt);
  /// Drops the requests under way, and says whether a write among them was sent.
  bool abandon();
  [[nodiscard]] bool busy() const { return !transfers_.empty(); }

  /// Null until an https server has been tried.
  [[nodiscard]] const TlsIdentity* identity() const { return identity_ ? &*identity_ : nullptr; }
  [[nodiscard]] std::optional<Certificate> server_certificate(const Url& server) const;
  /// Ours, the CA's and those of the servers seen.
  [[nodiscard]] Json certificates() const;

 private:
  std::optional<Exchange> collect();
  Exchange conclude(std::list<Transfer>::iterator transfer, int code);
  bool speaks_tls(const Url& server);

  HttpSettings settings_;
  Deadline deadline_;
  Journal& journal_;
  std::optional<TlsIdentity> identity_;
  // Connections point at these, and transfers at the pool: the order of destruction matters.
  std::map<std::string, TlsPeer> peers_;
  std::shared_ptr<void> pool_;
  std::list<Transfer> transfers_;
};

/// The error for a reply that the caller's protocol has no meaning for: a redirect, an overload, a web page.
/// `words` is the server's explanation, if it gave one. `expected` is what should be there, such as "etcd".
Error unexpected_reply(const Url& server, const Reply& reply, std::string_view words, std::string_view expected);

}  // namespace tortie
