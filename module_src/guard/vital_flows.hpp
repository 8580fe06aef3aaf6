#pragma once

#include "guard/view.hpp"
#include "policy/needs.hpp"

namespace tortie::guard {

/// The flows that the task and the cluster can't do without, once the view's writes are made.
std::vector<policy::Need> vital_flows(View& view, const policy::Ruleset& rules);

}  // namespace tortie::guard
