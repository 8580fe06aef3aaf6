#include "bgp/topology/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "bgp/topology/assumptions.hpp"
#include "calico/resource.hpp"

namespace tortie::topology {
namespace {

using MigrationSteps = std::vector<MigrationStep>;

constexpr std::string_view reflector_mark = "i-am-a-route-reflector";
constexpr std::string_view reflector_id_mark = "calico-rr-id";
constexpr std::string_view bridge_name = "tortie-migration";

Json named_object(std::string_view kind, std::string_view name, Json spec = Json::object()) {
  return {
      {"apiVersion", calico_api_version}, {"kind", kind}, {"metadata", {{"name", name}}}, {"spec", std::move(spec)}};
}

MigrationStep set_mesh(bool enabled) {
  return {fmt::format("Turn the mesh {}", enabled ? "on" : "off"),
          {named_object("BGPConfiguration", "default", {{"nodeToNodeMeshEnabled", enabled}})}};
}

/// A reflector is out of the mesh. While others are in it, those of another group would not learn its routes.
MigrationStep add_bridge() {
  const std::string reflectors = fmt::format("has({})", reflector_mark);
  return {fmt::format("Peer every node with every reflector for now (BGPPeer {})", bridge_name),
          {named_object("BGPPeer", bridge_name, {{"nodeSelector", "!" + reflectors}, {"peerSelector", reflectors}})}};
}

MigrationStep remove_peers(const Strings& names) {
  MigrationStep step{fmt::format("Remove BGPPeer {}", listing(names)), {}, State::absent};
  for (const std::string& name : names) {
    step.definitions.push_back(named_object("BGPPeer", name));
  }
  return step;
}

const Json* find_stored(const Resources& resources, const Ref& ref) {
  const std::string_view kind = ref.kind->name;
  const auto& objects =
      kind == "Node" ? resources.nodes : (kind == "BGPPeer" ? resources.peers : resources.configurations);
  const auto found = std::ranges::find_if(objects, [&](const Json& object) {
    return text_at(object, {"metadata", "name"}) == ref.name;
  });
  return found == objects.end() ? nullptr : &*found;
}

bool is_stored(const Change& change, const Resources& resources) {
  const Json* stored = find_stored(resources, change.ref);
  if (stored == nullptr || change.state == State::absent) {
    return stored == nullptr && change.state == State::absent;
  }
  const Kind& kind = *change.ref.kind;
  return comparable(kind, apply_change(change, std::make_optional(*stored))) == comparable(kind, *stored);
}

Findings findings_of(const Resources& resources) {
  Topology topology(resources);
  Findings findings = check_objects(topology);
  std::ranges::move(check_routing(topology), std::back_inserter(findings));
  return findings;
}

/// The nodes that each kind of fault concerns, to tell what a step brings from what the cluster has already.
class Faults {
 public:
  explicit Faults(const Findings& findings) {
    for (const Finding& finding : findings) {
      nodes_[finding.code].insert(finding.nodes.begin(), finding.nodes.end());
    }
  }

  [[nodiscard]] bool covers(const Finding& finding) const {
    const auto known = nodes_.find(finding.code);
    const auto had_it = [&](const std::string& node) { return known->second.contains(node); };
    return known != nodes_.end() && std::ranges::all_of(finding.nodes, had_it);
  }

  [[nodiscard]] size_t isolated() const {
    return nodes_.contains("isolated_node") ? nodes_.at("isolated_node").size() : 0;
  }

