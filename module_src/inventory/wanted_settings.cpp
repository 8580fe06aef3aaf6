#include "inventory/wanted_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "calico/values/address.hpp"
#include "inventory/draft.hpp"
#include "inventory/free_settings.hpp"
#include "inventory/settings_plan.hpp"

namespace tortie {
namespace {

Json cidr_blocks(const Strings& cidrs) {
  Json blocks;
  for (const std::string& cidr : cidrs) {
    blocks.push_back({{"cidr", cidr}});
  }
  return blocks;
}

using ListedPools = std::optional<std::vector<Json>>;

/// Felix's switches are about IPv4 alone.
template <typename Pools>
bool any_pool_uses(const Pools& pools, const std::string& field) {
  return std::any_of(pools.begin(), pools.end(), [&](const Json& pool) {
    const std::string mode = lower(text_at(pool, {"spec", field}));
    return !mode.empty() && mode != "never" && !contains(text_at(pool, {"spec", "cidr"}), ":");
  });
}

/// A pool has one encapsulation, so to ask for VXLAN is to ask for no IPIP.
Value ipip_mode(Draft& draft, const Inventory& inventory, const std::string& suffix) {
  const Value vxlan = inventory.value("vxlan_mode" + suffix);
  Value ipip = draft.read("ipip_mode" + suffix);
  ipip.is_set = ipip.is_set || (vxlan.is_set && vxlan.text() != "Never");
  return ipip;
}

void draft_switches(Draft& felix, const Inventory& inventory, Datastore* store) {
  std::optional<Json> pools;
  const auto put = [&](const std::string& field, const std::string& pool_field, const Value& mode) {
    // Without its switch, Felix follows the pools.
    Json implied;
    if (!mode.is_set && felix.stored_field(field).is_null() && store != nullptr) {
      if (!pools) {
        pools.emplace(store->list_all(kinds::ip_pool));
      }
      implied = pools->empty() ? Json() : Json(any_pool_uses(*pools, pool_field));
    }
    felix.put_unless_live(field, mode.text() != "Never", mode, implied);
  };
  put("ipipEnabled", "ipipMode", ipip_mode(felix, inventory, ""));
  put("vxlanEnabled", "vxlanMode", felix.read("vxlan_mode"));
}

/// A switch is never turned off here: pools that the list lacks may need it.
void draft_listed_switches(Draft& felix, const std::vector<Json>& pools) {
  for (const auto& [field, pool_field] :
       {std::pair("ipipEnabled", "ipipMode"), std::pair("vxlanEnabled", "vxlanMode")}) {
    if (any_pool_uses(pools, pool_field)) {
      felix.put(field, true);
    }
  }
}

void copy_unless_live(Draft& draft, const std::string& field, const Value& value, const Json& implied = nullptr) {
  draft.put_unless_live(field, value.json, value, implied);
}

void draft_felix(Draft& felix) {
  constexpr std::array<std::pair<const char*, const char*>, 5> copied{{
      {"reportingInterval", "felix_reporting_interval"},
      {"logSeverityScreen", "felix_log_severity"},
      {"floatingIPs", "felix_floating_ips"},
      {"featureDetectOverride", "feature_detect_override"},
      {"bpfLogLevel", "bpf_log_level"},
  }};
  for (const auto& [field, key] : copied) {
    felix.put(field, felix.read(key).json);
  }
  copy_unless_live(felix, "bpfEnabled", felix.read("bpf_enabled"));
  copy_unless_live(felix, "bpfExternalServiceMode", felix.read("bpf_service_mode"));
  copy_unless_live(felix, "wireguardEnabled", felix.read("wireguard_enabled"));
  felix.overlay("felix_fields");
}

void draft_pool(Draft& pool, const Inventory& inventory, const std::string& suffix) {
  const std::string subnet = pool.read("pods_subnet" + suffix).text();
  const std::string cidr = pool.read("pool_cidr" + suffix).text();
  const auto if_stored = [&](Json omitted) { return pool.stored ? std::move(omitted) : Json(); };
  pool.put("cidr", cidr.empty() ? subnet : cidr);
  pool.put("blockSize", pool.read("pool_blocksize" + suffix).json);
  copy_unless_live(pool, "ipipMode", ipip_mode(pool, inventory, suffix), if_stored("Never"));
  copy_unless_live(pool, "vxlanMode", pool.read("vxlan_mode" + suffix), if_stored("Never"));
  copy_unless_live(pool, "natOutgoing", pool.read("nat_outgoing" + suffix), if_stored(false));
}

/// The suffixes of the settings of each address family that the cluster has.
Strings family_suffixes(Draft& draft) {
  Strings suffixes;
  for (const auto& [key, suffix] : {std::pair("ipv4_stack", ""), std::pair("ipv6_stack", "_ipv6")}) {
    if (draft.read(key).flag()) {
      suffixes.emplace_back(suffix);
    }
  }
  return suffixes;
}

void draft_bgp(Draft& bgp) {
  bgp.put("logSeverityScreen", "Info");
  copy_unless_live(bgp, "listenPort", bgp.read("bgp_listen_port"));
  if (bgp.read("no_as_number").flag()) {
    bgp.put("asNumber", nullptr);
  } else {
    copy_unless_live(bgp, "asNumber", bgp.read("as_number"));
  }
  Strings services;
  for (const std::string& suffix : bgp.read("advertise_cluster_ips").flag() ? family_suffixes(bgp) : Strings()) {
    std::ranges::move(bgp.read("service_subnet" + suffix).list(), std::back_inserter(services));
  }
  bgp.put("serviceClusterIPs", cidr_blocks(services));
  bgp.put("serviceExternalIPs", cidr_blocks(bgp.read("service_external_ips").list()));
  bgp.put("serviceLoadBalancerIPs", cidr_blocks(bgp.read("service_loadbalancer_ips").list()));
  const Value remove_unwanted = bgp.read("remove_unwanted");
  for (const char* field : {"asNumber", "serviceClusterIPs", "serviceLoadBalancerIPs"}) {
    if (bgp.removes(field) && (remove_unwanted.in_doubt || !remove_unwanted.flag())) {
      bgp.leave(field);
    }
  }
  bgp.overlay("bgp_fields");
}

/// All the objects, in the order of writing.
class Drafts {
 public:
  Drafts(const Inventory& inventory, Datastore* store, Journal& journal)
      : inventory_(inventory), store_(store), journal_(journal), cluster_(inventory, {&kinds::ip_pool, ""}, nullptr) {
    const Value given = cluster_.read("pools");
    const ListedPools listed = listed_pools(given);
    Draft& felix = begin(kinds::felix_configuration, "default");
    if (listed) {
      draft_listed_switches(felix, *listed);
      add_listed_pools(*listed);
    } else if (given.in_doubt && has_pools()) {
      journal.warn(fmt::format("No pool is written, since {} can't be evaluated.", given.variable));
    } else {
      draft_switches(felix, inventory, store);
      add_default_pools();
    }
    draft_felix(felix);
    draft_bgp(begin(kinds::bgp_configuration, "default"));
  }

