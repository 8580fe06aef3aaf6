// Whether the pools can give each node's pods sound addresses.

#include "guard/pools.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guard/pool_routes.hpp"
#include "ipam/ledger.hpp"

namespace tortie::guard {
namespace {

struct Pool {
  Ref ref;
  Network network;
  bool is_enabled = true;
  bool is_for_pods = true;
  /// IPAM picks it without an annotation that asks for it.
  bool is_automatic = true;
  std::string selector;
  uint64_t blocks = 0;
};

/// In order of address, the wider first.
std::vector<Pool> parse_pools(const Objects& objects) {
  // More than any cluster has nodes, and far from overflowing a sum.
  constexpr int most_bits = 32;
  std::vector<Pool> pools;
  for (const auto& [name, object] : objects) {
    const auto pool = ipam::parse_pool(object);
    if (!pool) {
      continue;
    }
    const Json& uses = dig(object, {"spec", "allowedUses"});
    const int bits = pool->block_size - pool->network.prefix;
    pools.push_back({.ref = {&kinds::ip_pool, name},
                     .network = pool->network,
                     .is_enabled = !pool->is_disabled,
                     .is_for_pods = uses.empty() || std::find(uses.begin(), uses.end(), "Workload") != uses.end(),
                     .is_automatic = text_at(object, {"spec", "assignmentMode"}) != "Manual",
                     .selector = pool->selector,
                     .blocks = bits < 0 ? 0 : uint64_t{1} << std::min(bits, most_bits)});
  }
  std::ranges::stable_sort(pools, {}, &Pool::network);
  return pools;
}

/// Until calico-node has started on it, a Node has only the addresses that Kubernetes knows.
std::multimap<Address, std::string> node_addresses(View& view) {
  std::multimap<Address, std::string> addresses;
  for (const auto& [name, node] : view.all(kinds::node)) {
    Strings texts = {text_at(node, {"spec", "bgp", "ipv4Address"}), text_at(node, {"spec", "bgp", "ipv6Address"})};
    for (const Json& entry : dig(node, {"spec", "addresses"})) {
      texts.push_back(text_at(entry, {"address"}));
    }
    for (const std::string& text : texts) {
      if (const auto network = parse_network_or_address(text)) {
        addresses.emplace(network->address, name);
      }
    }
  }
  return addresses;
}

void check_node_addresses(View& view, const std::vector<Pool>& pools, Findings& findings) {
  const std::multimap<Address, std::string> addresses = node_addresses(view);
  for (const Pool& pool : pools) {
    const int family = pool.network.address.family;
    const auto first = addresses.lower_bound(pool.network.address);
    std::set<std::string> inside;
    for (auto at = first; at != addresses.end() && pool.network.contains({at->first, family == 4 ? 32 : 128}); ++at) {
      inside.insert(at->second);
    }
    if (pool.is_enabled && !inside.empty()) {
      const Strings names(inside.begin(), inside.end());
      findings.push_back(
          {FindingCode::pool_over_nodes,
           Severity::warning,
           names,
           fmt::format("IPPool {} ({}) covers the address of {}, such as {}. Calico can hand out a "
                       "node's address, and route it away from that node. Use a range that holds no node.",
                       pool.ref.name, pool.network.text(), listing(names), first->first.text()),
           {pool.ref},
           {family}});
    }
  }
}

/// For each node, the enabled pools for pods that select it.
using Choices = std::vector<std::vector<const Pool*>>;

Choices choices_of(View& view, const std::vector<Pool>& pools) {
  Choices choices(view.cluster().nodes.size());
  for (const Pool& pool : pools) {
    if (pool.is_enabled && pool.is_for_pods) {
      for (const topology::NodeId id : view.matching(pool.selector)) {
        choices[id].push_back(&pool);
      }
    }
  }
  return choices;
}

/// As IPAM's determinePools.
void check_unserved(View& view, const Choices& choices, Findings& findings) {
  Strings unserved;
  Strings on_request;
  for (const topology::NodeId id : view.cluster().everyone()) {
    if (std::ranges::none_of(choices[id], &Pool::is_automatic)) {
      (choices[id].empty() ? unserved : on_request).push_back(view.cluster().nodes[id].name);
    }
  }
  if (!unserved.empty()) {
    findings.push_back({FindingCode::node_without_pool, Severity::error, unserved,
                        fmt::format("No enabled IPPool selects {}, so no new pod gets an address there. Correct the "
                                    "Node's labels or a pool's nodeSelector, or enable or add a pool.",
                                    listing(unserved))});
  }
  if (!on_request.empty()) {
    findings.push_back({FindingCode::node_without_pool, Severity::warning, on_request,
                        fmt::format("Only IPPools with assignmentMode: Manual select {}, so a new pod there gets an "
                                    "address only if it names a pool. Make one of them Automatic.",
                                    listing(on_request))});
  }
}

void check_blocks(const std::vector<const Pool*>& pools, const Strings& nodes, int family, Findings& findings) {
  Finding finding{.code = FindingCode::too_few_blocks, .severity = Severity::warning, .families = {family}};
  uint64_t blocks = 0;
  for (const Pool* pool : pools) {
    blocks += pool->blocks;
    finding.objects.push_back(pool->ref);
  }
  if (blocks < nodes.size()) {
    finding.msg = fmt::format(
        "{} {} {} for {}. A node without a block must borrow each address, with a route for each, and gets none under "
        "strict affinity. Add a pool, or move to one with a wider CIDR or a larger blockSize.",
        labels_of(finding.objects), pools.size() == 1 ? "has" : "have", counted(blocks, "block"),
        counted(nodes.size(), "node"));
    findings.push_back(std::move(finding));
  }
}

void check_family(View& view, const Choices& choices, int family, Findings& findings) {
  std::map<std::vector<const Pool*>, Strings> by_pools;
  for (const topology::NodeId id : view.cluster().everyone()) {
    if (std::ranges::any_of(choices[id], &Pool::is_automatic)) {
      std::vector<const Pool*> pools;
      std::ranges::copy_if(choices[id], std::back_inserter(pools), [&](const Pool* pool) {
        return pool->is_automatic && pool->network.address.family == family;
      });
      by_pools[pools].push_back(view.cluster().nodes[id].name);
    }
  }
  for (const auto& [pools, nodes] : by_pools) {
    if (!pools.empty()) {
      check_blocks(pools, nodes, family, findings);
    } else if (by_pools.size() > 1) {
      findings.push_back(
          {FindingCode::node_without_pool,
           Severity::warning,
           nodes,
           fmt::format("No enabled IPv{0} pool selects {1}, although other nodes have one, so a pod that "
                       "needs IPv{0} can't start there. Correct the Node's labels or a pool's "
                       "nodeSelector.",
                       family, listing(nodes)),
           {},
           {family}});
    }
  }
}

Findings pools_present(View& view) {
  const std::vector<Pool> pools = parse_pools(view.all(kinds::ip_pool));
  if (pools.empty()) {
    return {};
  }
  Findings findings = overlapping_pools(view.all(kinds::ip_pool));
  std::ranges::move(check_pool_routes(view), std::back_inserter(findings));
  check_node_addresses(view, pools, findings);
  // A cluster without a pool for pods is yet to get one, or takes its addresses from elsewhere.
  if (std::ranges::any_of(pools, &Pool::is_for_pods)) {
    const Choices choices = choices_of(view, pools);
    check_unserved(view, choices, findings);
    for (const int family : topology::families) {
      check_family(view, choices, family, findings);
    }
  }
  return findings;
}

bool alters_pools(const PlannedWrite& write) {
  return alters(write, kinds::ip_pool,
                {"cidr", "ipipMode", "vxlanMode", "disabled", "disableBGPExport", "nodeSelector", "allowedUses",
                 "assignmentMode"}) ||
         alters(write, kinds::felix_configuration,
                {"ipipEnabled", "vxlanEnabled", "programClusterRoutes", "wireguardEnabled", "wireguardEnabledV6",
                 "nodeSelector"}) ||
         alters(write, kinds::bgp_configuration,
                {"programClusterRoutes", "serviceClusterIPs", "serviceExternalIPs", "serviceLoadBalancerIPs"}) ||
         alters_bgp(write, {"ipv4Address", "ipv6Address"});
}

/// By address family, the nodes that have an enabled pool for pods.
std::map<int, std::set<std::string>> served_nodes(View& view) {
  const std::vector<Pool> pools = parse_pools(view.all(kinds::ip_pool));
  std::map<int, std::set<std::string>> served;
  const Choices choices = pools.empty() ? Choices() : choices_of(view, pools);
  for (size_t id = 0; id < choices.size(); ++id) {
    for (const Pool* pool : choices[id]) {
      served[pool->network.address.family].insert(view.cluster().nodes[id].name);
    }
  }
  return served;
}

/// A cluster may do without an address family, or without pools. Only a write shows that its pods had them.
void check_last_pools(View& before, View& after, Findings& findings) {
  const auto is_about = [](Severity severity, const std::vector<int>& families, const std::string& node) {
    return [=](const Finding& finding) {
      return finding.code == FindingCode::node_without_pool && finding.severity == severity &&
             finding.families == families && std::ranges::count(finding.nodes, node) > 0;
    };
  };
  auto still = served_nodes(after);
  for (const auto& [family, nodes] : served_nodes(before)) {
    Strings lost;
    for (const std::string& node : nodes) {
      if (!still[family].contains(node) && after.all(kinds::node).contains(node) &&
          std::ranges::none_of(findings, is_about(Severity::error, {}, node))) {
        lost.push_back(node);
      }
    }
    if (!lost.empty()) {
      std::erase_if(findings, is_about(Severity::warning, {family}, lost.front()));
      findings.push_back(
          {FindingCode::node_without_pool,
           Severity::error,
           lost,
           fmt::format("No enabled IPv{0} pool for pods selects {1} any longer, so no new pod starts "
                       "there while the CNI configuration has assign_ipv{0}. Keep a pool, or add another "
                       "first.",
                       family, listing(lost)),
           {},
           {family}});
    }
  }
}

Findings pools_brought(View& before, View& after) {
  if (std::ranges::none_of(after.writes, alters_pools) && !changes_selection(after, kinds::ip_pool, {"nodeSelector"}) &&
      !changes_selection(after, kinds::felix_configuration, {"nodeSelector"})) {
    return {};
  }
  Findings findings = pools_present(after);
  if (!findings.empty()) {
    findings = newly(pools_present(before), std::move(findings));
  }
  check_last_pools(before, after, findings);
  return findings;
}

}  // namespace

Findings overlapping_pools(const Objects& pools) {
  const std::vector<Pool> sorted = parse_pools(pools);
  Findings findings;
  for (auto wide = sorted.begin(); wide != sorted.end(); ++wide) {
    for (auto inner = wide + 1; inner != sorted.end() && wide->network.overlaps(inner->network); ++inner) {
      findings.push_back(
          {FindingCode::overlapping_pools,
           Severity::error,
           {},
           fmt::format("IPPools {} ({}) and {} ({}) overlap, so their blocks and settings clash. Calico refuses such a "
                       "pool, but kubectl or two runs at once can store one. Delete the newer with state: absent.",
                       wide->ref.name, wide->network.text(), inner->ref.name, inner->network.text()),
           {wide->ref, inner->ref},
           {wide->network.address.family}});
    }
  }
  return findings;
}

constinit const Subject subjects::pools{"the pools", pools_present, pools_brought};

}  // namespace tortie::guard
