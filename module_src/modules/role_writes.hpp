#pragma once

#include "modules/node_write.hpp"
#include "modules/role_task.hpp"

namespace tortie {

/// Writes in stages, under a deadline that fits the work unless the user set one, and shapes the result.
/// `postponed` are definitions that check mode can't try, because the cluster or their Node doesn't exist yet.
/// `known` is what the caller has just read, which the guard then doesn't read again, and `told` what it has warned of.
/// Returns the result's summary.
std::string write_for_role(RoleTask& role, std::vector<std::vector<Change>> stages,
                           const Json& postponed = Json::array(),
                           std::optional<topology::Resources> known = std::nullopt, Findings told = {});

/// The same for one Node, with the results of write_node.
void write_node_for_role(RoleTask& role, const Change& change, MissingNode missing);

/// What write_for_role returns.
std::vector<Returned> role_write_returns();

/// Those, for a module that also has its summary printed.
std::vector<Returned> printed_write_returns();

}  // namespace tortie
