#pragma once

#include <string>
#include <string_view>

#include "base/documents.hpp"

namespace tortie {

/// A server's base address. It never holds credentials, so it may be shown.
struct Url {
  std::string scheme;
  /// With brackets for IPv6.
  std::string host;
  /// Empty for the scheme's default.
  std::string port;
  /// A prefix for every request, without the final slash.
  std::string path;

  [[nodiscard]] std::string authority() const { return port.empty() ? host : host + ":" + port; }
  [[nodiscard]] std::string text() const { return scheme + "://" + authority() + path; }
};

/// Reads an http or https address; without a scheme, https. Throws when it is malformed.
Url parse_url(std::string_view text, const Origin& origin);

/// A proxy's address. Only `shown` is free of its credentials.
struct Proxy {
  std::string url;
  std::string shown;
  std::string password;
  /// Hosts to reach directly, in the form of NO_PROXY.
  std::string exceptions;
};

Proxy parse_proxy(std::string_view text, const Origin& origin);

/// Percent-encodes text for one path segment or query value.
std::string url_encode(std::string_view text);

}  // namespace tortie
