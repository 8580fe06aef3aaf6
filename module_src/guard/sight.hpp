#pragma once

#include <map>
#include <set>

#include "bgp/topology/resources.hpp"
#include "datastore/datastore.hpp"
#include "guard/openings.hpp"
#include "policy/history.hpp"

namespace tortie::guard {

/// The objects of one kind, by name, or by namespace/name.
using Objects = std::map<std::string, Json>;

std::string key_of(const Ref& ref);

/// What the guard can see of a cluster. Each thing is read when it is first asked for, and once.
class Sight {
 public:
  /// Gives the Kubernetes API of a cluster that keeps Calico in etcd, or null when there are no credentials for it.
  using OpenKubernetes = std::function<std::unique_ptr<Datastore>()>;

  explicit Sight(Datastore& store, OpenKubernetes open_kubernetes = nullptr)
      : store_(store), open_kubernetes_(std::move(open_kubernetes)) {}

  // These four come before any question.

  /// Saves reading again what the caller has just read.
  void know(topology::Resources resources);
  /// Changes that count as made, although the datastore doesn't show them.
  void assume(std::vector<Change> changes);
  /// The networking backend that calico-node is about to get.
  void expect_backend(std::string backend) { backend_ = std::move(backend); }
  /// What must stay open on the hosts, besides what the cluster tells.
  void expect_access(Access access) { access_ = std::move(access); }

  /// Throws when they can't be listed.
  const Objects& all(const Kind& kind);
  [[nodiscard]] bool is_assumed(const Ref& ref) const { return assumed_labels_.contains(ref.label()); }
  /// Throws `config` when there is no way to it.
  KubernetesCore& kubernetes();
  [[nodiscard]] bool is_kubernetes_apart() const { return beside_ != nullptr; }
  [[nodiscard]] const Access& access() const { return access_; }
  /// Unlike `all`, it tells of objects that can't be decoded.
  policy::Stock& policy_stock() { return stock_; }
  /// One that has read nothing yet.
  [[nodiscard]] Sight afresh() const { return Sight(store_); }

  // These are unknown where they can't be read, which never excuses a fault.

  std::optional<Version> version();
  const std::optional<Strings>& blocks();
  [[nodiscard]] const std::optional<Strings>& kubernetes_nodes() const { return kubernetes_nodes_; }
  /// bird, vxlan, none, or "".
  const std::string& backend();
  /// Where calico-node runs, and so looks for Secrets.
  std::string node_namespace();

 private:
  const Json& information();

  Datastore& store_;
  OpenKubernetes open_kubernetes_;
  policy::Stock stock_{store_};
  Access access_;
  std::unique_ptr<Datastore> beside_;
  std::vector<Change> assumed_;
  std::set<std::string> assumed_labels_;
  std::map<const Kind*, std::vector<Json>> known_;
  std::map<const Kind*, Objects> listed_;
  std::map<const Kind*, Error> refused_;
  std::optional<Json> information_;
  std::optional<Version> known_version_;
  std::optional<std::optional<Strings>> blocks_;
  std::optional<Strings> kubernetes_nodes_;
  std::optional<std::string> backend_;
};

/// Runs `read`, and passes over a refusal. A datastore that doesn't answer still ends the task.
template <typename Read>
void unless_refused(const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (is_transient(error.kind())) {
      throw;
    }
  }
}

}  // namespace tortie::guard
