#pragma once

#include "findings/finding.hpp"
#include "policy/needs.hpp"

namespace tortie::policy {

/// A finding for each need that is blocked in one way, with the nodes, the deciding rule, and a rule that would open
/// it.
Findings lockouts(Ruleset& rules, const std::vector<Need>& needs, Blocked which);

}  // namespace tortie::policy
