#include "net/tls.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/file.hpp"

namespace tortie {
namespace {

using MemoryReader = std::unique_ptr<BIO, decltype(&BIO_free)>;

MemoryReader reader_of(const Pem& pem) {
  return {BIO_new_mem_buf(pem.text.data(), static_cast<int>(pem.text.size())), BIO_free};
}

/// Without it OpenSSL would ask for a pass phrase on the terminal.
int no_pass_phrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::vector<std::shared_ptr<X509>> certificates_in(const Pem& pem, std::string_view what) {
  std::vector<std::shared_ptr<X509>> found;
  const MemoryReader reader = reader_of(pem);
  while (X509* x509 = PEM_read_bio_X509(reader.get(), nullptr, no_pass_phrase, nullptr)) {
    found.emplace_back(x509, X509_free);
  }
  ERR_clear_error();
  if (found.empty()) {
    throw Error(ErrorKind::tls,
                fmt::format("{} ({}) {}. Point the setting at a certificate in PEM form.", what, pem.source,
                            trim(pem.text).empty() ? "is empty" : "holds no readable PEM certificate"));
  }
  return found;
}

/// A static executable has no built-in location, so try each distribution's.
Pem host_ca_bundle() {
  for (const char* path :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (path_exists(path)) {
      return {read_file(path, "the host's CA bundle"), path};
    }
  }
  throw Error(ErrorKind::tls, "no CA certificate was given, and this host has no CA bundle. Set ca_cert.");
}

int on_server_chain(X509_STORE_CTX* offered, void* data) noexcept {
  auto& peer = *static_cast<TlsPeer*>(data);
  try {
    peer.certificate.emplace(X509_STORE_CTX_get0_cert(offered));
    peer.verdict = peer.identity->verify(offered, peer.culprit);
  } catch (const std::exception&) {
    peer.verdict = X509_V_ERR_OUT_OF_MEM;
  }
  X509_STORE_CTX_set_error(offered, peer.verdict);
  return peer.verdict == X509_V_OK ? 1 : 0;
}

void on_tls_event(const SSL* connection, int event, int alert) noexcept {
  if (event == SSL_CB_READ_ALERT && alert >> 8 == SSL3_AL_FATAL) {
    static_cast<TlsPeer*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)))->fatal_alert =
        SSL_alert_desc_string_long(alert);
  }
}

int on_certificate_request(SSL* /*connection*/, void* data) noexcept {
  static_cast<TlsPeer*>(data)->asked_for_certificate = true;
  return 1;
}

}  // namespace

TlsIdentity::TlsIdentity(const TlsSettings& settings) : trusted_(X509_STORE_new(), X509_STORE_free) {
  if (settings.verify) {
    trust(settings.ca);
  }
  if (settings.key && !settings.certificate) {
    throw Error(ErrorKind::tls,
                fmt::format("there is a client key ({}) but no client certificate. Set client_cert too.",
                            settings.key->source));
  }
  if (settings.certificate) {
    identify(*settings.certificate, settings.key.value_or(*settings.certificate));
  }
}

void TlsIdentity::trust(const std::optional<Pem>& ca) {
  const Pem bundle = ca ? *ca : host_ca_bundle();
  ca_source_ = ca ? ca->source : "the host's bundle " + bundle.source;
  for (const auto& x509 : certificates_in(bundle, "the CA certificate")) {
    X509_STORE_add_cert(trusted_.get(), x509.get());
    if (ca) {
      authorities_.emplace_back(x509.get());
    }
  }
  // As in Go, whatever is in the CA file is an anchor, self-signed or not.
  X509_STORE_set_flags(trusted_.get(), X509_V_FLAG_PARTIAL_CHAIN);
}

void TlsIdentity::identify(const Pem& certificate, const Pem& key) {
  chain_ = certificates_in(certificate, "the client certificate");
  client_.emplace(chain_.front().get());
  client_source_ = certificate.source;
  key_.reset(PEM_read_bio_PrivateKey(reader_of(key).get(), nullptr, no_pass_phrase, nullptr), EVP_PKEY_free);
  const bool matches = key_ && X509_check_private_key(chain_.front().get(), key_.get()) == 1;
  ERR_clear_error();
  if (!key_) {
    throw Error(
        ErrorKind::tls,
        fmt::format("{} has no usable key: {} {}. Set client_key to its unencrypted PEM key.", client_label(),
                    key.source, contains(key.text, "ENCRYPTED") ? "is encrypted" : "holds no readable private key"));
  }
  if (!matches) {
    throw Error(ErrorKind::tls,
                fmt::format("the client key ({}) does not match {}. Use the key that was issued with it.", key.source,
                            client_label()));
  }
}

