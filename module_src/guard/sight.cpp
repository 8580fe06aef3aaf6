#include "guard/sight.hpp"

#include <algorithm>

namespace tortie::guard {

std::string key_of(const Ref& ref) { return ref.kind->namespaced ? ref.in_namespace + "/" + ref.name : ref.name; }

void Sight::know(topology::Resources resources) {
  for (const Kind& kind : all_kinds()) {
    if (std::vector<Json>* objects = resources.of_kind(kind)) {
      known_[&kind] = std::move(*objects);
    }
  }
  known_version_ = resources.version;
  kubernetes_nodes_ = std::move(resources.kubernetes_nodes);
  if (resources.blocks) {
    blocks_ = std::move(resources.blocks);
  }
}

void Sight::assume(std::vector<Change> changes) {
  assumed_ = std::move(changes);
  for (const Change& change : assumed_) {
    assumed_labels_.insert(change.ref.label());
  }
}

const Objects& Sight::all(const Kind& kind) {
  if (const auto found = listed_.find(&kind); found != listed_.end()) {
    return found->second;
  }
  if (const auto found = refused_.find(&kind); found != refused_.end()) {
    throw Error(found->second);
  }
  if (!known_.contains(&kind)) {
    try {
      known_[&kind] = &kind == &kinds::node ? topology::read_nodes(store_) : store_.list_all(kind);
    } catch (const Error& error) {
      refused_.emplace(&kind, error);
      throw;
    }
  }
  Objects& objects = listed_[&kind];
  for (Json& object : known_[&kind]) {
    const Ref ref{&kind, text_at(object, {"metadata", "name"}), text_at(object, {"metadata", "namespace"})};
    objects[key_of(ref)] = std::move(object);
  }
  known_.erase(&kind);
  for (const Change& change : assumed_) {
    if (change.ref.kind != &kind) {
      continue;
    }
    const std::string key = key_of(change.ref);
    if (change.state == State::absent) {
      objects.erase(key);
    } else if (const auto found = objects.find(key); found != objects.end()) {
      found->second = apply_change(change, std::make_optional<Json>(found->second));
    } else if (&kind != &kinds::node) {
      objects[key] = apply_change(change, std::nullopt);
    }
  }
  return objects;
}

KubernetesCore& Sight::kubernetes() {
  if (store_.core() == nullptr && !beside_ && open_kubernetes_) {
    beside_ = open_kubernetes_();
  }
  KubernetesCore* core = beside_ ? beside_->core() : store_.core();
  if (core == nullptr) {
    throw Error(ErrorKind::config,
                "Secrets are in Kubernetes, and this task has only etcd. Give it a kubeconfig too, with "
                "datastore_type: etcdv3.");
  }
  return *core;
}

const Json& Sight::information() {
  if (!information_) {
    information_.emplace();
    unless_refused([&] {
      if (const auto stored = store_.get({&kinds::cluster_information, "default"})) {
        *information_ = dig(stored->resource, {"spec"});
      }
    });
  }
  return *information_;
}

std::optional<Version> Sight::version() {
  return known_version_ ? known_version_ : parse_version(text_at(information(), {"calicoVersion"}));
}

const std::optional<Strings>& Sight::blocks() {
  if (!blocks_) {
    blocks_.emplace();
    unless_refused([&] { *blocks_ = store_.ipam_blocks(); });
  }
  return *blocks_;
}

// The datastore doesn't say: Kubespray has "bgp" in the cluster's type whatever the backend.
const std::string& Sight::backend() {
  if (!backend_) {
    try {
      backend_ = lower(kubernetes().config_value("kube-system", "calico-config", "calico_backend"));
    } catch (const Error&) {
      backend_ = "";
    }
  }
  return *backend_;
}

std::string Sight::node_namespace() {
  const Strings types = split(text_at(information(), {"clusterType"}), ',');
  return std::ranges::count(types, "operator") > 0 ? "calico-system" : "kube-system";
}

}  // namespace tortie::guard
