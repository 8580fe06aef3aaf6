#pragma once

#include <functional>

#include "net/http.hpp"

namespace tortie {

/// Lends clients to threads, so that each has connections of its own, and the next borrower reuses them.
class HttpPool {
 public:
  /// Goes back to the pool, which must outlive it.
  using Lease = std::unique_ptr<HttpClient, std::function<void(HttpClient*)>>;

  HttpPool(HttpSettings settings, Deadline deadline, Journal& journal);

  Lease lease();

  /// Null until an https server has been tried.
  [[nodiscard]] const TlsIdentity* identity() const { return context_->identity(); }
  /// Ours, the CA's, and those of the servers that the clients not on loan have seen.
  [[nodiscard]] Json certificates() const;

 private:
  std::shared_ptr<HttpContext> context_;
  Deadline deadline_;
  Journal& journal_;
  mutable std::mutex mutex_;
  // Splicing between lists can't fail, so neither can the return of a lease.
  std::list<HttpClient> idle_;
  std::list<HttpClient> lent_;
};

}  // namespace tortie
