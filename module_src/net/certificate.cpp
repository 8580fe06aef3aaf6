#include "net/certificate.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <openssl/x509v3.h>

#include <array>
#include <cmath>
#include <memory>

#include "base/encoding.hpp"

namespace tortie {
namespace {

std::string distinguished_name(const X509_NAME* name) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  X509_NAME_print_ex(memory.get(), name, 0, XN_FLAG_RFC2253);
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &data);
  return size > 0 ? excerpt({data, static_cast<size_t>(size)}) : "(no name)";
}

std::time_t seconds_of(const ASN1_TIME* time) {
  std::tm parts{};
  return ASN1_TIME_to_tm(time, &parts) == 1 ? timegm(&parts) : 0;
}

Strings alternative_names(X509* x509) {
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> all(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(x509, NID_subject_alt_name, nullptr, nullptr)), GENERAL_NAMES_free);
  Strings names;
  for (int index = 0; index < sk_GENERAL_NAME_num(all.get()); ++index) {
    int type = 0;
    const auto* value =
        static_cast<const ASN1_STRING*>(GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(all.get(), index), &type));
    if (type != GEN_DNS && type != GEN_IPADD) {
      continue;
    }
    const auto* bytes = reinterpret_cast<const char*>(ASN1_STRING_get0_data(value));
    const auto size = static_cast<size_t>(ASN1_STRING_length(value));
    std::array<char, INET6_ADDRSTRLEN> address{};
    if (type == GEN_DNS) {
      names.push_back(excerpt({bytes, size}));
    } else if (size == 4 || size == 16) {
      names.emplace_back(inet_ntop(size == 4 ? AF_INET : AF_INET6, bytes, address.data(), address.size()));
    }
  }
  return names;
}

}  // namespace

Certificate::Certificate(X509* x509)
    : subject(distinguished_name(X509_get_subject_name(x509))),
      issuer(distinguished_name(X509_get_issuer_name(x509))),
      names(alternative_names(x509)),
      not_before(seconds_of(X509_get0_notBefore(x509))),
      not_after(seconds_of(X509_get0_notAfter(x509))),
      allows_client_use((X509_get_extended_key_usage(x509) & XKU_SSL_CLIENT) != 0) {}

std::string Certificate::date_problem() const {
  const std::time_t now = std::time(nullptr);
  if (now >= not_before && now <= not_after) {
    return "";
  }
  return fmt::format("{}: its dates are {} to {}, and the local time is {}",
                     now < not_before ? "is not yet valid" : "has expired", to_timestamp(not_before),
                     to_timestamp(not_after), to_timestamp(now));
}

Json Certificate::report(std::string_view role, std::string_view source) const {
  constexpr double day = 24 * 60 * 60;
  return {{"role", role},
          {"source", source},
          {"subject", subject},
          {"not_before", to_timestamp(not_before)},
          {"not_after", to_timestamp(not_after)},
          {"days_left", static_cast<int64_t>(std::floor(std::difftime(not_after, std::time(nullptr)) / day))}};
}

}  // namespace tortie
