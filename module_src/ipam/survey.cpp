#include "ipam/survey.hpp"

#include <algorithm>

#include "calico/kinds/ipam.hpp"
#include "write/parallel.hpp"

namespace tortie::ipam {
namespace {

/// A pod, a workload endpoint or a node's tunnels.
struct User {
  /// As Allocation::owner.
  std::string name;
  std::string node;
  std::vector<Address> addresses;
  /// Its addresses may have gone to others since.
  bool is_finished = false;
  /// It may have addresses that it doesn't show.
  bool has_more = false;
  bool is_node = false;
};

void add_address(std::vector<Address>& addresses, std::string_view text) {
  if (const auto network = parse_network_or_address(text);
      network && std::ranges::count(addresses, network->address) == 0) {
    addresses.push_back(network->address);
  }
}

User pod_user(const Json& pod) {
  const Json& metadata = dig(pod, {"metadata"});
  const Json& status = dig(pod, {"status"});
  const std::string& phase = text_at(status, {"phase"});
  User user{.name = text_at(metadata, {"namespace"}) + "/" + text_at(metadata, {"name"}),
            .node = text_at(pod, {"spec", "nodeName"}),
            .is_finished = phase == "Succeeded" || phase == "Failed",
            .has_more = !dig(metadata, {"annotations", "k8s.v1.cni.cncf.io/networks"}).is_null()};
  const std::string& first = text_at(status, {"podIP"});
  // One on its node's network has no address of its own.
  if (!first.empty() && first == text_at(status, {"hostIP"})) {
    return user;
  }
  add_address(user.addresses, first);
  for (const Json& entry : dig(status, {"podIPs"})) {
    add_address(user.addresses, text_at(entry, {"ip"}));
  }
  // The CNI plugin writes this before the kubelet reports anything, and empties it when it has freed the addresses.
  const Json& noted = dig(metadata, {"annotations", "cni.projectcalico.org/podIPs"});
  if (noted.is_string() && text_at(noted, {}).empty()) {
    // The next sandbox may have its addresses already.
    user.is_finished = user.has_more = true;
  }
  for (const std::string& text : split(text_at(noted, {}), ',')) {
    add_address(user.addresses, text);
  }
  return user;
}

User endpoint_user(const Json& endpoint) {
  const std::string& pod = text_at(endpoint, {"spec", "pod"});
  User user{.name = text_at(endpoint, {"metadata", "namespace"}) + "/" +
                    (pod.empty() ? text_at(endpoint, {"metadata", "name"}) : pod),
            .node = text_at(endpoint, {"spec", "node"})};
  for (const Json& network : dig(endpoint, {"spec", "ipNetworks"})) {
    add_address(user.addresses, text_at(network, {}));
  }
  return user;
}

/// Marks what each user keeps alive, and remembers none of them.
class Marker {
 public:
  explicit Marker(Survey& survey) : survey_(survey) {
    for (auto& [network, block] : survey.ledger.blocks) {
      for (Allocation& allocation : block.allocations) {
        by_address_.push_back(&allocation);
      }
    }
    std::ranges::copy_if(by_address_, std::back_inserter(by_pod_),
                         [](const Allocation* each) { return each->use == Use::pod; });
    std::ranges::sort(by_pod_, {}, &Allocation::owner);
  }

  void see(const User& user) {
    if (!user.is_finished) {
      for (const Address& address : user.addresses) {
        see_address(user, address);
      }
    }
    if (!user.is_node) {
      see_name(user);
    }
  }

  /// Once all users are seen, and the gone nodes known.
  void conclude(const std::optional<std::set<std::string>>& services) {
    for (Allocation* each : by_address_) {
      if (each->use == Use::tunnel) {
        // As calico-kube-controllers: a node that still runs pods may only be registering again.
        each->is_live = each->is_live || !survey_.gone.contains(each->node) || busy_nodes_.contains(each->node);
        each->is_leaked = !each->is_live;
      } else if (each->use == Use::load_balancer && services) {
        each->is_live = each->is_live || services->contains(each->owner);
        each->is_leaked = !each->is_live;
      } else {
        each->is_leaked = each->use == Use::pod && !each->is_live;
      }
    }
  }

