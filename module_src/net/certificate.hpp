#pragma once

#include <openssl/ossl_typ.h>

#include <ctime>
#include <string>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// The public facts of an X.509 certificate.
struct Certificate {
  explicit Certificate(X509* x509);

  /// "expired at ...; the local time is ...", its like for a certificate not yet valid, or "" when it is valid now.
  [[nodiscard]] std::string date_problem() const;
  [[nodiscard]] Json report(std::string_view role, std::string_view source) const;

  std::string subject;
  std::string issuer;
  /// Its subject alternative names: host names and addresses.
  Strings names;
  std::time_t not_before = 0;
  std::time_t not_after = 0;
  bool allows_client_use = true;
};

}  // namespace tortie
