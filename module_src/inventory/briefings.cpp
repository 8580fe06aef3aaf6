#include "inventory/briefings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inventory/migration_rules.hpp"
#include "inventory/readers.hpp"

namespace tortie {
namespace {

using bird::Briefing;
using Level = bird::Demand::Level;

/// A mesh has hosts squared sessions, and the controller keeps every host's result.
size_t listed_by(const Inventory& inventory, const std::string& host) {
  constexpr size_t largest_unabridged_batch = 50;
  constexpr size_t abridged_to = 10;
  const Value given = inventory.value("check_max_listed", host);
  if (given.json.is_null()) {
    return inventory.batch().size() > largest_unabridged_batch ? abridged_to : 0;
  }
  return given.count();
}

/// The batch's nodes, with what all three roles ask of them.
Briefing brief_nodes(const Inventory& inventory, Briefing::Aim aim) {
  Briefing briefing{.aim = aim};
  for (const std::string& host : inventory.batch()) {
    if (!is_bystander(inventory, host)) {
      briefing.hosts[host] = {
          inventory.node_of(host, "check_node_name"),
          {.socket_dir = inventory.value("check_socket_dir", host).text(), .max_listed = listed_by(inventory, host)}};
    }
  }
  return briefing;
}

}  // namespace

Briefing brief_gate(const Inventory& inventory) {
  Briefing briefing = brief_nodes(inventory, Briefing::Aim::wait);
  std::erase_if(briefing.hosts,
                [&](const auto& host) { return inventory.value("check_backend", host.first).text() != "bird"; });
  for (auto& [name, host] : briefing.hosts) {
    const std::string level = inventory.value("check_wait_for", name).one_of({"any", "all", "exact"});
    host.terms.demand = {.level = level == "any" ? Level::any : (level == "all" ? Level::all : Level::exact),
                         .ignored = inventory.value("check_ignore_peers", name).list()};
    host.terms.timeout = inventory.value("check_timeout", name).seconds();
  }
  return briefing;
}

Briefing brief_migration(const Inventory& inventory) {
  Briefing briefing = brief_nodes(inventory, Briefing::Aim::wait);
  std::erase_if(briefing.hosts, [&](const auto& host) { return is_known_down(inventory, host.first); });
  for (auto& [name, host] : briefing.hosts) {
    // The plan isolates no node, but may be the cure for one that is isolated already.
    host.terms.demand = {
        .level = Level::exact, .ignored = inventory.value("migration_ignore_peers").list(), .ignores_isolation = true};
    host.terms.timeout = inventory.value("migration_timeout").seconds();
  }
  return briefing;
}

Briefing brief_doctor(const Inventory& inventory) {
  Briefing briefing = brief_nodes(inventory, Briefing::Aim::describe);
  // Without groups the play's hosts pass for the nodes, but the controller is one only if it is said to run BIRD.
  if (inventory.hosts_of(groups::members).empty() && !inventory.value("network_backend").is_set) {
    briefing.hosts.erase("localhost");
  }
  for (auto& [name, host] : briefing.hosts) {
    host.terms.timeout = inventory.value("doctor_timeout").seconds();
  }
  return briefing;
}

void start_round(Briefing& briefing, double now, double shortest, bool check_mode) {
  constexpr double check_mode_seconds = 2;
  briefing.round_end = now + std::max(now - briefing.started, shortest);
  if (check_mode) {
    for (auto& [name, host] : briefing.hosts) {
      host.terms.timeout = now - briefing.started + check_mode_seconds;
    }
  }
}

double seconds_to_read(const Briefing& briefing, double now, double most) {
  constexpr double least = 5;
  double longest = 0;
  for (const auto& [name, host] : briefing.hosts) {
    longest = std::max(longest, host.terms.timeout);
  }
  return std::clamp((briefing.started + longest - now) / 2, least, most);
}

std::string stale_node_kubeconfig(const Inventory& inventory) {
  if (std::string chosen = inventory.value("check_kubeconfig").text(); chosen != "auto") {
    return chosen;
  }
  return inventory.connection_given ? "" : inventory.value("kube_config_dir").text() + "/admin.conf";
}

}  // namespace tortie