  [[nodiscard]] bool has_load_balancers() const {
    return std::ranges::count(by_address_, Use::load_balancer, &Allocation::use) > 0;
  }

 private:
  void see_address(const User& user, const Address& address) {
    const auto found = std::ranges::lower_bound(by_address_, address, {}, &Allocation::address);
    if (found == by_address_.end() || (*found)->address != address) {
      const Ledger& ledger = survey_.ledger;
      // Without any block, the addresses come from another IPAM plugin.
      if (!ledger.blocks.empty() && ledger.pool_of(alone(address)) != nullptr &&
          ledger.damage_in(alone(address)) == nullptr) {
        survey_.strays.emplace(address,
                               Stray{user.is_node ? "the tunnel of " + user.node : "pod " + user.name, user.node});
      }
      return;
    }
    Allocation& allocation = **found;
    allocation.is_live = true;
    // Early releases recorded nothing about a tunnel's address.
    if (allocation.node.empty() && allocation.handle.empty() && user.is_node) {
      allocation.node = user.node;
      allocation.use = Use::tunnel;
    }
    // On etcd a node may have another name in Calico than in Kubernetes.
    const bool is_alias = allocation.owner == user.name && !survey_.nodes.calico.contains(user.node);
    allocation.is_used_elsewhere = allocation.is_used_elsewhere || (allocation.node != user.node && !is_alias);
  }

  void see_name(const User& user) {
    const auto named = std::ranges::equal_range(by_pod_, user.name, {}, &Allocation::owner);
    // One without an address is starting. A block that can't be read may have the address that tells its sandbox.
    const bool keeps_all = user.addresses.empty() || user.has_more || !survey_.ledger.damaged.empty();
    std::set<std::string_view> sandboxes;
    for (Allocation* each : named) {
      if (std::ranges::count(user.addresses, each->address) > 0) {
        sandboxes.insert(each->handle);
      }
    }
    // The kubelet may report one family only, so a sandbox keeps all of its addresses.
    for (Allocation* each : named) {
      each->is_live = each->is_live || keeps_all || sandboxes.contains(each->handle);
      if (each->is_live && !user.is_finished) {
        busy_nodes_.insert(each->node);
      }
    }
  }

