#include <fmt/format.h>

#include "ipam/usage.hpp"
#include "modules/ipam_tasks.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

Network range_of_pool(const ipam::Ledger& ledger, const std::string& name) {
  if (const ipam::Pool* pool = ledger.pool_named(name)) {
    return pool->network;
  }
  Strings names;
  std::ranges::transform(ledger.pools, std::back_inserter(names), &ipam::Pool::name);
  throw Error(ErrorKind::not_found, fmt::format("There is no IPPool {}.{}", quote(name), did_you_mean(name, names)));
}

void report_use(Task& task, const ipam::Survey& survey, const ipam::Focus& focus) {
  Json pools = Json::array();
  for (const ipam::Pool& pool : survey.ledger.pools) {
    if (focus.takes(pool.network)) {
      const ipam::PoolUse use = use_of(survey.ledger, pool);
      pools.push_back({{"name", pool.name},
                       {"cidr", pool.network.text()},
                       {"disabled", pool.is_disabled},
                       {"in_use", use.in_use},
                       {"free", use.size - use.in_use},
                       {"blocks", use.blocks},
                       {"free_blocks", use.free_blocks}});
    }
  }
  Json nodes = Json::array();
  for (const auto& [name, use] : use_by_node(survey, focus)) {
    nodes.push_back({{"name", name}, {"blocks", use.blocks}, {"in_use", use.in_use}, {"borrowed", use.borrowed}});
  }
  task.result.set("pools", std::move(pools));
  task.result.set("nodes", std::move(nodes));
}

void run_ipam_info(Task& task) {
  ipam::Focus focus{.node = task.option("node").is_null() ? "" : name_option(task, "node")};
  const bool has_address = !task.option("address").is_null();
  if (has_address) {
    const auto address = parse_address(trim(task.text("address")));
    if (!address) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("address must be an IP address, not {}.", quote(task.text("address"))));
    }
    if (!task.option("pool").is_null()) {
      throw Error(ErrorKind::invalid_argument, "give either pool or address.");
    }
    focus.range = ipam::alone(*address);
  }
  const IpamAccess access(task);
  const ipam::Survey survey = survey_cluster(access.cluster);
  if (!task.option("pool").is_null()) {
    focus.range = range_of_pool(survey.ledger, task.text("pool"));
  }
  report_use(task, survey, focus);
  const bool lists_holders = has_address || !focus.node.empty();
  Json leaks = Json::array();
  Json holders = Json::array();
  for (const ipam::Allocation* each : allocations_in(survey.ledger, focus)) {
    if (each->is_leaked) {
      leaks.push_back(holder_entry(*each));
    }
    if (lists_holders) {
      holders.push_back(holder_entry(*each));
      holders.back().update(
          {{"leaked", each->is_leaked}, {"block", survey.ledger.block_of(each->address)->network.text()}});
    }
  }
  task.result.set("leaks", std::move(leaks));
  if (lists_holders) {
    task.result.set("holders", std::move(holders));
  }
  task.result.set("findings", to_json(findings_of(survey, focus)));
  task.result.set("owners_from", owners_source(access.cluster));
}

}  // namespace

Module calico_ipam_info_module() {
  return {
      .name = "calico_ipam_info",
      .summary = "Show how Calico's addresses are used, who holds one, and which are leaked",
      .description = {"Holds IPAM's blocks against the pods and Nodes. It only reads, and takes no lock.",
                      "On etcd, give kubeconfig too. Without it, the workload endpoints stand in for the pods.",
                      "Unless timeout is given, it may take 300 seconds."},
      .version_added = "1.1.0",
      .options = {{.name = "pool", .description = "Report on this IPPool alone."},
                  {.name = "node", .description = "Report on this node alone, and list its addresses."},
                  {.name = "address", .description = "Report on this address alone, and name its holder."}},
      .returns = {{"pools", "list", "The name, cidr, disabled, in_use, free, blocks and free_blocks of each pool."},
                  {"nodes", "list", "The name, blocks, in_use and borrowed of each node, gone ones too."},
                  {"leaks", "list", "The address, use, handle, node, namespace and pod of each leaked allocation."},
                  {"holders", "list", "The same for every allocation, with its block and whether it is leaked.",
                   "with node or address"},
                  {"findings", "list", "What is wrong, in the form of calico_topology_info's findings."},
                  owners_return()},
      .run = run_ipam_info,
  };
}

}  // namespace tortie
