#pragma once

#include "datastore/readiness.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// The credentials of the host where the module runs.
struct Located {
  /// Whether calico_connection gives them, so that nothing was looked for.
  bool given = false;
  /// Whether there are any. Before the first install there are none.
  bool found = false;
  /// Connection options, with nothing but addresses and paths.
  Json candidate = Json::object();
  /// The host's CNI configuration, as calico_host_info gives it.
  Json cni = Json::object();
  /// While this has hosts, nothing is settled: their CNI configurations may show that Calico runs on etcd.
  Strings ask;
};

/// The datastore that calico_datastore names, if any.
std::optional<DatastoreType> named_datastore(const Inventory& inventory);

/// Where Kubespray leaves the credentials for a datastore on the host where the module runs, the best first.
Json credential_candidates(const Inventory& inventory, DatastoreType type);

/// Looks at this host's files. With `asked`, a control plane host that has left no answer is not waited for.
Located locate_credentials(const Inventory& inventory, bool asked, Journal& journal);

/// Says where credentials were looked for in vain, and what shows that the cluster exists all the same.
std::string explain_no_credentials(const Inventory& inventory, const Located& located);

/// What this host's CNI configuration says, as a note on the topic "cni" for the hosts that have none.
Json cni_answer(const Inventory& inventory, Journal& journal);

/// A sentence for each endpoint that is not ready, which also says when one looks like an old cached fact.
Strings explain_endpoints(const Inventory& inventory, DatastoreType type, const Readiness& readiness);

}  // namespace tortie
