#pragma once

#include <optional>
#include <string>

namespace tortie {

/// Certificates or a key, held in memory.
struct Pem {
  std::string text;
  /// For messages: a path, or the setting that held it.
  std::string source;
};

struct TlsSettings {
  /// Without one, the host's CA bundle.
  std::optional<Pem> ca;
  std::optional<Pem> certificate;
  std::optional<Pem> key;
  bool verify = true;
  /// The name to expect in the server's certificate, when it isn't the URL's.
  std::string server_name;
};

}  // namespace tortie
