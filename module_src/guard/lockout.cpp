// Host policy that cuts off the operator, or the cluster's own parts.

#include <fmt/format.h>

#include <algorithm>

#include "guard/subject.hpp"
#include "guard/vital_flows.hpp"
#include "policy/lockouts.hpp"

namespace tortie::guard {
namespace {

using Order = std::vector<const PlannedWrite*>;

bool is_to_node(const PlannedWrite* write) { return write->change.ref.kind == &kinds::node; }

/// 1.0.0 wrote Nodes and FelixConfigurations, and none of the others.
bool writes_policy(Writes writes) {
  return std::ranges::any_of(writes, [](const PlannedWrite& write) {
    return !is_to_node(&write) && write.change.ref.kind != &kinds::felix_configuration && policy::concerns_hosts(write);
  });
}

/// Writes that overlap may land in any order. With this one too, every pair of them is seen both ways round.
Order with_waves_reversed(Order order) {
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end = std::find_if(begin, order.end(), [&](const auto* write) { return write->wave != (*begin)->wave; });
    std::reverse(begin, end);
    begin = end;
  }
  return order;
}

Findings lockouts_in(View& view, const policy::History& history, policy::Blocked which) {
  policy::Ruleset rules(history);
  return policy::lockouts(rules, vital_flows(view, rules), which);
}

Findings lockouts_present(View& view) {
  const policy::History history(view.sight.policy_stock(), {});
  return policy::has_endpoints(history) ? lockouts_in(view, history, policy::Blocked::now) : Findings();
}

bool labels_choose_settings(View& view) {
  return std::ranges::any_of(view.all(kinds::felix_configuration), [](const auto& named) {
    return !text_at(named.second, {"spec", "nodeSelector"}).empty();
  });
}

Findings lockouts_by(View& after, const Order& order) {
  policy::Stock& stock = after.sight.policy_stock();
  const policy::History history(stock, order);
  // A Node's labels count only for its automatic endpoints and its Felix's settings. A worker may label itself, and
  // read nothing else.
  bool is_concerned = false;
  if (std::ranges::all_of(order, is_to_node)) {
    unless_refused([&] {
      is_concerned =
          policy::has_automatic_endpoints(history) || (labels_choose_settings(after) && policy::has_endpoints(history));
    });
  } else {
    is_concerned = policy::has_endpoints(history);
  }
  if (!is_concerned) {
    return {};
  }
  Findings findings = lockouts_in(after, history, policy::Blocked::newly);
  if (const Order other = with_waves_reversed(order); findings.empty() && other != order) {
    return lockouts_in(after, policy::History(stock, other), policy::Blocked::newly);
  }
  return findings;
}

Findings lockouts_brought(View& /*before*/, View& after) {
  Order order;
  for (const PlannedWrite& write : after.writes) {
    if (policy::concerns_hosts(write)) {
      order.push_back(&write);
    }
  }
  try {
    return order.empty() ? Findings() : lockouts_by(after, order);
  } catch (const Error& error) {
    if (is_transient(error.kind()) || !writes_policy(after.writes)) {
      throw;
    }
    return {
        {.code = FindingCode::lockout,
         .msg = fmt::format("What the hosts let through can't be decided, which counts as blocked: {}", error.what())}};
  }
}

}  // namespace

constinit const Subject subjects::lockout{"host policy", nullptr, lockouts_brought, writes_policy};
constinit const Subject subjects::blocked_flows{"host policy", lockouts_present};

}  // namespace tortie::guard
