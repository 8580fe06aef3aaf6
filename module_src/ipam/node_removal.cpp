#include "ipam/node_removal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/kinds/ipam.hpp"
#include "ipam/usage.hpp"

namespace tortie::ipam {

NodeRemoval::NodeRemoval(Cluster cluster, Leaver leaver)
    : cluster_(std::move(cluster)), leaver_(std::move(leaver)), survey_(survey_cluster(cluster_)) {
  affinities_ =
      read_affinities(cluster_, [&](const Affinity& each) { return each.claimant == "host:" + leaver_.name; });
  if (cluster_.type == DatastoreType::etcdv3) {
    workloads_ = objects_on_node(kinds::workload_endpoint);
  }
  // Last, so that nothing that was read above is from a new machine of the same name.
  if (!leaver_.force) {
    require_gone();
  }
}

std::vector<Ref> NodeRemoval::objects_on_node(const Kind& kind) const {
  const Listing found = cluster_.store.list_stored(kind, "", [&](const Json& resource) {
    return text_at(resource, {"spec", "node"}) == leaver_.name;
  });
  std::vector<Ref> refs;
  refs.reserve(found.objects.size());
  for (const Stored& each : found.objects) {
    refs.push_back(
        {&kind, text_at(each.resource, {"metadata", "name"}), text_at(each.resource, {"metadata", "namespace"})});
  }
  if (&kind == &kinds::workload_endpoint && cluster_.kubernetes == nullptr && !found.unreadable.empty()) {
    throw found.unreadable.front().cause.about(found.unreadable.front().ref.label());
  }
  return refs;
}

void NodeRemoval::require_gone() const {
  const std::string& name = leaver_.name;
  if (cluster_.kubernetes == nullptr) {
    Strings names;
    std::ranges::transform(workloads_, std::back_inserter(names),
                           [](const Ref& ref) { return ref.in_namespace + "/" + ref.name; });
    if (!names.empty()) {
      throw Error(ErrorKind::in_use,
                  fmt::format("Node {} still has {}: {}. Give a kubeconfig, which shows whether the node is gone, or "
                              "use force if its machine is off. Nothing was written.",
                              name, counted(names.size(), "workload endpoint"), listing(names)));
    }
    return;
  }
  std::set<std::string> names = {name};
  if (const auto known = survey_.nodes.calico.find(name); known != survey_.nodes.calico.end()) {
    names.insert(known->second.kubernetes_name);
  }
  for (const std::string& each : names) {
    if (is_valid_name(each) && cluster_.kubernetes->get({&kinds::node, each})) {
      throw Error(ErrorKind::in_use,
                  fmt::format("The Kubernetes Node {} exists, so its pods may be running. Delete it first, or use "
                              "force if its machine is off. Nothing was written.",
                              each));
    }
  }
}

std::vector<std::vector<Change>> NodeRemoval::deletions() const {
  std::vector<Ref> refs = workloads_;
  for (const Kind* kind : {&kinds::host_endpoint, &kinds::bgp_peer}) {
    std::ranges::move(objects_on_node(*kind), std::back_inserter(refs));
  }
  if (const std::string own = "node." + leaver_.name; is_valid_name(own)) {
    refs.insert(refs.end(), {{&kinds::felix_configuration, own}, {&kinds::bgp_configuration, own}});
  }
  std::vector<std::vector<Change>> stages(1);
  for (Ref& ref : refs) {
    stages.front().push_back({std::move(ref), State::absent});
  }
  if (cluster_.type == DatastoreType::etcdv3) {
    stages.push_back({Change{{&kinds::node, leaver_.name}, State::absent}});
  }
  return stages;
}

void NodeRemoval::free_addresses(Writer& writer, Journal& journal) const {
  const Ledger& ledger = survey_.ledger;
  std::vector<const Allocation*> own;
  std::vector<const Allocation*> spared;
  for (const Allocation* each : allocations_in(ledger, {.node = leaver_.name})) {
    if (each->occupies()) {
      (each->is_used_elsewhere || each->use == Use::virtual_machine ? spared : own).push_back(each);
    }
  }
  if (!spared.empty()) {
    journal.warn(fmt::format("Not freed, since another node may have the address: {}.", list_holders(spared)));
  }
  writer.release(ledger, own);
  for (const Affinity& affinity : affinities_) {
    if (ledger.damage_in(affinity.block) == nullptr) {
      writer.give_up(affinity, Occupied::disown);
    }
  }
  for (const auto& [network, block] : ledger.blocks) {
    if (block.node() == leaver_.name && std::ranges::count(affinities_, network, &Affinity::block) == 0) {
      writer.give_up(network, block.affinity, Occupied::disown);
    }
  }
  if (!ledger.damaged.empty()) {
    throw ledger.damaged.front().error().adding("Nothing in it was freed. The rest of the node is removed.");
  }
}

}  // namespace tortie::ipam
