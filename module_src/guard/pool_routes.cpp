#include "guard/pool_routes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guard/services.hpp"

namespace tortie::guard {
namespace {

using topology::PodPool;
using topology::Tunnel;

Finding pool_error(FindingCode code, const PodPool& pool, const std::string& fault, std::optional<Ref> other = {}) {
  Finding finding{.code = code,
                  .msg = fmt::format("IPPool {} ({}) {}", pool.name, pool.network.text(), fault),
                  .objects = {{&kinds::ip_pool, pool.name}},
                  .families = {pool.network.address.family}};
  if (other) {
    finding.objects.push_back(std::move(*other));
  }
  return finding;
}

/// As confd's processIPPools.
bool bird_programs(const PodPool& pool, const topology::Resources& settings, std::string_view value) {
  if (value.empty()) {
    value = settings.is_at_least(topology::split_routes_since) ? "EnabledNoEncapOnly" : "Enabled";
  }
  return value != "Disabled" && value != (pool.tunnel == Tunnel::ipip ? "EnabledNoEncapOnly" : "EnabledIPIPOnly");
}

void check_carrier(View& view, const topology::Resources& settings, const PodPool& pool, Findings& findings) {
  // Felix has routes of its own for WireGuard's tunnels.
  const char* wireguard = pool.network.address.family == 4 ? "wireguardEnabled" : "wireguardEnabledV6";
  if (pool.by_felix || dig(view.spec(kinds::felix_configuration, "default"), {wireguard}) == true) {
    return;
  }
  const std::string& switched = text_at(view.spec(kinds::bgp_configuration, "default"), {"programClusterRoutes"});
  if (view.sight.backend() == "vxlan") {
    findings.push_back(
        pool_error(FindingCode::unrouted_pool, pool,
                   "needs BGP for its routes, and the backend vxlan runs none, so its pods can't reach "
                   "other nodes. Set calico_network_backend to bird, or the pool's vxlanMode to Always."));
  } else if (!bird_programs(pool, settings, switched)) {
    findings.push_back(pool_error(FindingCode::unrouted_pool, pool,
                                  "gets its routes from neither BIRD nor Felix, so its pods can't reach other nodes. "
                                  "Set programClusterRoutes to Enabled in one of BGPConfiguration default and "
                                  "FelixConfiguration default.",
                                  Ref{&kinds::bgp_configuration, "default"}));
  } else if (dig(view.spec(kinds::ip_pool, pool.name), {"disableBGPExport"}) == true) {
    findings.push_back(pool_error(FindingCode::unexported_pool, pool,
                                  "depends on BGP for its routes, and disableBGPExport keeps them from every peer, so "
                                  "other nodes can't reach its pods. Remove disableBGPExport, or set vxlanMode to "
                                  "Always. To keep routes from one router, use a BGPFilter."));
  }
}

/// For each node, the FelixConfiguration that selects it, or "". Felix takes the oldest.
Strings selecting_configurations(View& view) {
  std::set<std::tuple<bool, std::string, std::string>> by_age;
  for (const auto& [name, object] : view.all(kinds::felix_configuration)) {
    if (name != "default" && !name.starts_with("node.") && !text_at(object, {"spec", "nodeSelector"}).empty()) {
      const std::string& created = text_at(object, {"metadata", "creationTimestamp"});
      by_age.emplace(created.empty(), created, name);
    }
  }
  Strings selecting(view.cluster().nodes.size());
  for (const auto& [is_new, created, name] : by_age) {
    for (const topology::NodeId id :
         view.matching(text_at(view.spec(kinds::felix_configuration, name), {"nodeSelector"}))) {
      if (selecting[id].empty()) {
        selecting[id] = name;
      }
    }
  }
  return selecting;
}

/// The FelixConfigurations that have the last word on `field` somewhere and say false, each with those nodes.
std::map<std::string, Strings> switched_off(View& view, std::string_view field) {
  const auto value_in = [&](const std::string& name) -> const Json& {
    return dig(view.spec(kinds::felix_configuration, name), {field});
  };
  const auto is_off_in = [&](const std::string& name) { return value_in(name) == Json(false); };
  std::map<std::string, Strings> found;
  if (std::ranges::none_of(view.all(kinds::felix_configuration),
                           [&](const auto& entry) { return is_off_in(entry.first); })) {
    return found;
  }
  const Strings selecting = selecting_configurations(view);
  for (const topology::NodeId id : view.cluster().everyone()) {
    const std::string& node = view.cluster().nodes[id].name;
    const Strings ranks = {"node." + node, selecting[id], "default"};
    const auto decider = std::ranges::find_if(ranks, [&](const auto& name) { return value_in(name).is_boolean(); });
    if (decider != ranks.end() && is_off_in(*decider)) {
      found[*decider].push_back(node);
    }
  }
  if (selecting.empty() && is_off_in("default")) {
    found["default"];
  }
  return found;
}

/// Felix's EncapsulationCalculator obeys the switches and not the pools, in IPv4 only.
void check_switches(View& view, const std::vector<PodPool>& pools, Tunnel tunnel, Findings& findings) {
  const auto uses_it = [&](const PodPool& pool) { return pool.tunnel == tunnel && pool.network.address.family == 4; };
  if (std::ranges::none_of(pools, uses_it)) {
    return;
  }
  const std::string_view field = tunnel == Tunnel::ipip ? "ipipEnabled" : "vxlanEnabled";
  for (const auto& [configuration, nodes] : switched_off(view, field)) {
    for (const PodPool& pool : pools) {
      if (uses_it(pool)) {
        findings.push_back(pool_error(
            FindingCode::encapsulation_off, pool,
            fmt::format("uses {}, but FelixConfiguration {} has {}: false, which outranks the pools. Felix sets up no "
                        "such tunnel{}{}. Set that field to true, or remove it so that Felix follows the pools.",
                        tunnel == Tunnel::ipip ? "IP-in-IP" : "VXLAN", configuration, field,
                        nodes.empty() ? "" : " on ", listing(nodes)),
            Ref{&kinds::felix_configuration, configuration}));
        findings.back().nodes = nodes;
      }
    }
  }
}

/// BIRD's calico_kernel_programming rejects every route within an advertised range.
void check_service_ranges(View& view, const PodPool& pool, Findings& findings) {
  for (const auto& [field, range] : advertised_ranges(view.spec(kinds::bgp_configuration, "default"))) {
    if (range.overlaps(pool.network)) {
      findings.push_back(pool_error(
          FindingCode::pool_over_services, pool,
          fmt::format(
              "overlaps {}, which BGPConfiguration default advertises in {}. A pod can get a service's address, "
              "and BIRD programs no route within that range. Move one of the two.",
              range.text(), field),
          Ref{&kinds::bgp_configuration, "default"}));
      return;
    }
  }
}

}  // namespace

Findings check_pool_routes(View& view) {
  const topology::Resources settings = view.settings();
  const std::vector<PodPool> pools = topology::pod_pools(settings);
  Findings findings;
  for (const PodPool& pool : pools) {
    check_carrier(view, settings, pool, findings);
    check_service_ranges(view, pool, findings);
  }
  check_switches(view, pools, Tunnel::ipip, findings);
  check_switches(view, pools, Tunnel::vxlan, findings);
  return findings;
}

}  // namespace tortie::guard
