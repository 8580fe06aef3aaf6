#pragma once

#include <optional>

#include "base/documents.hpp"
#include "connection/connection.hpp"

namespace tortie {

/// One value, and where it came from, to name in messages.
struct Setting {
  std::string value;
  Origin origin{"", ErrorKind::config};

  explicit operator bool() const { return !value.empty(); }
};

/// Each is a path, or PEM text.
struct TlsSources {
  Setting ca;
  Setting certificate;
  Setting key;
};

/// What one source says, before any file that it names is read.
struct Settings {
  /// "options", "environment" or a file's path.
  std::string source;
  Setting datastore_type;

  /// A path list, or a whole kubeconfig as text.
  Setting kubeconfig;
  Setting context;
  Setting host;
  Setting token;
  Setting username;
  Setting password;
  Setting impersonate_user;
  /// Comma-separated.
  Setting impersonate_groups;
  Setting api_group;
  Setting use_pod_cidr;
  TlsSources kubernetes_tls;

  /// Comma-separated.
  Setting etcd_endpoints;
  Setting etcd_discovery_domain;
  Setting etcd_username;
  Setting etcd_password;
  TlsSources etcd_tls;

  /// For Kubernetes only: calicoctl always verifies etcd.
  Setting skip_verify;
  Setting verify;
  Setting proxy;
  Setting no_proxy;

  [[nodiscard]] bool locates_etcd() const { return etcd_endpoints || etcd_discovery_domain; }
  [[nodiscard]] bool locates_kubernetes() const { return kubeconfig || host; }
  /// Takes every setting that `other` has.
  void override_with(const Settings& other);
};

/// A scalar from a file as text: a name or a password may look like a number.
std::string scalar_text(const Json& value);

/// The same tree with its keys in lower case, for files whose keys match in any case. What is under `extension`
/// belongs to another program, and stays as it is.
Json with_lower_keys(const Json& value);

/// Throws when the setting is neither true nor false. Nothing when it is unset.
std::optional<bool> as_flag(const Setting& setting);

/// Reads the file that a setting names, unless the setting is PEM text itself. `what` is "the CA certificate" or the
/// like.
Pem load_pem(const Setting& setting, std::string_view what);

}  // namespace tortie
