#pragma once

#include "modules/guarding.hpp"
#include "modules/role_task.hpp"

namespace tortie {

/// What a role's write is known to leave for later.
enum class Passage {
  none,
  /// Check mode takes some Nodes for registered, which the datastore doesn't show.
  nodes_to_come,
};

/// By calico_on_harm. What `known` holds is taken out of it, and must last as long as the result. `told` are the
/// lost routes that the role has warned of.
Guarding guarding_for(RoleTask& role, Passage passage, std::optional<topology::Resources>* known = nullptr,
                      Findings told = {});

/// Tells the guard of the run's later tasks about a change that check mode only predicted.
void note_unwritten(const RoleTask& role, const Change& change);

/// Whether the guard has to see all, and this host has only a worker's rights. Call it once the credentials are found.
bool needs_control_plane(RoleTask& role);

}  // namespace tortie
