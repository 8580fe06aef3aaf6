#pragma once

#include "base/json_changes.hpp"
#include "bgp/topology/topology.hpp"
#include "calico/change.hpp"

namespace tortie::topology {

inline constexpr std::string_view reflector_mark = "i-am-a-route-reflector";

/// The temporary BGPPeer by which every node peers with every reflector.
inline constexpr std::string_view bridge_name = "tortie-migration";
Json bridge_definition();

/// What a step does to one object.
struct ObjectChange {
  Ref ref;
  /// created, updated or deleted.
  std::string_view action;
  std::vector<ChangedField> fields;
};

/// One batch of writes, after which the sessions must come up.
struct MigrationStep {
  std::string name;
  std::vector<Json> definitions;
  State state = State::present;

  /// From here on, what the rehearsal found.
  std::vector<ObjectChange> changes;
  size_t sessions_before = 0;
  size_t sessions_after = 0;
  /// The Nodes whose cluster ID changes. That restarts every session which they have within their AS.
  Strings interrupted;
  /// BGPPeers to write straight after the definitions, and to delete `stagger_seconds` after those.
  std::vector<Json> stagger;
  double stagger_seconds = 0;
};

struct Migration {
  /// Only what is not stored yet, so that a second run resumes.
  std::vector<MigrationStep> steps;
  /// Whether to wait for the present sessions first. Turning the mesh on takes none away, and may be their cure.
  bool check_first = true;
  /// Of the topology after the last step.
  Findings findings;
};

/// Both throw `invalid_argument` when a step would cost a node its routes, or the last would leave one without them.
/// `reflectors` are Node definitions.
Migration plan_route_reflectors(const Resources& stored, const std::vector<Json>& peerings,
                                const std::vector<Json>& reflectors);
/// `labels` go from each reflector, beside Kubespray's.
Migration plan_mesh(const Resources& stored, const Strings& labels);

}  // namespace tortie::topology
