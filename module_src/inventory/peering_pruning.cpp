#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bgp/topology/migration.hpp"
#include "inventory/peering_harm.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {
namespace {

/// Kubespray's name for a router that has none of its own. Nobody else is likely to choose it.
bool is_named_as_by_kubespray(const std::string& name, const Json& peer) {
  const std::string& node = text_at(peer, {"spec", "node"});
  std::string address = lower(text_at(peer, {"spec", "peerIP"}));
  std::ranges::replace(address, ':', '-');
  return !address.empty() && name == fmt::format("{}-{}", node.empty() ? "global" : node, address);
}

Json without_own_as(const std::string& node) {
  Json definition = definition_of(kinds::node, node, {{"bgp", {{"asNumber", nullptr}}}});
  definition["metadata"]["annotations"][local_as_key] = nullptr;
  return definition;
}

}  // namespace

bool is_our_peer(const Json& peer) {
  return text_at(peer, {"metadata", "annotations", managed_by_key}) == managed_by_value;
}

bool has_our_as(const Json& node) {
  const std::string& written = text_at(node, {"metadata", "annotations", local_as_key});
  return !written.empty() && written == to_text(dig(node, {"spec", "bgp", "asNumber"}));
}

Strings PeeringGoal::unasked_peers(const PeeringState& state) const {
  std::set<std::string> asked_for;
  for (const auto* wanted : {&written_, &kept_}) {
    for (const Wanted& item : *wanted) {
      if (!item.is_node()) {
        asked_for.insert(item.name());
      }
    }
  }
  // While any host is uncertain, only the peers of the others are judged. "" stands for the cluster-wide ones.
  const bool all_certain = std::ranges::none_of(hosts_, &InventoryHost::uncertain);
  std::set<std::string> certain_nodes;
  for (const InventoryHost& host : hosts_) {
    if (!host.uncertain) {
      certain_nodes.insert({host.node, host.first_control_plane ? "" : host.node});
    }
  }
  const bool groups_known = std::ranges::none_of(hosts_, &InventoryHost::ids_unknown);
  Strings unasked;
  for (const auto& [name, peer] : state.peers) {
    const bool from_any_host =
        !text_at(peer, {"spec", "nodeSelector"}).empty() && !text_at(peer, {"spec", "peerIP"}).empty();
    const bool certain = (all_certain || (!from_any_host && certain_nodes.contains(text_at(peer, {"spec", "node"})))) &&
                         (groups_known || !name.ends_with("-to-node"));
    if (certain && !asked_for.contains(name)) {
      unasked.push_back(name);
    }
  }
  return unasked;
}

Strings PeeringGoal::obsolete_peers(const PeeringState& state) const {
  Strings obsolete = unasked_peers(state);
  std::erase_if(obsolete, [&](const std::string& name) { return !is_our_peer(state.peers.at(name)); });
  return obsolete;
}

Strings PeeringGoal::obsolete_as_numbers(const PeeringState& state) const {
  Strings nodes;
  for (const InventoryHost& host : hosts_) {
    const auto stored = state.nodes.find(host.node);
    if (settings_.write_routers && host.selected && !host.uncertain && !host.as_unknown &&
        (host.local_as.is_null() || !host.peer_with_router) && stored != state.nodes.end() &&
        has_our_as(stored->second)) {
      nodes.push_back(host.node);
    }
  }
  return nodes;
}

void PeeringGoal::name_what_stays(const PeeringState& state, const PeeringPlan& plan, Journal& journal) const {
  // The routers are then not known.
  if (!settings_.write_routers) {
    return;
  }
  if (!settings_.prune && !plan.obsolete.empty()) {
    journal.warn(
        fmt::format("The inventory no longer asks for BGPPeer {}, which stays. Set calico_peering_prune to remove it.",
                    first_few(plan.obsolete, ", ")));
  }
  if (!settings_.prune && !plan.obsolete_as.empty()) {
    journal.warn(fmt::format(
        "The inventory no longer has a local_as for Node {}, whose AS number stays. Set calico_peering_prune to "
        "remove it.",
        first_few(plan.obsolete_as, ", ")));
  }
  Strings foreign = unasked_peers(state);
  std::erase_if(foreign, [&](const std::string& name) {
    return is_our_peer(state.peers.at(name)) || !is_named_as_by_kubespray(name, state.peers.at(name));
  });
  if (!foreign.empty()) {
    journal.warn(fmt::format(
        "The inventory does not ask for BGPPeer {}, which looks like Kubespray's. This role did not make it, and "
        "never prunes it: remove it with calico_resource.",
        first_few(foreign, ", ")));
  }
}

void PeeringGoal::prune(PeeringState& state, Overwritten& stored, PeeringPlan& plan, Journal& journal) const {
  std::set<std::string> with_routers;
  for (const InventoryHost& host : hosts_) {
    if (host.peer_with_router) {
      with_routers.insert(host.node);
    }
  }
  const NeededPeers needed = settings_.hold_back ? needed_peers(state, plan.obsolete, with_routers) : NeededPeers();
  if (!needed.peers.empty()) {
    journal.warn(fmt::format(
        "BGPPeer {} is not pruned, since {} would lose routes. Check their peers and peer_with_router in the "
        "inventory. To prune all the same, set calico_on_harm: warn.",
        first_few(needed.peers, ", "), first_few(needed.nodes, ", ")));
  }
  const std::set<std::string> spared(needed.peers.begin(), needed.peers.end());
  for (const std::string& name : plan.obsolete) {
    if (!spared.contains(name)) {
      plan.removals.push_back(bare_definition(kinds::bgp_peer, name));
      stored.keep(state, name);
      state.peers.erase(name);
    }
  }
  // A peer that stays still expects its node's AS.
  Strings nodes = plan.obsolete_as;
  std::erase_if(nodes, [&](const std::string& node) { return std::ranges::binary_search(needed.nodes, node); });
  std::vector<Json> definitions;
  std::ranges::transform(nodes, std::back_inserter(definitions), without_own_as);
  if (settings_.hold_back && !nodes.empty() && cuts_nodes_off(state, definitions)) {
    journal.warn(fmt::format(
        "The AS number of Node {} is not pruned, since nodes would lose routes. Check local_as in the inventory. To "
        "prune all the same, set calico_on_harm: warn.",
        first_few(nodes, ", ")));
    return;
  }
  for (const Json& definition : definitions) {
    stored.keep(state, text_at(definition, {"metadata", "name"}));
    state.assume(definition);
    plan.definitions.push_back(definition);
  }
}

void PeeringGoal::remove_bridge(PeeringState& state, Overwritten& stored, PeeringPlan& plan, Journal& journal) const {
  const std::string bridge(topology::bridge_name);
  if (reflectors_.empty() || !state.peers.contains(bridge)) {
    return;
  }
  Strings reasons = unready_reflectors(state);
  if (const Strings nodes = reasons.empty() ? needed_peers(state, {bridge}).nodes : Strings(); !nodes.empty()) {
    reasons.push_back(fmt::format("without it, {} would lose routes", first_few(nodes, ", ")));
  }
  if (!reasons.empty()) {
    journal.warn(fmt::format("BGPPeer {} peers every node with every reflector for now, and stays: {}.", bridge,
                             first_few(reasons, "; ")));
    return;
  }
  plan.removals.push_back(bare_definition(kinds::bgp_peer, bridge));
  stored.keep(state, bridge);
  state.peers.erase(bridge);
}

}  // namespace tortie
