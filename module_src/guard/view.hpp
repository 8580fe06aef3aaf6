#pragma once

#include <span>

#include "bgp/topology/selection.hpp"
#include "guard/sight.hpp"
#include "write/batch.hpp"

namespace tortie::guard {

/// In the order of writing.
using Writes = std::span<const PlannedWrite>;

/// The cluster as it is after some writes, or none. A view of the first few is a state on the way.
class View {
 public:
  explicit View(Sight& cluster_sight, Writes made = {}) : sight(cluster_sight), writes(made) {}
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  /// Throws when they can't be listed.
  const Objects& all(const Kind& kind);
  /// The spec of one of them, or null.
  const Json& spec(const Kind& kind, const std::string& name);
  /// What decides who programs the pools' routes. It has no Nodes and no BGPPeers.
  topology::Resources settings();

  /// The Nodes alone, without the cluster's settings.
  const topology::Cluster& cluster();
  /// All of them for an empty selector, and none for an invalid one.
  const topology::NodeSet& matching(const std::string& selector);
  const topology::NodeSet& named(const std::string& node) { return selection().named(node); }

  Sight& sight;
  const Writes writes;
  /// Those of them that were judged in their order alone, and so must not overlap.
  std::vector<const PlannedWrite*> in_turn;

 private:
  topology::Selection& selection();

  std::map<const Kind*, Objects> changed_;
  std::optional<topology::Cluster> cluster_;
  std::optional<topology::Selection> selection_;
  std::map<std::string, const topology::NodeSet*> matched_;
};

std::vector<Json> copies_of(const Objects& objects);

/// What is at `path` in an object that may be missing.
const Json& part_of(const std::optional<Json>& resource, JsonPath path);

/// What some writes come to for one object. A missing one is JSON's null.
struct NetChange {
  const Json* before;
  const Json* after;
};

/// By the key of each object of `kind` that they touch.
std::map<std::string, NetChange> net_changes(Writes writes, const Kind& kind);

/// Whether a write is to that kind, and changes one of those fields of `spec`.
bool alters(const PlannedWrite& write, const Kind& kind, std::initializer_list<std::string_view> fields);
/// Whether a write changes one of those fields of a Node's spec.bgp.
bool alters_bgp(const PlannedWrite& write, std::initializer_list<std::string_view> fields);

/// Whether the writes move a Node into or out of a selector that some object of `kind` has in one of `fields`. That
/// kind is listed only if labels change, and the Nodes never.
bool changes_selection(View& after, const Kind& kind, std::initializer_list<std::string_view> fields);

}  // namespace tortie::guard