 private:
  std::map<std::string, std::set<std::string>> nodes_;
};

const Finding* new_fault(const Faults& before, const Findings& after) {
  // An isolated node that gets its first peers turns up as partitioned, and that is no loss.
  const bool reconnects = Faults(after).isolated() < before.isolated();
  const auto found = std::ranges::find_if(after, [&](const Finding& finding) {
    return (finding.costs_routes() || finding.severity == Severity::error) && !before.covers(finding) &&
           !(reconnects && finding.code == "partitioned");
  });
  return found == after.end() ? nullptr : &*found;
}

struct Rehearsal {
  Migration migration;
  /// Why it must not be carried out, or "".
  std::string objection;
};

Rehearsal rehearse(Resources resources, const MigrationSteps& steps) {
  Migration migration{.findings = findings_of(resources)};
  const Faults at_start(migration.findings);
  for (const MigrationStep& step : steps) {
    if (step.definitions.empty()) {
      continue;
    }
    const std::vector<Change> changes = read_changes(step.definitions, step.state, UnknownFields::refuse);
    if (std::ranges::all_of(changes, [&](const Change& change) { return is_stored(change, resources); })) {
      continue;
    }
    const Faults before(migration.findings);
    assume(changes, resources);
    migration.steps.push_back(step);
    migration.findings = findings_of(resources);
    if (const Finding* fault = new_fault(before, migration.findings)) {
      return {{}, fmt::format("After the step \"{}\" ({}): {}", step.name, fault->code, fault->msg)};
    }
  }
  for (const Finding& finding : migration.findings) {
    if (finding.costs_routes() || (finding.code == "duplicate_session" && !at_start.covers(finding))) {
      return {{},
              fmt::format("At the end ({}): {}{}", finding.code, finding.msg,
                          finding.costs_routes() ? ""
                                                 : " If it selects reflectors by a label, list that in remove_labels "
                                                   "(calico_migration_remove_labels).")};
    }
  }
  return {std::move(migration), ""};
}

/// The steps as they are if that is safe, and else with the bridge.
Migration safe_migration(const Resources& stored, const std::function<MigrationSteps(bool bridged)>& steps) {
  Rehearsal rehearsal = rehearse(stored, steps(false));
  if (!rehearsal.objection.empty()) {
    rehearsal = rehearse(stored, steps(true));
  }
  if (!rehearsal.objection.empty()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("The migration is refused, and nothing was written. {}", rehearsal.objection));
  }
  return std::move(rehearsal.migration);
}

MigrationStep promote(const Json& reflector) {
  const std::string& name = text_at(reflector, {"metadata", "name"});
  if (text_at(reflector, {"kind"}) != "Node") {
    throw Error(ErrorKind::invalid_argument, "reflectors: each must be the definition of a Node.");
  }
  if (dig(reflector, {"spec", "bgp", "routeReflectorClusterID"}).is_null()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("Route reflector {} has no cluster ID. Set cluster_id on its host to an IPv4 address, such "
                            "as 1.0.0.1.",
                            quote(name)));
  }
  return {fmt::format("Make {} a route reflector", name), {reflector}};
}

MigrationStep demote(const std::string& name, const Strings& labels) {
  Json node = named_object("Node", name, {{"bgp", {{"routeReflectorClusterID", nullptr}}}});
  node["metadata"]["labels"] = {{reflector_mark, nullptr}, {reflector_id_mark, nullptr}};
  for (const std::string& label : labels) {
    node["metadata"]["labels"][label] = nullptr;
  }
  return {fmt::format("Make {} an ordinary node", name), {node}};
}

/// As Kubespray and calico_peering write them.
bool selects_reflectors(const Peer& peer) {
  return peer.peer_selector == fmt::format("has({})", reflector_mark) ||
         (peer.peer_selector.starts_with(fmt::format("{} == '", reflector_id_mark)) &&
          std::ranges::count(peer.peer_selector, '\'') == 2 && peer.peer_selector.ends_with('\''));
}

}  // namespace

Migration plan_route_reflectors(const Resources& stored, const std::vector<Json>& peerings,
                                const std::vector<Json>& reflectors) {
  if (reflectors.empty()) {
    throw Error(ErrorKind::invalid_argument,
                "There is no route reflector to migrate to. Check the group calico_rr, and peer_with_calico_rr.");
  }
  Strings written;
  for (const Json& definition : peerings) {
    written.push_back(fmt::format("{} {}", text_at(definition, {"kind"}), text_at(definition, {"metadata", "name"})));
  }
  return safe_migration(stored, [&](bool bridged) {
    MigrationSteps steps = {{fmt::format("Write the peerings ({})", listing(written)), peerings}};
    if (bridged) {
      steps.push_back(add_bridge());
    }
    std::ranges::transform(reflectors, std::back_inserter(steps), promote);
    // Also one that an earlier run left.
    steps.push_back(remove_peers({std::string(bridge_name)}));
    steps.push_back(set_mesh(false));
    return steps;
  });
}

Migration plan_mesh(const Resources& stored, const Strings& labels) {
  const Cluster cluster(stored);
  Migration migration = safe_migration(stored, [&](bool bridged) {
    MigrationSteps steps;
    Strings peers;
    if (!cluster.mesh) {
      steps.push_back(set_mesh(true));
    }
    if (bridged) {
      steps.push_back(add_bridge());
      peers.emplace_back(bridge_name);
    }
    for (const Node& node : cluster.nodes) {
      if (node.is_reflector() || node.labels.contains(reflector_mark)) {
        steps.push_back(demote(node.name, labels));
      }
    }
    for (const Peer& peer : cluster.peers) {
      if (selects_reflectors(peer) && std::ranges::count(peers, peer.name) == 0) {
        peers.push_back(peer.name);
      }
    }
    std::ranges::sort(peers);
    steps.push_back(remove_peers(peers));
    return steps;
  });
  migration.check_first = cluster.mesh;
  return migration;
}

}  // namespace tortie::topology
