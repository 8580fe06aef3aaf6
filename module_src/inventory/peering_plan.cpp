#include "inventory/peering_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calico/change.hpp"
#include "calico/resource.hpp"

namespace tortie {
namespace {

/// The fields of a BGPPeer that the inventory decides. Any other, such as a password, is left alone.
constexpr std::array inventory_peer_fields = {"node",     "nodeSelector",  "peerSelector", "peerIP",
                                              "asNumber", "sourceAddress", "filters",      "numAllowedLocalASNumbers"};

const Json* stored_object(const PeeringState& state, const Wanted& wanted) {
  const auto& objects = wanted.is_node() ? state.nodes : state.peers;
  const auto found = objects.find(wanted.name());
  return found == objects.end() ? nullptr : &found->second;
}

/// Whether each value of a merge patch is in `whole` just as it is spelt. Most are, and thousands are compared.
bool is_part_of(const Json& patch, const Json& whole) {
  if (!patch.is_object()) {
    return patch == whole;
  }
  return std::ranges::all_of(patch.get_ref<const Json::object_t&>(),
                             [&](const auto& member) { return is_part_of(member.second, dig(whole, {member.first})); });
}

bool already_holds(const Json& stored, const Json& definition) {
  if (is_part_of(definition, stored)) {
    return true;
  }
  const Kind& kind = kind_named(text_at(definition, {"kind"}));
  return comparable(kind, after_writing(definition, std::make_optional(stored))) == comparable(kind, stored);
}

/// The definition, with what it must remove from or add to the stored object.
Json patch_for(const Wanted& wanted, const Json& stored) {
  Json definition = wanted.definition;
  Json& spec = definition["spec"];
  if (!wanted.is_node()) {
    for (const char* field : inventory_peer_fields) {
      if (!spec.contains(field) && !dig(stored, {"spec", field}).is_null()) {
        spec[field] = nullptr;
      }
    }
  } else if (!dig(spec, {"bgp", "asNumber"}).is_null()) {
    // Kubespray adds this reference with the AS number; without it, a Node in etcd outlives its machine.
    Json references = dig(stored, {"spec", "orchRefs"});
    if (std::ranges::none_of(references, [](const Json& item) { return text_at(item, {"orchestrator"}) == "k8s"; })) {
      references.push_back({{"nodeName", wanted.name()}, {"orchestrator", "k8s"}});
      spec["orchRefs"] = references;
    }
  }
  return definition;
}

Json marked_as_ours(Json definition) {
  definition["metadata"]["annotations"][managed_by_key] = managed_by_value;
  return definition;
}

Json with_as_marked(Json definition, const Json& stored) {
  const Json after = after_writing(definition, std::make_optional(stored));
  definition["metadata"]["annotations"][local_as_key] = to_text(dig(after, {"spec", "bgp", "asNumber"}));
  return definition;
}

/// Drops repeats, and refuses one name for two different peers, of which only the last would survive.
std::vector<Wanted> distinct_peers(std::vector<Wanted> wanted, bool lenient, Journal& journal) {
  std::vector<Wanted> distinct;
  std::map<std::string, size_t> places;
  for (Wanted& item : wanted) {
    if (item.is_node() || places.emplace(item.name(), distinct.size()).second) {
      distinct.push_back(std::move(item));
    } else if (distinct[places[item.name()]].definition != item.definition) {
      refuse_or_warn(
          fmt::format("Two different peerings would both be BGPPeer {}. Give each item of peers its own name.",
                      quote(item.name())),
          lenient ? "The last one counts." : "", journal);
      distinct[places[item.name()]] = std::move(item);
    }
  }
  return distinct;
}

bool has_cluster_id(const Json& node) { return !text_at(node, {"spec", "bgp", "routeReflectorClusterID"}).empty(); }

bool is_first_group_label(const Wanted& wanted, const Json& stored) {
  const auto labelled = [](const Json& node) {
    return !dig(node, {"metadata", "labels", "calico-group-id"}).is_null();
  };
  return labelled(wanted.definition) && !labelled(stored);
}

PeeringState with_mesh(PeeringState state, bool mesh) {
  state.mesh = mesh;
  return state;
}

void warn_of_lost_routes(const topology::Findings& findings, bool reflectors, Journal& journal) {
  const std::string_view advice =
      reflectors ? " If this run covers only some hosts or steps, run the rest now. On a live cluster, "
                   "tortie.calico.migrate_to_route_reflectors takes the steps in a safe order."
                 : "";
  for (const topology::Finding& finding : findings) {
    journal.warn(fmt::format("This step leaves nodes without routes.{} {}", advice, finding.msg));
  }
}

}  // namespace

PeeringGoal::PeeringGoal(std::vector<InventoryHost> hosts, const PeeringSettings& settings, Journal& journal)
    : settings_(settings), hosts_(std::move(hosts)) {
  if (hosts_.empty()) {
    throw Error(ErrorKind::invalid_argument,
                "The inventory has no cluster host. Put them in the groups kube_control_plane and kube_node.");
  }
  if (settings.reflectors) {
    written_ = reflector_peerings(hosts_, settings.catch_all);
    reflectors_ = reflector_nodes(hosts_);
  }
  if (settings.write_routers) {
    std::ranges::move(router_peerings(hosts_, settings.lenient, journal), std::back_inserter(written_));
  } else if (settings.prune) {
    kept_ = router_peerings(hosts_, settings.lenient, journal);
    std::erase_if(kept_, [](const Wanted& item) { return item.is_node(); });
  }
  // Nodes first: a peering should find the label and the AS number that it relies on.
  std::ranges::stable_partition(written_, &Wanted::is_node);
  written_ = distinct_peers(std::move(written_), settings.lenient, journal);
}

void PeeringGoal::require_valid(const PeeringState& state) const {
  for (const auto* wanted : {&written_, &reflectors_}) {
    std::vector<Json> definitions;
    for (const Wanted& item : *wanted) {
      if (const Json* stored = stored_object(state, item); stored == nullptr || !is_part_of(item.definition, *stored)) {
        definitions.push_back(item.definition);
      }
    }
    if (!definitions.empty()) {
      read_changes(definitions, State::present, UnknownFields::refuse);
    }
  }
}

std::vector<const InventoryHost*> PeeringGoal::unregistered(const PeeringState& state) const {
  std::set<const InventoryHost*> hosts;
  for (const auto* wanted : {&written_, &reflectors_}) {
    for (const Wanted& item : *wanted) {
      if (item.host != nullptr && item.host->selected && !state.nodes.contains(item.host->node) &&
          (item.is_node() || !settings_.lenient)) {
        hosts.insert(item.host);
      }
    }
  }
  return {hosts.begin(), hosts.end()};
}

Json PeeringGoal::reflector_definitions() const {
  Json definitions = Json::array();
  for (const Wanted& item : reflectors_) {
    definitions.push_back(item.definition);
  }
  return definitions;
}

Json PeeringGoal::peering_writes(const PeeringState& state) const {
  // A reflector leaves the mesh at once, so its clients need their labels whether they are selected or not.
  // A stored label stays: the reflectors of the new group may not exist yet.
  const bool promoting = std::ranges::any_of(reflectors_, &Wanted::selected);
  Json writes = Json::array();
  for (const Wanted& item : written_) {
    const Json* stored = stored_object(state, item);
    const bool due = item.selected() || (promoting && stored != nullptr && is_first_group_label(item, *stored));
    if (!due || (stored == nullptr && item.is_node())) {
      continue;
    }
    Json definition = stored == nullptr ? item.definition : patch_for(item, *stored);
    if (!item.is_node() && (stored == nullptr || settings_.prune)) {
      definition = marked_as_ours(definition);
    }
    const bool sets_as = item.is_node() && !dig(definition, {"spec", "bgp", "asNumber"}).is_null();
    if (stored == nullptr || !already_holds(*stored, definition) ||
        (sets_as && settings_.prune && !has_our_as(*stored))) {
      writes.push_back(sets_as ? with_as_marked(definition, *stored) : definition);
    }
  }
  for (const Wanted& item : kept_) {
    if (const Json* stored = stored_object(state, item);
        item.selected() && stored != nullptr && !is_our_peer(*stored)) {
      writes.push_back(marked_as_ours(bare_definition(kinds::bgp_peer, item.name())));
    }
  }
  return writes;
}

Strings PeeringGoal::missing_peerings(const PeeringState& state) const {
  Strings missing;
  for (const Wanted& item : written_) {
    // A host that has not joined yet has no routes to lose.
    if (item.host != nullptr && !state.nodes.contains(item.host->node)) {
      continue;
    }
    const Json* stored = stored_object(state, item);
    if (stored == nullptr) {
      missing.push_back(fmt::format("BGPPeer {} does not exist", item.name()));
    } else if (!already_holds(*stored, item.is_node() ? item.definition : patch_for(item, *stored))) {
      const bool lacks_label = item.definition.at("metadata").contains("labels");
      missing.push_back(
          item.is_node() ? fmt::format("Node {} lacks its {}", item.name(), lacks_label ? "group label" : "AS number")
                         : fmt::format("BGPPeer {} differs from the inventory", item.name()));
    }
  }
  return missing;
}

Strings PeeringGoal::unready_reflectors(const PeeringState& state) const {
  Strings unready;
  for (const Wanted& item : reflectors_) {
    const Json* stored = stored_object(state, item);
    if (stored == nullptr) {
      unready.push_back(fmt::format("reflector {} has no Node", item.name()));
    } else if (!has_cluster_id(*stored) || !already_holds(*stored, item.definition)) {
      unready.push_back(fmt::format("reflector {} is not configured", item.name()));
    }
  }
  return unready;
}

Strings PeeringGoal::missing_replacement(const PeeringState& state) const {
  if (!std::ranges::all_of(written_, &Wanted::is_node)) {
    return {};
  }
  if (std::ranges::none_of(hosts_, &InventoryHost::peer_with_router)) {
    return settings_.reflectors ? Strings{"the inventory has no reflector, though peer_with_calico_rr is set"}
                                : Strings();
  }
  // The routers' peers may be another writer's, but they must do all that the mesh does.
  PeeringState unmeshed = with_mesh(state, false);
  for (const std::string& name : settings_.prune ? obsolete_peers(state) : Strings()) {
    unmeshed.peers.erase(name);
  }
  const bool replaced = !unmeshed.peers.empty() && newly_lost_routes(with_mesh(state, true), unmeshed).empty();
  return replaced ? Strings() : Strings{"there is no BGPPeer to take its place"};
}

Strings PeeringGoal::unknown_routers(const PeeringState& state) const {
  Strings unknown;
  for (const InventoryHost& host : hosts_) {
    if (host.routers_unknown && state.nodes.contains(host.node)) {
      unknown.push_back(fmt::format("the peers of host {} are not known while it is left out", host.name));
    }
  }
  const bool harmless =
      unknown.empty() || settings_.mesh || !state.mesh || newly_lost_routes(state, with_mesh(state, false)).empty();
  return harmless ? Strings() : unknown;
}

void PeeringGoal::warn_of_former_reflectors(const PeeringState& state, Journal& journal) const {
  for (const auto& [name, node] : state.nodes) {
    if (reflectors_.empty() && has_cluster_id(node)) {
      journal.warn(fmt::format(
          "Node {} is no reflector in the inventory, but its cluster ID keeps it out of the mesh. If it was one, run "
          "calico_route_reflector on it with calico_route_reflector_state: absent.",
          name));
    }
  }
}

PeeringPlan PeeringGoal::plan(PeeringState state, PeeringSteps steps, Journal& journal) const {
  Overwritten stored(state);
  PeeringPlan plan;
  if (steps.peerings) {
    plan.definitions = peering_writes(state);
    for (const Json& definition : plan.definitions) {
      stored.keep(state, text_at(definition, {"metadata", "name"}));
      state.assume(definition);
    }
  }

  Strings blockers = missing_peerings(state);
  Strings unready = unready_reflectors(state);
  std::ranges::move(missing_replacement(state), std::back_inserter(unready));
  std::ranges::move(unknown_routers(state), std::back_inserter(unready));
  plan.pending = blockers;
  std::ranges::copy(unready, std::back_inserter(plan.pending));

  if (steps.mesh && state.mesh != settings_.mesh) {
    if (settings_.mesh || plan.pending.empty()) {
      Json definition = bare_definition(kinds::bgp_configuration, "default");
      definition["spec"]["nodeToNodeMeshEnabled"] = state.mesh = settings_.mesh;
      // Sessions are added before any is taken away.
      plan.definitions.insert(state.mesh ? plan.definitions.begin() : plan.definitions.end(), definition);
    } else {
      journal.warn(fmt::format(
          "The node-to-node mesh stays on: {}. It goes off in the first run that finds every peering and reflector in "
          "place.",
          first_few(plan.pending, "; ")));
    }
  }

  plan.obsolete = obsolete_peers(state);
  plan.obsolete_as = obsolete_as_numbers(state);
  if (steps.prune) {
    name_what_stays(state, plan, journal);
  }
  if (!state.mesh) {
    std::ranges::copy(unready, std::back_inserter(blockers));
    if (settings_.mesh) {
      blockers.emplace_back("the mesh is still off");
    }
  }
  Strings doomed = plan.obsolete;
  for (const std::string& node : plan.obsolete_as) {
    doomed.push_back("the AS number of Node " + node);
  }
  const bool pruning = steps.prune && settings_.prune && !doomed.empty();
  if (pruning && !blockers.empty()) {
    journal.warn(fmt::format("Nothing is pruned ({}) until what replaces it is in place: {}.", first_few(doomed, ", "),
                             first_few(blockers, "; ")));
  } else if (pruning) {
    prune(state, stored, plan, journal);
  }
  if (steps.mesh) {
    remove_bridge(state, stored, plan, journal);
  }
  if (state.mesh && (!stored.mesh() || !plan.removals.empty())) {
    warn_of_former_reflectors(state, journal);
  }
  // The reflectors were promoted before the mesh step, so there a stored fault counts too.
  if (steps.mesh && !plan.pending.empty()) {
    plan.told = lost_routes(state);
  } else if ((!plan.definitions.empty() || !plan.removals.empty()) && !lost_routes(state).empty()) {
    plan.told = newly_lost_routes(stored.restored(state), state);
  }
  warn_of_lost_routes(plan.told, !reflectors_.empty(), journal);
  return plan;
}

std::string first_few(Strings items, std::string_view separator) {
  constexpr size_t shown = 10;
  if (const size_t count = items.size(); count > shown) {
    items.resize(shown);
    items.push_back(fmt::format("and {} more", count - shown));
  }
  return join(items, separator);
}

}  // namespace tortie
