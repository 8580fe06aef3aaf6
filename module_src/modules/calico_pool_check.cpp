#include "inventory/pool_drift.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

void run_pool_check(Task& task) {
  task.result.set("problems", Json::array());
  for (const Json& wanted : task.option("pools")) {
    for (const PoolProblem& problem : compare_pool(wanted, task.option("stored"))) {
      task.result.append("problems", {{"pool", problem.pool},
                                      {"ip_version", problem.ip_version},
                                      {"key", problem.key},
                                      {"wanted", problem.wanted},
                                      {"stored", problem.stored},
                                      {"msg", problem.msg}});
    }
  }
}

}  // namespace

Module calico_pool_check_module() {
  return {
      .name = "calico_pool_check",
      .summary = "Compare the pools that an inventory wants with those that a cluster has",
      .description = {"Compares CIDRs as networks, and the other fields after Calico's defaults. A pool that doesn't "
                      "exist yet must lie in the pod subnet and overlap no other.",
                      "It makes no connection, and returns problems without failing."},
      .audience = Audience::roles,
      .reach = Reach::host,
      .options = {{.name = "pools",
                   .type = Type::list,
                   .description = "The wanted pools. Each has name, ip_version (4 or 6), cidr and block_size, and may "
                                  "have ipip_mode, vxlan_mode and within (the pod subnet).",
                   .required = true,
                   .elements = Type::dict},
                  {.name = "stored",
                   .type = Type::list,
                   .description = "All the cluster's IPPools, from calico_resource_info. Leave it out when they are "
                                  "not known: then only the form of the wanted values is checked.",
                   .elements = Type::dict}},
      .returns =
          {{"problems", "list",
            "Each has pool, ip_version, key (the key of the wanted pool that is at fault), wanted, stored and msg."}},
      .run = run_pool_check,
  };
}

}  // namespace tortie
