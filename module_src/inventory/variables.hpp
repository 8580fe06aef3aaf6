#pragma once

#include <string_view>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// Whose value of a setting counts.
enum class Scope {
  /// The first control plane host's: there is one value for the whole cluster.
  cluster,
  /// That of the host whose task it is.
  run,
  /// That of the host where the module runs: where its files are, and what they are for.
  machine,
  /// Each host's own.
  host,
  /// The own value of each host in the batch.
  batch,
  /// Each etcd host's own, and for the host firewall each member's.
  address,
};

/// One thing that an inventory can say, and the variables that it can be said with.
struct Setting {
  std::string_view key;
  Scope scope = Scope::cluster;
  /// Separated by spaces. The first that is defined counts.
  std::string_view variables;
  /// Kubespray's default or ours, as JSON text.
  std::string_view fallback = "null";
  /// The variable to name in advice while none is set, where that is not the last.
  std::string_view usual;
  /// A variable that changes only what preflight holds the cluster against.
  std::string_view checked_as;
};

const std::vector<Setting>& all_settings();
/// Throws `internal` for a key that the table lacks.
const Setting& setting_named(std::string_view key);

/// Every variable that a role reads, sorted.
Strings variables_read();
/// Those that a misspelt name may have been meant for.
Strings variables_to_suggest();

/// The inventory groups of one part of a cluster, by every name that Kubespray has had for them.
namespace groups {
// Under --limit, Kubespray copies only the selected hosts into the new names, so the old ones come first.
inline const Strings control_plane = {"kube-master", "kube_control_plane"};
inline const Strings reflectors = {"calico-rr", "calico_rr"};
inline const Strings cluster = {"k8s-cluster", "k8s_cluster"};
inline const Strings etcd = {"etcd"};
inline const Strings members = {"kube-master", "kube_control_plane", "k8s-cluster", "k8s_cluster",
                                "kube-node",   "kube_node",          "calico-rr",   "calico_rr"};
}  // namespace groups

/// What the action plugin is to gather: the groups, and for each scope the variables and the hosts.
Json describe_variables();

}  // namespace tortie