bool TlsIdentity::present(SSL_CTX* context) const {
  if (chain_.empty()) {
    return true;
  }
  bool accepted =
      SSL_CTX_use_certificate(context, chain_.front().get()) == 1 && SSL_CTX_use_PrivateKey(context, key_.get()) == 1;
  for (size_t index = 1; accepted && index < chain_.size(); ++index) {
    accepted = SSL_CTX_add1_chain_cert(context, chain_[index].get()) == 1;
  }
  return accepted;
}

int TlsIdentity::verify(X509_STORE_CTX* offered, std::optional<Certificate>& culprit) const {
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                              X509_STORE_CTX_free);
  if (!check ||
      X509_STORE_CTX_init(check.get(), trusted_.get(), X509_STORE_CTX_get0_cert(offered),
                          X509_STORE_CTX_get0_untrusted(offered)) != 1 ||
      X509_STORE_CTX_set_default(check.get(), "ssl_server") != 1) {
    return X509_V_ERR_UNSPECIFIED;
  }
  if (X509_verify_cert(check.get()) == 1) {
    return X509_V_OK;
  }
  if (X509* at_fault = X509_STORE_CTX_get_current_cert(check.get())) {
    culprit.emplace(at_fault);
  }
  const int verdict = X509_STORE_CTX_get_error(check.get());
  return verdict == X509_V_OK ? X509_V_ERR_UNSPECIFIED : verdict;
}

std::string TlsIdentity::client_label() const {
  return client_ ? fmt::format("the client certificate {} ({})", client_->subject, client_source_) : "";
}

std::optional<Error> TlsIdentity::client_date_error() const {
  const std::string problem = client_ ? client_->date_problem() : "";
  if (problem.empty()) {
    return std::nullopt;
  }
  return Error(ErrorKind::tls, fmt::format("{} {}. Renew it, or correct the clock.", client_label(), problem));
}

Json TlsIdentity::report() const {
  Json all = Json::array();
  if (client_) {
    all.push_back(client_->report("client", client_source_));
  }
  for (const Certificate& authority : authorities_) {
    all.push_back(authority.report("ca", ca_source_));
  }
  return all;
}

bool TlsPeer::attach(SSL_CTX* context) {
  SSL_CTX_set_cert_verify_callback(context, on_server_chain, this);
  SSL_CTX_set_cert_cb(context, on_certificate_request, this);
  SSL_CTX_set_app_data(context, this);
  SSL_CTX_set_info_callback(context, on_tls_event);
  return identity->present(context);
}

Error TlsPeer::untrusted(const std::string& endpoint, const std::string& host) const {
  const auto failure = [&](const std::string& text) {
    return Error(ErrorKind::tls, fmt::format("cannot trust {}: {}", endpoint, text));
  };
  if (!certificate) {
    return failure("it sent no server certificate. Check its TLS settings.");
  }
  if (verdict == X509_V_OK) {
    return failure(fmt::format(
        "the server certificate {} is not valid for the host name {}, only for: {}. Use one of those, or reissue it.",
        certificate->subject, host, certificate->names.empty() ? "none" : excerpt(join(certificate->names, ", "))));
  }
  if (culprit && (verdict == X509_V_ERR_CERT_HAS_EXPIRED || verdict == X509_V_ERR_CERT_NOT_YET_VALID)) {
    const std::string problem = culprit->date_problem();
    return failure(fmt::format("the {} certificate {} {}. Renew it, or correct the clock.",
                               culprit->subject == certificate->subject ? "server" : "CA", culprit->subject,
                               problem.empty() ? X509_verify_cert_error_string(verdict) : problem));
  }
  return failure(fmt::format(
      "the server certificate {}, issued by {}, does not verify against the CA in {} ({}). Check that ca_cert is this "
      "cluster's CA, and not one left by an earlier install.",
      certificate->subject, certificate->issuer, identity->ca_source(), X509_verify_cert_error_string(verdict)));
}

Error TlsPeer::refused_us(const std::string& endpoint, std::string_view alert) const {
  if (!asked_for_certificate) {
    return {ErrorKind::tls,
            fmt::format("the TLS handshake with {} failed ({}). Check the server's TLS versions and ciphers.", endpoint,
                        alert)};
  }
  if (!identity->client()) {
    return {ErrorKind::tls,
            fmt::format("{} requires a client certificate, and none was given ({}). Set client_cert and client_key.",
                        endpoint, alert)};
  }
  if (const auto dates = identity->client_date_error()) {
    return dates->about(endpoint + " refused the connection");
  }
  return {ErrorKind::tls,
          fmt::format("{} refused {}, issued by {} ({}). {}", endpoint, identity->client_label(),
                      identity->client()->issuer, alert,
                      identity->client()->allows_client_use
                          ? "Use one from the CA that the server trusts; one left by an earlier install won't do."
                          : "It lacks the clientAuth usage: use a client certificate.")};
}

}  // namespace tortie