  [[nodiscard]] Json definitions() const {
    refuse_stray_variables();
    Json all = Json::array();
    for (const Draft& draft : drafts_) {
      all.push_back(fit_settings(draft.definition(journal_), draft.stored, pod_subnets_, journal_));
    }
    return all;
  }

 private:
  Draft& begin(const Kind& kind, const std::string& name) {
    return drafts_.emplace_back(inventory_, Ref{&kind, name}, store_);
  }

  [[nodiscard]] bool has_pools() const { return store_ != nullptr && !store_->list_all(kinds::ip_pool).empty(); }

  void add_default_pools() {
    for (const std::string& suffix : family_suffixes(cluster_)) {
      const Value base = cluster_.read("pool_name");
      const std::string name = base.text() + (suffix.empty() ? "" : "-ipv6");
      const bool guessed = base.in_doubt || cluster_.read(suffix.empty() ? "ipv4_stack" : "ipv6_stack").in_doubt;
      if (guessed && has_pools()) {
        journal_.warn(fmt::format("IPPool {} is not written, since a variable for it can't be evaluated.", name));
        continue;
      }
      draft_pool(begin(kinds::ip_pool, name), inventory_, suffix);
      if (std::string subnet = cluster_.read("pods_subnet" + suffix).text(); !subnet.empty()) {
        pod_subnets_.push_back(std::move(subnet));
      }
    }
  }

