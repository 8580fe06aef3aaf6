#include "bgp/topology/pools.hpp"

#include <algorithm>

namespace tortie::topology {
namespace {

constexpr uint32_t felix_routes_since = 31;

/// The pools without VXLAN whose routes Felix programs.
struct FelixRoutes {
  bool ipip = false;
  bool unencapsulated = false;
};

std::optional<Network> pool_network(const Json& pool, int family) {
  const auto network = parse_network_or_address(text_at(pool, {"spec", "cidr"}));
  return network && network->address.family == family ? network : std::nullopt;
}

bool pool_uses(const Json& pool, std::string_view mode_field) {
  const std::string& mode = text_at(pool, {"spec", mode_field});
  return mode == "Always" || mode == "CrossSubnet";
}

bool may_hold_pods(const Json& pool, const Network& network, const std::optional<Strings>& blocks) {
  const Json& uses = dig(pool, {"spec", "allowedUses"});
  if (!uses.empty() && std::all_of(uses.begin(), uses.end(), [](const Json& use) { return use == "LoadBalancer"; })) {
    return false;
  }
  return dig(pool, {"spec", "disabled"}) != true || !blocks ||
         std::ranges::any_of(*blocks, [&](const std::string& cidr) {
           const auto block = parse_network(cidr);
           return !block || block->overlaps(network);
         });
}

/// Felix takes a value that its release doesn't know for the default.
FelixRoutes routes_by_setting(std::string_view value, const Resources& resources) {
  const bool split = resources.is_at_least(split_routes_since);
  if (value == "Enabled" || value == "Disabled") {
    return {value == "Enabled", value == "Enabled"};
  }
  if ((split || !resources.version) && (value == "EnabledIPIPOnly" || value == "EnabledNoEncapOnly")) {
    return {value == "EnabledIPIPOnly", value == "EnabledNoEncapOnly"};
  }
  return {.ipip = split};
}

/// Whether Felix runs any tunnel in this family, as a pool or a switch of its own can make it.
bool has_overlay(const Resources& resources, const std::vector<Json>& felix, int family) {
  const auto tunnels = [&](const Json& pool) {
    return pool_network(pool, family) && (pool_uses(pool, "vxlanMode") || pool_uses(pool, "ipipMode"));
  };
  const auto switches_on = [&](const Json& configuration) {
    const auto is_on = [&](std::string_view field) { return dig(configuration, {"spec", field}) == true; };
    return family == 4 ? is_on("wireguardEnabled") || is_on("ipipEnabled") || is_on("vxlanEnabled")
                       : is_on("wireguardEnabledV6");
  };
  return std::ranges::any_of(resources.pools, tunnels) || std::ranges::any_of(felix, switches_on);
}

/// What holds on every node: settings for some nodes can only take away.
FelixRoutes felix_routes(const Resources& resources, int family) {
  if (!resources.felix_configurations || !felix_may_route(resources)) {
    return {};
  }
  const auto setting = [](const Json& configuration) {
    return text_at(configuration, {"spec", "programClusterRoutes"});
  };
  const Json* global = resources.find({&kinds::felix_configuration, "default"});
  FelixRoutes routes = routes_by_setting(global != nullptr ? setting(*global) : "", resources);
  for (const Json& configuration : *resources.felix_configurations) {
    if (!setting(configuration).empty()) {
      const FelixRoutes own = routes_by_setting(setting(configuration), resources);
      routes = {routes.ipip && own.ipip, routes.unencapsulated && own.unencapsulated};
    }
  }
  // Until then, Felix starts its noEncapManager only where it has no overlay at all.
  if (!resources.is_at_least(split_routes_since) && has_overlay(resources, *resources.felix_configurations, family)) {
    routes.unencapsulated = false;
  }
  return routes;
}

}  // namespace

bool felix_may_route(const Resources& resources) {
  return !resources.version || resources.is_at_least(felix_routes_since);
}

std::vector<PodPool> pod_pools(const Resources& resources) {
  std::vector<PodPool> pools;
  for (const int family : {4, 6}) {
    const FelixRoutes felix = felix_routes(resources, family);
    for (const Json& pool : resources.pools) {
      const auto network = pool_network(pool, family);
      if (!network || !may_hold_pods(pool, *network, resources.blocks)) {
        continue;
      }
      const std::string& name = text_at(pool, {"metadata", "name"});
      if (pool_uses(pool, "vxlanMode")) {
        pools.push_back({name, *network, Tunnel::vxlan, true});
      } else if (pool_uses(pool, "ipipMode")) {
        pools.push_back({name, *network, Tunnel::ipip, felix.ipip});
      } else {
        pools.push_back({name, *network, Tunnel::none, felix.unencapsulated});
      }
    }
  }
  return pools;
}

Routing routing_of(const Resources& resources, int family) {
  Routing routing = Routing::no_pools;
  for (const PodPool& pool : pod_pools(resources)) {
    if (pool.network.address.family == family) {
      routing = std::max(routing, pool.by_felix ? Routing::felix : Routing::bgp);
    }
  }
  return routing;
}

}  // namespace tortie::topology
