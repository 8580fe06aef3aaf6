#pragma once

#include <openssl/ossl_typ.h>

#include <memory>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "net/certificate.hpp"
#include "net/tls_settings.hpp"

namespace tortie {

/// Our side of TLS: whom we trust and who we are. Keys never leave memory.
class TlsIdentity {
 public:
  /// Throws when a certificate or key is unusable, before anything is dialled.
  explicit TlsIdentity(const TlsSettings& settings);

  /// Gives a new connection our client certificate. False when OpenSSL won't use it.
  bool present(SSL_CTX* context) const;
  /// Verifies a server's chain against our CA alone. `culprit` becomes the certificate at fault.
  int verify(X509_STORE_CTX* offered, std::optional<Certificate>& culprit) const;

  /// "the client certificate CN=x (FILE)", or "" without one.
  [[nodiscard]] std::string client_label() const;
  /// A `tls` error when our certificate is out of date. It explains a refusal, but is no reason not to try: our
  /// clock may be the wrong one.
  [[nodiscard]] std::optional<Error> client_date_error() const;
  [[nodiscard]] const std::optional<Certificate>& client() const { return client_; }
  [[nodiscard]] const std::string& ca_source() const { return ca_source_; }
  [[nodiscard]] Json report() const;

 private:
  void trust(const std::optional<Pem>& ca);
  void identify(const Pem& certificate, const Pem& key);

  std::shared_ptr<X509_STORE> trusted_;
  std::vector<std::shared_ptr<X509>> chain_;
  std::shared_ptr<EVP_PKEY> key_;
  std::vector<Certificate> authorities_;
  std::optional<Certificate> client_;
  std::string ca_source_;
  std::string client_source_;
};

/// What we saw of one server's side of TLS, kept to explain a failure.
struct TlsPeer {
  /// Makes a new connection use `identity` and report here.
  bool attach(SSL_CTX* context);

  /// We refused the server's certificate, which was expected to name `host`.
  [[nodiscard]] Error untrusted(const std::string& endpoint, const std::string& host) const;
  /// The server refused us with a TLS alert.
  [[nodiscard]] Error refused_us(const std::string& endpoint, std::string_view alert) const;

  const TlsIdentity* identity = nullptr;
  std::optional<Certificate> certificate;
  std::optional<Certificate> culprit;
  int verdict = 0;
  bool asked_for_certificate = false;
  /// A fatal alert since the last reply. One may be read only when the next attempt closes the dead connection.
  const char* fatal_alert = nullptr;
};

}  // namespace tortie