  Survey& survey_;
  std::vector<Allocation*> by_address_;
  std::vector<Allocation*> by_pod_;
  std::set<std::string> busy_nodes_;
};

/// Another cluster's pods would make every address look leaked.
void require_same_cluster(const Nodes& nodes) {
  const auto is_shared = [&](const auto& entry) {
    return nodes.kubernetes->contains(entry.first) || nodes.kubernetes->contains(entry.second.kubernetes_name);
  };
  if (nodes.kubernetes && std::ranges::none_of(nodes.calico, is_shared)) {
    throw Error(ErrorKind::config,
                "no Node in etcd is a Node of that Kubernetes cluster, so its pods say nothing about these addresses. "
                "Check kubeconfig, or leave it out to go by the workload endpoints.");
  }
}

void see_workloads(const Cluster& cluster, Marker& marker) {
  if (cluster.kubernetes != nullptr) {
    cluster.kubernetes->core()->each_pod([&](const Json& pod) { marker.see(pod_user(pod)); });
    return;
  }
  const Listing rest = cluster.store.list_stored(kinds::workload_endpoint, "", [&](const Json& endpoint) {
    marker.see(endpoint_user(endpoint));
    return false;
  });
  if (!rest.unreadable.empty()) {
    throw rest.unreadable.front().cause.about(rest.unreadable.front().ref.label());
  }
}

/// A pod that started after the blocks were read is no stray.
void confirm_strays(const Cluster& cluster, Survey& survey) {
  std::set<Network> distinct;
  for (const auto& [address, stray] : survey.strays) {
    const Block* known = survey.ledger.block_of(address);
    distinct.insert(known != nullptr ? known->network : survey.ledger.pool_of(alone(address))->block_of(address));
  }
  const std::vector<Network> networks(distinct.begin(), distinct.end());
  std::vector<Block> fresh(networks.size());
  for_each_index(networks.size(), [&](size_t index) {
    if (const auto stored = cluster.store.get(block_ref(networks[index]))) {
      fresh[index] = parse_block(dig(stored->resource, {"spec"}));
    }
  });
  for (const Block& block : fresh) {
    for (const Allocation& allocation : block.allocations) {
      survey.strays.erase(allocation.address);
    }
  }
}

}  // namespace

void Nodes::add(const Json& node) {
  const Json& spec = dig(node, {"spec"});
  Facts facts;
  for (const Json& reference : dig(spec, {"orchRefs"})) {
    if (text_at(reference, {"orchestrator"}) == "k8s") {
      facts.kubernetes_name = text_at(reference, {"nodeName"});
    }
  }
  add_address(facts.tunnels, text_at(spec, {"bgp", "ipv4IPIPTunnelAddr"}));
  add_address(facts.tunnels, text_at(spec, {"ipv4VXLANTunnelAddr"}));
  add_address(facts.tunnels, text_at(spec, {"ipv6VXLANTunnelAddr"}));
  add_address(facts.tunnels, text_at(spec, {"wireguard", "interfaceIPv4Address"}));
  add_address(facts.tunnels, text_at(spec, {"wireguard", "interfaceIPv6Address"}));
  calico.insert_or_assign(text_at(node, {"metadata", "name"}), std::move(facts));
}

bool Nodes::is_stale(const std::string& name) const {
  const auto found = calico.find(name);
  return kubernetes && found != calico.end() && !found->second.kubernetes_name.empty() &&
         !kubernetes->contains(found->second.kubernetes_name);
}

Nodes read_nodes(const Cluster& cluster) {
  Nodes nodes;
  cluster.store.list(kinds::node, "", [&](const Json& node) {
    nodes.add(node);
    return false;
  });
  if (cluster.kubernetes != nullptr && cluster.kubernetes != &cluster.store) {
    const Strings names = cluster.kubernetes->list_texts(kinds::node, {"metadata", "name"});
    nodes.kubernetes.emplace(names.begin(), names.end());
  }
  return nodes;
}

void find_gone_nodes(const Cluster& cluster, Survey& survey) {
  std::set<std::string> unlisted;
  const auto consider = [&](const std::string& name) {
    if (is_valid_name(name) && !survey.nodes.has(name)) {
      unlisted.insert(name);
    }
  };
  for (const auto& [network, block] : survey.ledger.blocks) {
    consider(block.node());
    for (const Allocation& allocation : block.allocations) {
      consider(allocation.node);
    }
  }
  // A list leaves out a Node that can't be decoded, and one may have registered since.
  const Strings names(unlisted.begin(), unlisted.end());
  std::mutex mutex;
  for_each_index(names.size(), [&](size_t index) {
    const Ref ref{&kinds::node, names[index]};
    try {
      if (!cluster.store.get(ref)) {
        const std::scoped_lock lock(mutex);
        survey.gone.insert(ref.name);
      }
    } catch (const Error& error) {
      throw error.about(ref.label());
    }
  });
}

void find_owners(const Cluster& cluster, Survey& survey) {
  if (survey.ledger.blocks.empty()) {
    return;
  }
  require_same_cluster(survey.nodes);
  Marker marker(survey);
  for (const auto& [name, facts] : survey.nodes.calico) {
    marker.see({.node = name, .addresses = facts.tunnels, .is_node = true});
  }
  std::optional<std::set<std::string>> services;
  try {
    see_workloads(cluster, marker);
    if (cluster.kubernetes != nullptr && marker.has_load_balancers()) {
      const Strings names = cluster.kubernetes->core()->service_names();
      services.emplace(names.begin(), names.end());
    }
  } catch (const Error& error) {
    throw error.about("Looking for the addresses' owners");
  }
  confirm_strays(cluster, survey);
  find_gone_nodes(cluster, survey);
  marker.conclude(services);
}

Survey survey_cluster(const Cluster& cluster) {
  Survey survey{.ledger = read_ledger(cluster.store)};
  survey.nodes = read_nodes(cluster);
  find_owners(cluster, survey);
  return survey;
}

}  // namespace tortie::ipam
