// Host policy that cuts off the operator, or the cluster's own parts.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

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

/// The host of a Node, and those that an endpoint is and was on. None for what concerns every host.
std::set<std::string> hosts_of(const PlannedWrite* write) {
  if (is_to_node(write)) {
    return {write->change.ref.name};
  }
  if (write->change.ref.kind != &kinds::host_endpoint) {
    return {};
  }
  std::set<std::string> hosts;
  for (const std::optional<Json>* resource : {&write->step.before, &write->step.after}) {
    if (*resource) {
      hosts.insert(text_at(**resource, {"spec", "node"}));
    }
  }
  return hosts;
}

bool is_one_for_each_host(std::span<const PlannedWrite* const> wave) {
  std::set<std::string> seen;
  return std::ranges::all_of(wave, [&](const PlannedWrite* write) {
    const std::set<std::string> hosts = hosts_of(write);
    return !hosts.empty() && std::ranges::all_of(hosts, [&](const auto& host) { return seen.insert(host).second; });
  });
}

struct Overlaps {
  /// All the writes, with those that may overlap the other way round.
  Order reversed;
  Order in_turn;
};

/// Writes that overlap may land in any order. With one for each host, a flow meets two at most, so the reverse order
/// shows all its other states. Any other wave has too many, and goes to `in_turn`.
Overlaps overlaps_in(Order order) {
  Order in_turn;
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end = std::find_if(begin, order.end(), [&](const auto* write) { return write->wave != (*begin)->wave; });
    if (is_one_for_each_host({begin, end})) {
      std::reverse(begin, end);
    } else {
      in_turn.insert(in_turn.end(), begin, end);
    }
    begin = end;
  }
  return {std::move(order), std::move(in_turn)};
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
  Overlaps overlaps = overlaps_in(order);
  after.in_turn = std::move(overlaps.in_turn);
  if (findings.empty() && overlaps.reversed != order) {
    return lockouts_in(after, policy::History(stock, overlaps.reversed), policy::Blocked::newly);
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
