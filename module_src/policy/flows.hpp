#pragma once

#include "policy/gate.hpp"

namespace tortie::policy {

/// One connection to or from a host.
struct Flow {
  std::string node;
  Traffic traffic;
  Address peer;
  /// The host's end, where it is not the Node's own address.
  std::optional<Address> address;
  std::string interface;
};

struct Answer {
  /// Nothing when it can't be decided.
  std::optional<bool> allowed;
  /// As `decided_by` has it.
  Json decided_by;
};

/// What becomes of each flow once all of the history's writes are made. Throws `not_found` for an unknown node.
std::vector<Answer> answer(Ruleset& rules, const std::vector<Flow>& flows);

}  // namespace tortie::policy
