#include <fmt/format.h>

#include <algorithm>

#include "calico/values/address.hpp"
#include "inventory/free_settings.hpp"
#include "inventory/hosts.hpp"
#include "inventory/mistakes.hpp"
#include "inventory/preflight.hpp"

namespace tortie {
namespace {

bool is_any_of(const Value& value, const Strings& words) { return std::ranges::count(words, value.text()) > 0; }

std::string stated(const Value& value) { return fmt::format("{} is {}", value.variable, quote(value.text())); }

void check_retired_variables(const Inventory& inventory, Strings& problems) {
  constexpr std::array<std::pair<std::string_view, const char*>, 3> retired{{
      {"retired_ipip", "ipip is no longer read. Remove it, and set calico_ipip_mode to Always, CrossSubnet or Never."},
      {"retired_ipip_mode", "ipip_mode is no longer read. Rename it to calico_ipip_mode."},
      {"retired_autoallocate",
       "calcio_ipam_autoallocateblocks is misspelt and no longer read. Rename it to calico_ipam_autoallocateblocks."},
  }};
  for (const auto& [key, message] : retired) {
    if (inventory.value(key).is_set || inventory.value(key, inventory.current).is_set) {
      problems.emplace_back(message);
    }
  }
}

/// Kubespray has renamed its table and changed its shape. Outside Kubespray there is none.
void check_calico_version(const Inventory& inventory, Strings& problems) {
  const Json checksums = inventory.value("version_checksums").json;
  const Json& table = checksums.contains("no_arch") ? checksums["no_arch"] : checksums;
  const Value version = inventory.value("calico_version");
  if (!version.is_set || !table.is_object() || table.empty() || table.contains(version.text())) {
    return;
  }
  Strings supported;
  for (const auto& entry : table.items()) {
    supported.push_back(entry.key());
  }
  problems.push_back(
      fmt::format("calico_version is {}, for which this Kubespray has no checksums. Set it to one of {}.",
                  excerpt(version.text()), join(supported, ", ")));
}

void check_encapsulation(const Inventory& inventory, Strings& problems) {
  const auto check_mode = [&](const Value& mode) {
    if (!is_any_of(mode, {"Always", "CrossSubnet", "Never"})) {
      problems.push_back(stated(mode) + ". Set it to Always, CrossSubnet or Never.");
    }
  };
  const Value ipip = inventory.checked("ipip_mode");
  const Value vxlan = inventory.checked("vxlan_mode");
  check_mode(ipip);
  check_mode(vxlan);
  if (is_any_of(ipip, {"Always", "CrossSubnet"}) && is_any_of(vxlan, {"Always", "CrossSubnet"})) {
    problems.push_back(
        fmt::format("{} is {} and {} is {}, but a pool can use only one of them. Set the other to Never.",
                    ipip.variable, ipip.text(), vxlan.variable, vxlan.text()));
  }
  if (inventory.checked("ipv6_stack").is_true()) {
    if (const Value mode = inventory.checked("ipip_mode_ipv6"); mode.text() != "Never") {
      problems.push_back(stated(mode) + ", but IPIP doesn't carry IPv6. Set it to Never.");
    }
    check_mode(inventory.checked("vxlan_mode_ipv6"));
  }
}

void check_reflectors(const Inventory& inventory, Strings& problems) {
  const Strings members = inventory.hosts_of(groups::cluster);
  for (const std::string& host : inventory.reflectors) {
    const Value id = inventory.value("cluster_id", host);
    const auto address = parse_address(id.text());
    if (inventory.value("reflector_state", host).text() == "present" && (!address || address->family != 4)) {
      problems.push_back(fmt::format(
          "Route reflector {0} has {1} {2}{3}. Set {2} on that host to an IPv4 address, such "
          "as 1.0.0.1.",
          host, id.text().empty() ? "no" : "the", id.variable, id.text().empty() ? "" : " " + quote(id.text())));
    }
    // Newer Kubesprays fill k8s_cluster at run time, and under --limit only with the selected hosts.
    if (!members.empty() && std::ranges::count(members, host) == 0 && (!inventory.limited || inventory.in_play(host))) {
      problems.push_back(
          fmt::format("Route reflector {} is in the group calico_rr, but not in k8s_cluster. Make calico_rr a child of "
                      "k8s_cluster.",
                      host));
    }
  }
}

}  // namespace

Strings inventory_problems(const Inventory& inventory, bool on_etcd) {
  constexpr size_t longest_pool_name = 63;
  Strings problems;
  check_retired_variables(inventory, problems);
  check_calico_version(inventory, problems);
  if (const Value datastore = inventory.value("datastore"); !is_any_of(datastore, {"kdd", "etcd"})) {
    problems.push_back(stated(datastore) + ". Set it to kdd or etcd. The cluster was not checked.");
  }
  if (const Value name = inventory.checked("pool_name");
      !is_valid_name(name.text()) || name.text().size() < 2 || name.text().size() > longest_pool_name) {
    problems.push_back(stated(name) +
                       ". Set it to 2 to 63 lower-case letters, digits, hyphens and dots, with a letter or digit at "
                       "each end and beside each dot.");
  }
  if (const Value backend = inventory.checked("network_backend"); !is_any_of(backend, {"bird", "vxlan", "none"})) {
    problems.push_back(stated(backend) + ". Set it to bird, vxlan or none.");
  }
  if (uses_default_pools(inventory)) {
    check_encapsulation(inventory, problems);
  }
  std::ranges::move(free_settings_problems(inventory), std::back_inserter(problems));
  for (const char* key : {"apiserver_enabled", "typha_enabled"}) {
    if (const Value wanted = inventory.checked(key); on_etcd && wanted.is_true()) {
      problems.push_back(
          fmt::format("{0} is true, which needs calico_datastore kdd, but the datastore is etcd. Set {0} to false.",
                      wanted.variable));
    }
  }
  check_reflectors(inventory, problems);
  return problems;
}

Strings inventory_advice(const Inventory& inventory) {
  Strings advice = likely_mistakes(inventory);
  const Value with_reflectors = inventory.checked("with_reflectors");
  const bool reflectors = wants_reflectors(inventory, with_reflectors);
  const Value backend = inventory.checked("network_backend");
  if ((reflectors || inventory.checked("with_routers").is_true()) && is_any_of(backend, {"vxlan", "none"})) {
    advice.push_back(fmt::format(
        "The inventory asks for BGP peerings, but {0} is {1}, which runs no BGP daemon, so they will have no "
        "effect. Set {0} to bird.",
        backend.variable, backend.text()));
  }
  if (reflectors && inventory.reflectors.empty()) {
    advice.push_back(
        fmt::format("{0} is true, but the group calico_rr has no hosts. Add the reflectors to it, or set {0} to false.",
                    with_reflectors.variable));
  }
  return advice;
}

}  // namespace tortie
