#pragma once

#include <optional>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "calico/change.hpp"
#include "calico/values/version.hpp"

namespace tortie {
class Datastore;
class Journal;
}  // namespace tortie

namespace tortie::topology {

/// The annotation on a Node that holds the AS number which calico_peering wrote, and may therefore prune.
inline constexpr std::string_view local_as_key = "tortie.calico/local-as";

/// v3 resources, as stored. What is optional may be unknown, and then never excuses a fault.
struct Resources {
  std::vector<Json> nodes;
  std::vector<Json> peers;
  std::vector<Json> configurations;
  std::vector<Json> pools;
  std::optional<std::vector<Json>> felix_configurations;
  /// Unknown unless a BGPPeer names one.
  std::optional<std::vector<Json>> filters;
  /// The CIDRs of the IPAM blocks.
  std::optional<Strings> blocks;
  /// ClusterInformation's calicoVersion.
  std::optional<Version> version;
  /// The names of Kubernetes' own Nodes, when they are kept apart from Calico's.
  std::optional<Strings> kubernetes_nodes;

  /// Nothing for a kind that the topology doesn't depend on, or that is unknown.
  [[nodiscard]] std::vector<Json>* of_kind(const Kind& kind);
  [[nodiscard]] const Json* find(const Ref& ref) const;
  [[nodiscard]] bool is_at_least(uint32_t minor) const { return version && *version >= Version{3, minor, 0}; }
};

/// Reads all that the topology depends on, now and after `changes`, except `kubernetes_nodes`. Warns of an optional
/// part that it may not read.
Resources read_resources(Datastore& store, Journal& journal, const std::vector<Change>& changes = {});

/// For a plan whose BGPPeers, not known yet, may be the first to name a filter.
void read_filters(Datastore& store, Journal& journal, Resources& resources);

/// All Nodes, trimmed.
std::vector<Json> read_nodes(Datastore& store);

/// Drops all of a listed Node that no finding depends on, so that thousands take little memory.
void trim_node(Json& node);

}  // namespace tortie::topology
