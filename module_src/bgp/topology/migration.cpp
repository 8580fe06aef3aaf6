#include "bgp/topology/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>

#include "bgp/topology/assumptions.hpp"
#include "bgp/topology/harm.hpp"
#include "bgp/topology/stagger.hpp"
#include "calico/resource.hpp"

namespace tortie::topology {
namespace {

using MigrationSteps = std::vector<MigrationStep>;

constexpr std::string_view reflector_id_mark = "calico-rr-id";

MigrationStep set_mesh(bool enabled) {
  return {fmt::format("Turn the mesh {}", enabled ? "on" : "off"),
          {definition_of(kinds::bgp_configuration, "default", {{"nodeToNodeMeshEnabled", enabled}})}};
}

/// A reflector is out of the mesh. While others are in it, those of another group would not learn its routes.
MigrationStep add_bridge() {
  const std::string reflectors = fmt::format("has({})", reflector_mark);
  return {fmt::format("Peer every node with every reflector for now (BGPPeer {})", bridge_name),
          {definition_of(kinds::bgp_peer, bridge_name,
                         {{"nodeSelector", "!" + reflectors}, {"peerSelector", reflectors}})}};
}

MigrationStep remove_peers(const Strings& names) {
  MigrationStep step{fmt::format("Remove BGPPeer {}", listing(names)), {}, State::absent};
  for (const std::string& name : names) {
    step.definitions.push_back(definition_of(kinds::bgp_peer, name));
  }
  return step;
}

/// Leaves out what is stored already.
std::vector<ObjectChange> effects_of(const std::vector<Change>& changes, const Resources& resources) {
  std::vector<ObjectChange> effects;
  for (const Change& change : changes) {
    const Kind& kind = *change.ref.kind;
    const Json* stored = resources.find(change.ref);
    const auto current = stored != nullptr ? std::make_optional<Json>(*stored) : std::optional<Json>();
    const Json before = current ? comparable(kind, *current) : Json();
    const Json after = change.state == State::absent ? Json() : comparable(kind, apply_change(change, current));
    if (before == after) {
      continue;
    }
    ObjectChange effect{change.ref, "updated"};
    if (before.is_null() || after.is_null()) {
      effect.action = before.is_null() ? "created" : "deleted";
    }
    for (const std::string_view part : {"labels", "annotations"}) {
      add_changed_fields(fmt::format("metadata.{}", part), dig(before, {"metadata", part}),
                         dig(after, {"metadata", part}), effect.fields);
    }
    add_changed_fields("spec", dig(before, {"spec"}), dig(after, {"spec"}), effect.fields);
    effects.push_back(std::move(effect));
  }
  return effects;
}

Strings with_another_cluster_id(const Cluster& before, const Cluster& after) {
  Strings names;
  for (const Node& node : after.nodes) {
    if (const auto id = before.find(node.name); id && before.nodes[*id].cluster_id != node.cluster_id) {
      names.push_back(node.name);
    }
  }
  return names;
}

size_t session_count(const Survey& survey) { return summarise(survey.topology).at("sessions").get<size_t>(); }

struct Rehearsal {
  Migration migration;
  /// Why it must not be carried out, or "".
  std::string objection;
};

/// Why a migration must not end like this, or "".
std::string objection_to_end(const Survey& start, const Survey& end) {
  if (const auto lost = std::ranges::find_if(end.findings, &Finding::costs_routes); lost != end.findings.end()) {
    return fmt::format("At the end ({}): {}", name_of(lost->code), lost->msg);
  }
  const Findings brought = new_findings(start, end);
  if (const auto doubled = std::ranges::find(brought, Code::duplicate_session, &Finding::code);
      doubled != brought.end()) {
    return fmt::format(
        "At the end ({}): {} If it selects reflectors by a label, list that in remove_labels "
        "(calico_migration_remove_labels).",
        name_of(doubled->code), doubled->msg);
  }
  return "";
}

Rehearsal rehearse(Resources resources, const MigrationSteps& steps) {
  Migration migration;
  const auto start = std::make_shared<const Survey>(resources);
  auto current = start;
  for (const MigrationStep& step : steps) {
    if (step.definitions.empty()) {
      continue;
    }
    const std::vector<Change> changes = read_changes(step.definitions, step.state, UnknownFields::refuse);
    std::vector<ObjectChange> effects = effects_of(changes, resources);
    if (effects.empty()) {
      continue;
    }
    assume(changes, resources);
    auto next = std::make_shared<const Survey>(resources);
    migration.steps.push_back({step.name, step.definitions, step.state, std::move(effects), session_count(*current),
                               session_count(*next),
                               with_another_cluster_id(current->topology.cluster, next->topology.cluster)});
    if (MigrationStep& taken = migration.steps.back(); taken.interrupted.size() == 1) {
      taken.stagger = stagger_for(next->topology.cluster, taken.interrupted.front());
      taken.stagger_seconds = stagger_seconds_for(next->topology.cluster, taken.interrupted.front(), resources);
    }
    for (const Finding& fault : new_findings(*current, *next)) {
      if (fault.costs_routes() || fault.severity == Severity::error) {
        return {{}, fmt::format("After the step \"{}\" ({}): {}", step.name, name_of(fault.code), fault.msg)};
      }
    }
    current = std::move(next);
  }
  migration.findings = current->findings;
  return {std::move(migration), objection_to_end(*start, *current)};
}

/// The steps as they are if that is safe, and else with the bridge.
Migration safe_migration(const Resources& stored, const std::function<MigrationSteps(bool bridged)>& steps) {
  const auto attempt = [&](bool bridged) {
    MigrationSteps all = steps(bridged);
    all.insert(all.begin(), remove_peers(stagger_names()));
    return rehearse(stored, all);
  };
  Rehearsal rehearsal = attempt(false);
  if (!rehearsal.objection.empty()) {
    rehearsal = attempt(true);
  }
  if (!rehearsal.objection.empty()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("The migration is refused, and nothing was written. {}", rehearsal.objection));
  }
  return std::move(rehearsal.migration);
}

MigrationStep promote(const Json& reflector) {
  const std::string& name = text_at(reflector, {"metadata", "name"});
  if (const std::string& kind = text_at(reflector, {"kind"}); kind.empty() || &kind_named(kind) != &kinds::node) {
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
  Json node = definition_of(kinds::node, name, {{"bgp", {{"routeReflectorClusterID", nullptr}}}});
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

Json bridge_definition() { return add_bridge().definitions.front(); }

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
