#pragma once

#include "modules/role_task.hpp"
#include "write/batch.hpp"

namespace tortie {

/// Writes in stages, under a deadline that fits the work unless the user set one, and shapes the result.
/// `postponed` are definitions that check mode can't try, because the cluster or their Node doesn't exist yet.
void write_for_role(RoleTask& role, std::vector<std::vector<Change>> stages, const Json& postponed = Json::array());

/// What write_for_role returns.
std::vector<Returned> role_write_returns();

}  // namespace tortie
