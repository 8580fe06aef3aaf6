#include "inventory/migration_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inventory/peering_run.hpp"
#include "inventory/readers.hpp"

namespace tortie {
namespace {

bool goes_to_mesh(const Inventory& inventory) {
  return inventory.value("migration_to").one_of({"route_reflectors", "mesh"}) == "mesh";
}

void check_new_reflectors(const Inventory& inventory, Strings& problems) {
  if (inventory.reflectors.empty()) {
    problems.emplace_back(
        "The inventory has no route reflector. Put them in the group calico_rr, each with a cluster_id.");
  }
  Strings unchecked;
  for (const std::string& host : inventory.reflectors) {
    if (is_known_down(inventory, host)) {
      unchecked.push_back(inventory.node_of(host));
    }
  }
  if (!unchecked.empty()) {
    problems.push_back(
        fmt::format("calico_migration_ignore_peers lists {}, but the mesh can't go off on the word of an unchecked "
                    "reflector. Bring it up, or take it out of calico_rr.",
                    first_few(unchecked, ", ")));
  }
}

}  // namespace

bool is_known_down(const Inventory& inventory, const std::string& host) {
  return std::ranges::count(inventory.value("migration_ignore_peers").list(), inventory.node_of(host)) > 0;
}

Strings migration_writers(const Inventory& inventory) {
  const Strings all = readers_of(inventory);
  Strings live = all;
  std::erase_if(live, [&](const std::string& host) { return is_known_down(inventory, host); });
  return live.empty() ? all : live;
}

Strings migration_problems(const Inventory& inventory, const Json& passed_over) {
  inventory.require_whole();
  Strings problems;
  if (const std::string backend = inventory.value("network_backend").text(); backend != "bird") {
    problems.push_back(
        fmt::format("calico_network_backend is {}, and only bird has BGP sessions to migrate.", backend));
  }
  Strings left_out;
  for (const std::string& host : inventory.members) {
    if (!inventory.in_batch(host) && !is_known_down(inventory, host)) {
      left_out.push_back(host);
    } else if (passed_over.contains(host) && !is_known_down(inventory, host)) {
      problems.push_back(fmt::format("{} If it is down, list its Node in calico_migration_ignore_peers.",
                                     failure_on(host, passed_over.at(host))));
    }
  }
  if (!left_out.empty()) {
    problems.push_back(
        fmt::format("A migration checks every node after every step, and this run leaves out {}. Drop --limit and "
                    "serial, or list the Nodes that are down in calico_migration_ignore_peers.",
                    first_few(left_out, ", ")));
  }
  if (!goes_to_mesh(inventory)) {
    check_new_reflectors(inventory, problems);
  }
  return problems;
}

topology::Migration plan_migration(const Inventory& inventory, const topology::Resources& stored, Journal& journal) {
  if (goes_to_mesh(inventory)) {
    return topology::plan_mesh(stored, inventory.value("migration_remove_labels").list());
  }
  std::vector<InventoryHost> hosts = cluster_hosts(inventory);
  for (InventoryHost& host : hosts) {
    host.selected = true;
  }
  const PeeringGoal goal(std::move(hosts), peering_settings(inventory), journal);
  const PeeringRun run{.steps = {.peerings = true}, .known = &stored};
  return topology::plan_route_reflectors(stored, plan_peerings(goal, run, journal).definitions.get<std::vector<Json>>(),
                                         goal.reflector_definitions().get<std::vector<Json>>());
}

Strings migration_reminders(const Inventory& inventory) {
  const bool has_group = !inventory.reflectors.empty();
  const auto peers = [&](const std::string& host) { return inventory.value("own_with_reflectors", host).is_true(); };
  if (!goes_to_mesh(inventory) || !(has_group || std::ranges::any_of(inventory.batch(), peers))) {
    return {};
  }
  return {
      fmt::format("{}, so the inventory still asks for route reflectors. Before the next ordinary run, {}unset "
                  "peer_with_calico_rr.",
                  has_group ? "The group calico_rr still has hosts" : "peer_with_calico_rr is still true",
                  has_group ? "empty the group and " : "")};
}

}  // namespace tortie