  void add_listed_pools(const std::vector<Json>& pools) {
    if (pools.empty() && !has_pools()) {
      throw Error(ErrorKind::invalid_argument,
                  "calico_config_pools is empty, and the cluster has no IPPool, so calico-node would make one of its "
                  "own. List a pool, or create one first.");
    }
    std::set<std::string> names;
    for (const Json& pool : pools) {
      Draft& draft = begin(kinds::ip_pool, text_at(pool, {"metadata", "name"}));
      names.insert(draft.ref.name);
      for (const auto& field : pool.at("spec").items()) {
        draft.put(field.key(), field.value());
      }
      if (!draft.stored) {
        warn_if_outside_pod_subnet(pool);
      }
    }
    const std::string base = inventory_.value("pool_name").text();
    for (const std::string& name : pools.empty() ? Strings() : Strings{base, base + "-ipv6"}) {
      const auto left = names.contains(name) ? std::nullopt : stored_settings(store_, {&kinds::ip_pool, name});
      if (left && dig(*left, {"spec", "disabled"}) != true) {
        journal_.warn(fmt::format(
            "IPPool {} is not in calico_config_pools, and goes on giving out addresses. List it, with disabled: true "
            "if it should stop.",
            name));
      }
    }
  }

  /// No failure: a cluster on its way to another range has such a pool.
  void warn_if_outside_pod_subnet(const Json& pool) const {
    const auto cidr = parse_network(text_at(pool, {"spec", "cidr"}));
    if (!cidr || dig(pool, {"spec", "allowedUses"}) == Json::array({"LoadBalancer"})) {
      return;
    }
    const Value given = inventory_.value(cidr->address.family == 6 ? "pods_subnet_ipv6" : "pods_subnet");
    if (const auto subnet = parse_network(given.text()); given.is_set && subnet && !subnet->masked().contains(*cidr)) {
      journal_.warn(fmt::format("IPPool {}: {} is outside {} ({}), so kube-proxy will not take its pods for local.",
                                text_at(pool, {"metadata", "name"}), cidr->text(), given.variable, subnet->text()));
    }
  }

  void refuse_stray_variables() const {
    std::set<std::string> stray = cluster_.stray;
    for (const Draft& draft : drafts_) {
      stray.insert(draft.stray.begin(), draft.stray.end());
    }
    if (!stray.empty()) {
      throw Error(
          ErrorKind::invalid_argument,
          fmt::format("{0} sets {1}, but these settings are the whole cluster's, and {2}, which decides them, does "
                      "not. Add {2} to the play or to --limit.",
                      inventory_.current, join({stray.begin(), stray.end()}, ", "), inventory_.first));
    }
  }

  const Inventory& inventory_;
  Datastore* store_;
  Journal& journal_;
  /// Only reads: the settings that decide which objects there are.
  Draft cluster_;
  std::deque<Draft> drafts_;
  Strings pod_subnets_;
};

}  // namespace

Json wanted_settings(const Inventory& inventory, Datastore* store, Journal& journal) {
  return Drafts(inventory, store, journal).definitions();
}

}  // namespace tortie
