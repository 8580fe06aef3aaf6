#pragma once

#include "bgp/bird/health.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {

inline constexpr double seconds_between_looks = 0.25;

/// Asks both daemons in `folder`, or in the usual ones if that is empty.
std::vector<bird::Daemon> ask_bird(Task& task, const std::string& folder, double patience);

/// Why neither daemon answered, if neither did.
std::optional<Error> total_failure(const std::vector<bird::Daemon>& daemons);

/// The failure of a wait that `health` still has obstacles to.
Error not_ready(const bird::Health& health, const std::string& node);

/// Sets what health_returns declares. A `max_listed` of 0 lists all.
void publish_health(Task& task, bird::Health health, const std::string& node, size_t max_listed);
std::vector<Returned> health_returns();

}  // namespace tortie
