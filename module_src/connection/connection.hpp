#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "net/tls_settings.hpp"
#include "net/url.hpp"

namespace tortie {

enum class DatastoreType { kubernetes, etcdv3 };

inline std::string_view name_of(DatastoreType type) { return type == DatastoreType::etcdv3 ? "etcdv3" : "kubernetes"; }

/// A kubeconfig's `exec` section: a program that prints credentials.
struct CredentialPlugin {
  Strings command;
  /// NAME=value, added to our own environment.
  Strings environment;
  /// The ExecCredential that it is sent.
  Json request;
  std::string install_hint;
};

/// Everything that is needed to reach one datastore, whichever source it came from.
struct Connection {
  DatastoreType type = DatastoreType::kubernetes;
  /// "options", "environment" or a file's path.
  std::string source;
  /// Exactly one for Kubernetes. Empty for etcd when `discovery_domain` is to supply them.
  std::vector<Url> endpoints;
  std::string discovery_domain;
  TlsSettings tls;
  std::optional<Proxy> proxy;
  double request_timeout = 10;

  std::string username;
  std::string password;

  // Kubernetes only.
  std::string token;
  /// Where the token came from, for messages.
  std::string token_source;
  std::optional<CredentialPlugin> plugin;
  /// When the credentials that a plugin printed expire, if it said.
  std::optional<std::time_t> expiry;
  /// Whole Impersonate-* header lines.
  Strings impersonation;
  /// crd.projectcalico.org/v1 or projectcalico.org/v3. Empty to ask the server.
  std::string api_group;
  bool use_pod_cidr = false;
};

}  // namespace tortie
