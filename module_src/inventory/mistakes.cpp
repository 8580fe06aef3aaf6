#include "inventory/mistakes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

#include "inventory/peering_plan.hpp"

namespace tortie {
namespace {

constexpr auto our_prefixes = std::to_array<std::string_view>(
    {"calico_bgp_check_", "calico_common_", "calico_config_", "calico_datastore_wait_", "calico_doctor_",
     "calico_export_", "calico_host_firewall_", "calico_migration_", "calico_peering_", "calico_preflight_",
     "calico_route_reflector_", "calico_remove_node_", "calico_pool_migration_"});

/// Variables of Kubespray's, and one that many inventories have, which only look like one that we read.
constexpr std::array<std::string_view, 3> lookalikes = {"calico_crds_archive_checksum", "kube_pods_subnets",
                                                        "cluster_ip"};

/// Such as peers2, from which an inventory builds the real one.
bool is_numbered_copy(std::string_view name, std::string_view of) {
  return name.starts_with(of) && name != of && name.back() != '_' &&
         name.find_first_not_of("_0123456789", of.size()) == std::string_view::npos;
}

/// One bit for each character that a name has. Some characters share theirs.
uint64_t characters_of(std::string_view name) {
  uint64_t bits = 0;
  for (const char character : name) {
    bits |= uint64_t{1} << (static_cast<unsigned char>(character) % 64U);
  }
  return bits;
}

/// No edit brings or takes more than one character. This spares nearly all of a Kubespray's names their distances.
size_t fewest_edits(uint64_t characters, uint64_t others) {
  return static_cast<size_t>(std::max(std::popcount(characters & ~others), std::popcount(others & ~characters)));
}

/// Stricter than did_you_mean, since most names here are none of our business. "" when there is none.
std::string misspelt_from(const std::string& name, const Strings& known) {
  constexpr size_t shortest = 5;
  constexpr size_t long_name = 12;
  const std::string spelt = lower(name);
  const uint64_t characters = characters_of(spelt);
  std::string best;
  size_t least = 3;
  for (const std::string& candidate : known) {
    const size_t allowed = candidate.size() < long_name ? 1 : 2;
    const bool comparable = candidate.size() >= shortest && spelt.size() <= candidate.size() + allowed &&
                            candidate.size() <= spelt.size() + allowed &&
                            (spelt.front() == candidate.front() || spelt.back() == candidate.back()) &&
                            fewest_edits(characters, characters_of(candidate)) <= allowed;
    if (const size_t distance = comparable ? edit_distance(spelt, candidate) : least;
        distance <= allowed && distance < least && !is_numbered_copy(spelt, candidate)) {
      best = candidate;
      least = distance;
    }
  }
  return best;
}

/// Under one prefix, only the rest of a name tells.
std::string likely_role_variable(const std::string& name, std::string_view prefix, const Strings& known) {
  Strings endings;
  for (const std::string& candidate : known) {
    if (candidate.starts_with(prefix)) {
      endings.push_back(candidate.substr(prefix.size()));
    }
  }
  const Strings near = near_names(name.substr(prefix.size()), endings);
  return near.empty() ? misspelt_from(name, known) : std::string(prefix) + near.front();
}

void check_variable_names(const Inventory& inventory, const Strings& own, Strings& mistakes) {
  const Strings read = variables_read();
  const Strings suggested = variables_to_suggest();
  for (const auto& [name, host] : inventory.variable_names()) {
    if (name.empty() || std::ranges::binary_search(read, name) || std::ranges::count(lookalikes, name) > 0 ||
        std::ranges::count(own, name) > 0) {
      continue;
    }
    const auto* prefix =
        std::ranges::find_if(our_prefixes, [&given = name](std::string_view ours) { return given.starts_with(ours); });
    const bool is_ours = prefix != our_prefixes.end();
    const std::string likely =
        is_ours ? likely_role_variable(name, *prefix, suggested) : misspelt_from(name, suggested);
    if (is_ours || !likely.empty()) {
      mistakes.push_back(fmt::format(
          "Host {} has the variable {}, which no role reads.{} If it is your own, list it in calico_common_own_names.",
          quote(host), quote(name), likely.empty() ? "" : fmt::format(" Did you mean {}?", quote(likely))));
    }
  }
}

void check_group_names(const Inventory& inventory, const Strings& own, Strings& mistakes) {
  const Strings known = {"kube_control_plane", "kube_node", "calico_rr", "k8s_cluster"};
  for (const auto& [name, outsider] : inventory.other_groups()) {
    const std::string likely = name.empty() ? "" : misspelt_from(name, known);
    if (likely.empty() || std::ranges::count(own, name) > 0) {
      continue;
    }
    const Strings hosts = inventory.hosts_of(likely == "kube_control_plane" ? groups::control_plane
                                             : likely == "calico_rr"        ? groups::reflectors
                                                                            : Strings{likely});
    // Beside the real group, and with no host that the cluster lacks, it is only another name.
    if (hosts.empty() || !outsider.empty()) {
      mistakes.push_back(
          fmt::format("The inventory has the group {}, which no role reads. Did you mean {}? If it is "
                      "your own, list it in calico_common_own_names.",
                      quote(name), quote(likely)));
    }
  }
}

/// A list that all hosts share and only some turn on is a design, and no mistake.
void check_unused_peers(const Inventory& inventory, Strings& mistakes) {
  std::set<std::string> used;
  std::map<std::string, Strings> idle;
  for (const std::string& host : inventory.is_whole() ? inventory.members : Strings()) {
    const Value peers = inventory.value("peers", host);
    if (!peers.json.is_array() || peers.json.empty()) {
      continue;
    }
    if (inventory.value("with_routers", host).is_true() || inventory.is_yet_unknown("with_routers", host)) {
      used.insert(to_text(peers.json));
    } else {
      idle[to_text(peers.json)].push_back(host);
    }
  }
  Strings hosts;
  for (const auto& [peers, owners] : idle) {
    if (!used.contains(peers)) {
      hosts.insert(hosts.end(), owners.begin(), owners.end());
    }
  }
  if (!hosts.empty()) {
    std::ranges::sort(hosts);
    mistakes.push_back(fmt::format("The peers of {} are not written, since peer_with_router is not true there.",
                                   first_few(hosts, ", ")));
  }
}

}  // namespace

Strings likely_mistakes(const Inventory& inventory) {
  const Strings own = inventory.value("own_names").list();
  Strings mistakes;
  check_variable_names(inventory, own, mistakes);
  check_group_names(inventory, own, mistakes);
  check_unused_peers(inventory, mistakes);
  return mistakes;
}

}  // namespace tortie
