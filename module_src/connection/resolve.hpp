#pragma once

#include "base/journal.hpp"
#include "connection/connection.hpp"

namespace tortie {

inline constexpr const char* host_calicoctl_config = "/etc/calico/calicoctl.cfg";

/// The datastore that the first source names: the options, calicoctl.cfg, the environment or ~/.kube/config.
/// Reads every file that it needs, and connects to nothing.
Connection resolve_connection(const Json& options, Journal& journal,
                              const std::string& default_calicoctl_config = host_calicoctl_config);

/// The cluster that the options `kubeconfig`, `context`, `host` and `api_key` name, leaving the TLS options to etcd.
std::optional<Connection> resolve_kubernetes_beside_etcd(const Json& options, Journal& journal);

}  // namespace tortie
