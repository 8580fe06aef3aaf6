#include "inventory/wanted_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "inventory/settings_plan.hpp"

namespace tortie {
namespace {

/// One object, built field by field from the cluster's settings.
class Draft {
 public:
  Draft(const Inventory& inventory, std::set<std::string>& stray) : inventory_(inventory), stray_(stray) {}

  /// Whatever is read counts towards the next field that is put.
  Value read(const std::string& key) {
    if (const auto variable = inventory_.stray_variable(key)) {
      stray_.insert(*variable);
    }
    Value value = inventory_.value(key);
    in_doubt_ = in_doubt_ || value.in_doubt;
    return value;
  }

  void put(const std::string& field, Json value) {
    spec_[field] = std::move(value);
    if (std::exchange(in_doubt_, false)) {
      doubted_.push_back(field);
    }
  }

  void leave(const std::string& field) { spec_.erase(field); }
  [[nodiscard]] bool removes(const std::string& field) const { return dig(spec_, {field}).is_null(); }

  /// A variable that can't be evaluated is no reason to change what is stored.
  [[nodiscard]] Json definition(const Ref& ref, bool is_stored, Journal& journal) const {
    Json spec = spec_;
    for (const std::string& field : is_stored ? doubted_ : Strings()) {
      journal.warn(fmt::format("{} keeps its {}, since a variable for it can't be evaluated.", ref.label(), field));
      spec.erase(field);
    }
    return definition_of(*ref.kind, ref.name, std::move(spec));
  }

 private:
  const Inventory& inventory_;
  std::set<std::string>& stray_;
  Json spec_ = Json::object();
  bool in_doubt_ = false;
  Strings doubted_;
};

Json cidr_blocks(const Strings& cidrs) {
  Json blocks;
  for (const std::string& cidr : cidrs) {
    blocks.push_back({{"cidr", cidr}});
  }
  return blocks;
}

void draft_felix(Draft& felix) {
  felix.put("ipipEnabled", felix.read("ipip_mode").text() != "Never");
  felix.put("vxlanEnabled", felix.read("vxlan_mode").text() != "Never");
  constexpr std::array<std::pair<const char*, const char*>, 8> copied{{
      {"reportingInterval", "felix_reporting_interval"},
      {"logSeverityScreen", "felix_log_severity"},
      {"floatingIPs", "felix_floating_ips"},
      {"featureDetectOverride", "feature_detect_override"},
      {"bpfEnabled", "bpf_enabled"},
      {"bpfLogLevel", "bpf_log_level"},
      {"bpfExternalServiceMode", "bpf_service_mode"},
      {"wireguardEnabled", "wireguard_enabled"},
  }};
  for (const auto& [field, key] : copied) {
    felix.put(field, felix.read(key).json);
  }
}

void draft_pool(Draft& pool, const std::string& suffix) {
  const std::string subnet = pool.read("pods_subnet" + suffix).text();
  const std::string cidr = pool.read("pool_cidr" + suffix).text();
  pool.put("cidr", cidr.empty() ? subnet : cidr);
  pool.put("blockSize", pool.read("pool_blocksize" + suffix).json);
  pool.put("ipipMode", pool.read("ipip_mode" + suffix).json);
  pool.put("vxlanMode", pool.read("vxlan_mode" + suffix).json);
  pool.put("natOutgoing", pool.read("nat_outgoing" + suffix).json);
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
  bgp.put("listenPort", bgp.read("bgp_listen_port").json);
  bgp.put("asNumber", bgp.read("no_as_number").flag() ? Json() : bgp.read("as_number").json);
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
}

}  // namespace

Json wanted_settings(const Inventory& inventory, Datastore* store, Journal& journal) {
  std::set<std::string> stray;
  std::vector<std::pair<Ref, Draft>> drafts;
  const auto begin = [&](const Kind& kind, const std::string& name) -> Draft& {
    return drafts.emplace_back(Ref{&kind, name}, Draft(inventory, stray)).second;
  };
  Draft cluster(inventory, stray);
  Strings pod_subnets;
  draft_felix(begin(kinds::felix_configuration, "default"));
  for (const std::string& suffix : family_suffixes(cluster)) {
    const Value base = cluster.read("pool_name");
    const std::string name = base.text() + (suffix.empty() ? "" : "-ipv6");
    const bool guessed = base.in_doubt || cluster.read(suffix.empty() ? "ipv4_stack" : "ipv6_stack").in_doubt;
    if (guessed && store != nullptr && !store->list_all(kinds::ip_pool).empty()) {
      journal.warn(fmt::format("IPPool {} is not written, since a variable for it can't be evaluated.", name));
      continue;
    }
    draft_pool(begin(kinds::ip_pool, name), suffix);
    if (std::string subnet = cluster.read("pods_subnet" + suffix).text(); !subnet.empty()) {
      pod_subnets.push_back(std::move(subnet));
    }
  }
  draft_bgp(begin(kinds::bgp_configuration, "default"));
  if (!stray.empty()) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("{0} sets {1}, but these settings are the whole cluster's, and {2}, which decides them, does "
                    "not. Add {2} to the play or to --limit.",
                    inventory.current, join({stray.begin(), stray.end()}, ", "), inventory.first));
  }
  Json definitions = Json::array();
  for (const auto& [ref, draft] : drafts) {
    const std::optional<Json> stored = stored_settings(store, ref);
    definitions.push_back(
        fit_settings(draft.definition(ref, stored.has_value(), journal), stored, pod_subnets, journal));
  }
  return definitions;
}

}  // namespace tortie
