#pragma once

#include "findings/finding.hpp"
#include "guard/view.hpp"

namespace tortie::guard {

/// One source of findings. Its functions throw when they can't read what they need.
struct Subject {
  /// Completes "The guard did not look at".
  std::string_view name;
  /// All its findings in one state of the cluster. Null where only a write can be at fault.
  Findings (*present)(View& view) = nullptr;
  /// Those that `after.writes` bring. It reads nothing for writes that can't matter to it.
  Findings (*brought)(View& before, View& after) = nullptr;
  /// Whether its errors fail these writes under `auto` too. Null for never, as 1.0.0 allowed them all.
  bool (*fails_unasked)(Writes writes) = nullptr;
};

namespace subjects {

extern const Subject sessions, pools, filters, secrets, secret_rights, configurations, services, operated;
/// The first judges writes. The second has what is blocked now, which is no fault of the topology's.
extern const Subject lockout, blocked_flows;

}  // namespace subjects

std::span<const Subject* const> all_subjects();
/// Those that matter where no BIRD runs.
std::span<const Subject* const> subjects_without_bgp();

/// Those of `after` that `before` lacks, or has on other nodes only. They are narrowed to the new nodes.
Findings newly(const Findings& before, Findings after);

/// "BGPPeer a", "BGPPeer a and BGPPeer b", and so on.
std::string labels_of(const std::vector<Ref>& objects);

}  // namespace tortie::guard
