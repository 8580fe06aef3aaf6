#include "inventory/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "calico/values/version.hpp"
#include "inventory/free_settings.hpp"
#include "inventory/hosts.hpp"
#include "inventory/pool_advice.hpp"
#include "inventory/pool_drift.hpp"

namespace tortie {
namespace {

using BrokenRules = std::vector<BrokenRule>;

bool turns_mesh_off(const Inventory& inventory) {
  if (inventory.checked("network_backend").text() != "bird") {
    return false;
  }
  if (const Value decided = inventory.value("mesh"); decided.is_set && lower(decided.text()) != "auto") {
    return !decided.is_true();
  }
  if (const Json field = dig(inventory.value("bgp_fields").json, {"nodeToNodeMeshEnabled"}); !field.is_null()) {
    return !Value{.json = field}.is_true();
  }
  return wants_reflectors(inventory, inventory.checked("with_reflectors")) ||
         inventory.checked("with_routers").is_true() || !inventory.checked("plain_mesh").is_true();
}

void check_version(const Inventory& inventory, const Installation& calico, const std::string& endpoint,
                   BrokenRules& rules) {
  const Value minimum = inventory.checked("minimum_version");
  if (!minimum.json.is_null() && !parse_version(trim(minimum.text()))) {
    rules.push_back({Check::inventory, fmt::format("{} is {}. Set it to a version such as 3.27.0.", minimum.variable,
                                                   quote(minimum.text()))});
  } else if (const auto refusal = calico.outside(minimum.text(), "", endpoint)) {
    rules.push_back({Check::version,
                     fmt::format("{} The minimum comes from {}. To accept this cluster as it is, set "
                                 "calico_preflight_minimum_version, or add version to calico_preflight_warn_only.",
                                 *refusal, minimum.variable),
                     ErrorKind::version});
  }
  if (calico.is_running() && !calico.datastore_ready) {
    rules.push_back({Check::advice,
                     "The cluster's ClusterInformation has datastoreReady false, so Calico sets up no new pods. A "
                     "datastore migration may be unfinished: see \"calicoctl datastore migrate unlock\"."});
  }
}

void check_leaving_the_mesh(const Inventory& inventory, const Json& bgp, BrokenRules& rules) {
  if (dig(bgp, {"nodeToNodeMeshEnabled"}) == false) {
    return;
  }
  const bool to_reflectors =
      !inventory.reflectors.empty() && wants_reflectors(inventory, inventory.checked("with_reflectors"));
  rules.push_back(
      {Check::advice,
       fmt::format("This cluster is live on the node-to-node mesh, and this inventory turns the mesh off. An "
                   "ordinary run doesn't wait for the new BGP sessions, so routes between nodes may be lost "
                   "meanwhile. {}",
                   to_reflectors ? "To move to route reflectors step by step, stop now and run "
                                   "tortie.calico.migrate_to_route_reflectors first."
                                 : "To be safe, run calico_peering with calico_peering_mesh: true first, and "
                                   "check the sessions with calico_bgp_check.")});
  for (const char* field : {"nodeMeshMaxRestartTime", "nodeMeshPassword"}) {
    if (!dig(bgp, {field}).is_null()) {
      rules.push_back(
          {Check::advice,
           fmt::format("BGPConfiguration default has {0}, and Calico refuses to turn the mesh off while it is "
                       "set, so this run will fail at its last step. Remove spec.{0} with calico_resource "
                       "first.",
                       field)});
    }
  }
}

void check_pool(const Inventory& inventory, int family, const Json& stored, BrokenRules& rules) {
  const std::string suffix = family == 6 ? "_ipv6" : "";
  std::map<std::string, Value> values = {{"name", inventory.checked("pool_name")},
                                         {"cidr", inventory.checked("pool_cidr" + suffix)},
                                         {"within", inventory.checked("pods_subnet" + suffix)},
                                         {"block_size", inventory.checked("pool_blocksize" + suffix)},
                                         {"ipip_mode", inventory.checked("ipip_mode" + suffix)},
                                         {"vxlan_mode", inventory.checked("vxlan_mode" + suffix)}};
  if (Value& cidr = values["cidr"]; cidr.text().empty()) {
    cidr.json = values["within"].json;
    cidr.variable += fmt::format(" (by default {})", values["within"].variable);
  }
  Json wanted = {{"ip_version", family}};
  for (const auto& [key, value] : values) {
    wanted[key] = value.json;
  }
  if (values["name"].text().empty()) {
    return;
  }
  wanted["name"] = values["name"].text() + (family == 6 ? "-ipv6" : "");
  for (const PoolProblem& problem : compare_pool(wanted, stored)) {
    const std::string& variable = values[problem.key].variable;
    const bool can_follow = !problem.stored.empty() && problem.key != "name";
    const Value backend = inventory.checked("network_backend");
    const bool comes_to_need_bgp = problem.key == "vxlan_mode" && problem.stored == "Never" && backend.json == "vxlan";
    const std::string more =
        comes_to_need_bgp ? fmt::format(" Without VXLAN, also set {} to bird.", backend.variable) : "";
    rules.push_back({family == 6 ? Check::ipv6_pool : Check::ipv4_pool,
                     can_follow ? fmt::format("{} Set {} to {}.{}", problem.msg, variable, problem.stored, more)
                                : fmt::format("{} Correct {}.", problem.msg, variable)});
  }
}

/// Only against the cluster: what is wrong with the list itself is a problem of the inventory.
void check_listed_pools(const std::vector<Json>& pools, const Json& stored, BrokenRules& rules) {
  if (pools.empty() && stored.is_array() && stored.empty()) {
    rules.push_back({Check::advice,
                     "calico_config_pools is empty, and the cluster has no IPPool, so calico_config "
                     "will fail unless you create one first."});
  }
  for (const Json& pool : pools) {
    const Json& name = dig(pool, {"metadata", "name"});
    const auto same = std::find_if(stored.begin(), stored.end(), [&](const Json& other) {
      return dig(other, {"metadata", "name"}) == name;
    });
    Json spec = same == stored.end() ? Json::object() : dig(*same, {"spec"});
    spec.merge_patch(pool.at("spec"));
    const int family = contains(text_at(spec, {"cidr"}), ":") ? 6 : 4;
    const Json wanted = {{"name", name},
                         {"ip_version", family},
                         {"cidr", dig(spec, {"cidr"})},
                         {"block_size", spec.value("blockSize", Json(family == 6 ? 122 : 26))},
                         {"ipip_mode", dig(spec, {"ipipMode"})},
                         {"vxlan_mode", dig(spec, {"vxlanMode"})}};
    for (const PoolProblem& problem : compare_pool(wanted, stored)) {
      rules.push_back(
          {family == 6 ? Check::ipv6_pool : Check::ipv4_pool, problem.msg + " Correct calico_config_pools."});
    }
  }
}

void check_pools(const Inventory& inventory, const Json& stored, BrokenRules& rules) {
  if (!uses_default_pools(inventory)) {
    const auto listed =
        free_settings_problems(inventory).empty() ? listed_pools(inventory.value("pools")) : std::nullopt;
    if (listed) {
      check_listed_pools(*listed, stored, rules);
    }
    return;
  }
  for (const int family : {4, 6}) {
    if (inventory.checked(fmt::format("ipv{}_stack", family)).is_true()) {
      check_pool(inventory, family, stored, rules);
    }
  }
}

}  // namespace

ClusterFacts read_cluster_facts(const Inventory& inventory, const WithStore& with_store, Journal& journal) {
  const bool needs_mesh = turns_mesh_off(inventory);
  const bool needs_felix = may_lack_bgp(inventory);
  ClusterFacts cluster;
  try {
    Installation calico;
    with_store([&](Datastore& store) { calico = read_installation(store); });
    cluster.calico = calico;
    cluster.endpoint = journal.endpoint();
    // Even without a version: an install that stopped half-way has pools, but no calico-node has reported yet.
    with_store([&](Datastore& store) { cluster.pools = store.list_all(kinds::ip_pool); });
    if (needs_felix) {
      with_store([&](Datastore& store) { cluster.felix = store.list_all(kinds::felix_configuration); });
    }
    if (calico.is_running() && needs_mesh) {
      with_store([&](Datastore& store) {
        const auto stored = store.get({&kinds::bgp_configuration, "default"});
        cluster.bgp.emplace(stored ? dig(stored->resource, {"spec"}) : Json::object());
      });
    }
  } catch (const Error& error) {
    cluster.failure = error;
  }
  return cluster;
}

std::vector<BrokenRule> broken_rules(const Inventory& inventory, const Located& located, const ClusterFacts& cluster) {
  const bool names_etcd = named_datastore(inventory) == DatastoreType::etcdv3;
  const bool on_etcd =
      names_etcd || cluster.type == DatastoreType::etcdv3 || text_at(located.candidate, {"datastore_type"}) == "etcdv3";
  BrokenRules rules;
  for (std::string& problem : inventory_problems(inventory, on_etcd)) {
    rules.push_back({Check::inventory, std::move(problem)});
  }
  for (std::string& advice : inventory_advice(inventory)) {
    rules.push_back({Check::advice, std::move(advice)});
  }
  if (cluster.calico) {
    check_version(inventory, *cluster.calico, cluster.endpoint, rules);
  }
  if (const auto& failure = cluster.failure) {
    rules.push_back(
        {failure->kind() == ErrorKind::invalid_argument ? Check::inventory : Check::unreachable,
         fmt::format("Calico's datastore could not be read from {}, so the cluster was not fully checked ({}): {}{}",
                     inventory.runs_on, name_of(failure->kind()), failure->what(),
                     located.given ? "" : " The credentials may be left from an earlier install."),
         failure->kind()});
  }
  if (names_etcd && text_at(located.cni, {"datastore_type"}) == "kubernetes") {
    rules.push_back(
        {Check::inventory,
         fmt::format("calico_datastore is etcd, but {} on {} shows that Calico runs on kdd, so this run would "
                     "move it to an empty datastore. Set calico_datastore to kdd, or delete that file if it "
                     "is left from an earlier install.",
                     text_at(located.cni, {"file"}), inventory.runs_on)});
  }
  if (cluster.bgp) {
    check_leaving_the_mesh(inventory, *cluster.bgp, rules);
  }
  check_pools(inventory, cluster.failure ? Json() : cluster.pools, rules);
  const topology::Resources live{
      .pools = cluster.pools.is_array() ? cluster.pools.get<std::vector<Json>>() : std::vector<Json>(),
      .felix_configurations = cluster.felix,
      .version = parse_version(cluster.calico ? cluster.calico->version : inventory.value("calico_version").text())};
  for (std::string& advice : pool_advice(inventory, live)) {
    rules.push_back({Check::advice, std::move(advice)});
  }
  return rules;
}

bool is_fatal(const Inventory& inventory, Check check) {
  const auto softened = [&](std::string_view word) {
    return std::ranges::count(inventory.value("preflight_warn_only").list(), word) > 0;
  };
  switch (check) {
    case Check::advice:
      return false;
    case Check::unreachable:
      return inventory.value("preflight_fail_when_unreachable").flag();
    case Check::version:
      return !softened("version");
    case Check::ipv4_pool:
      return !softened("ipv4_pool");
    case Check::ipv6_pool:
      return !softened("ipv6_pool");
    case Check::inventory:
      break;
  }
  return true;
}

}  // namespace tortie
