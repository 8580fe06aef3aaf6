#include "inventory/pool_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bgp/topology/pools.hpp"
#include "findings/finding.hpp"
#include "inventory/free_settings.hpp"

namespace tortie {
namespace {

/// As Calico spells it. Ansible's variables come in any letter case.
std::string tunnel_mode(const Value& mode) {
  return mode.json.is_structured() || lower(mode.text()) == "never" ? "Never" : "Always";
}

/// With the fields that matter here. What is wrong with the values is reported elsewhere.
std::vector<Json> asked_pools(const Inventory& inventory) {
  if (!uses_default_pools(inventory)) {
    return free_settings_problems(inventory).empty()
               ? listed_pools(inventory.value("pools")).value_or(std::vector<Json>())
               : std::vector<Json>();
  }
  std::vector<Json> pools;
  for (const int family : {4, 6}) {
    if (!inventory.checked(fmt::format("ipv{}_stack", family)).is_true()) {
      continue;
    }
    const auto setting = [&](const std::string& key) { return inventory.checked(key + (family == 6 ? "_ipv6" : "")); };
    const std::string cidr = setting("pool_cidr").text();
    pools.push_back(definition_of(kinds::ip_pool, inventory.checked("pool_name").text() + (family == 6 ? "-ipv6" : ""),
                                  {{"cidr", cidr.empty() ? setting("pods_subnet").text() : cidr},
                                   {"blockSize", setting("pool_blocksize").json},
                                   {"ipipMode", tunnel_mode(setting("ipip_mode"))},
                                   {"vxlanMode", tunnel_mode(setting("vxlan_mode"))}}));
  }
  return pools;
}

/// The live settings, with the inventory's merged in.
topology::Resources as_asked(const Inventory& inventory, topology::Resources live) {
  const auto merge = [&](const Kind& kind, const Json& definition) {
    std::vector<Json>& objects = *live.of_kind(kind);
    const auto same = std::ranges::find(objects, text_at(definition, {"metadata", "name"}), [](const Json& object) {
      return text_at(object, {"metadata", "name"});
    });
    (same == objects.end() ? objects.emplace_back() : *same).merge_patch(definition);
  };
  for (const Json& pool : asked_pools(inventory)) {
    merge(kinds::ip_pool, pool);
  }
  if (!live.felix_configurations) {
    live.felix_configurations.emplace();
  }
  if (const Json fields = inventory.value("felix_fields").json; fields.is_object()) {
    merge(kinds::felix_configuration, definition_of(kinds::felix_configuration, "default", fields));
  }
  // A disabled pool is passed over here. The guard reads its blocks.
  live.blocks.emplace();
  return live;
}

void advise_on_blocks(const Inventory& inventory, const topology::Resources& asked, int family, Strings& advice) {
  constexpr int64_t most_bits = 32;
  uint64_t blocks = 0;
  Strings names;
  for (const topology::PodPool& pool : topology::pod_pools(asked)) {
    if (pool.network.address.family == family) {
      const Json& size = dig(*asked.find({&kinds::ip_pool, pool.name}), {"spec", "blockSize"});
      const int64_t length = parse_integer(size.is_string() ? text_at(size, {}) : to_text(size)).value_or(0);
      const int64_t bits = (length > 0 ? length : (family == 4 ? 26 : 122)) - pool.network.prefix;
      blocks += uint64_t{1} << std::clamp<int64_t>(bits, 0, most_bits);
      names.push_back(pool.name);
    }
  }
  if (const size_t nodes = inventory.hosts_of(groups::members).size(); !names.empty() && blocks < nodes) {
    advice.push_back(fmt::format(
        "There would be {} in IPPool {}, for the inventory's {}. A node without a block must borrow each address, and "
        "gets none under strict affinity. Use a wider CIDR or a larger block size.",
        counted(blocks, "block"), listing(names), counted(nodes, "node")));
  }
}

}  // namespace

bool may_lack_bgp(const Inventory& inventory) {
  return lower(inventory.checked("network_backend").text()) == "vxlan" &&
         !inventory.value("wireguard_enabled").is_true() &&
         std::ranges::any_of(asked_pools(inventory), [](const Json& pool) {
           const std::string& mode = text_at(pool, {"spec", "vxlanMode"});
           return mode.empty() || mode == "Never";
         });
}

Strings pool_advice(const Inventory& inventory, const topology::Resources& live) {
  const topology::Resources asked = as_asked(inventory, live);
  Strings advice;
  for (const topology::PodPool& pool : may_lack_bgp(inventory) ? pod_pools(asked) : std::vector<topology::PodPool>()) {
    if (!pool.by_felix) {
      const Value backend = inventory.checked("network_backend");
      advice.push_back(fmt::format(
          "IPPool {} doesn't use VXLAN, and so needs BGP for its routes. But {} is vxlan{}, with which Kubespray runs "
          "no BGP, so pods could not reach other nodes. Set it to bird.",
          pool.name, backend.variable, backend.is_set ? "" : " by default"));
    }
  }
  for (const int family : {4, 6}) {
    advise_on_blocks(inventory, asked, family, advice);
  }
  return advice;
}

}  // namespace tortie
