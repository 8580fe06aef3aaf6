#include <fmt/format.h>

#include "base/limits.hpp"
#include "modules/access.hpp"
#include "modules/given_definitions.hpp"
#include "modules/resource_tasks.hpp"
#include "policy/flows.hpp"
#include "task/module.hpp"
#include "write/order.hpp"

namespace tortie {
namespace {

policy::Flow flow_from(const Json& given, const std::string& where) {
  const int protocol = item::protocol(given, where);
  const Address peer = *item::address(given, "peer", where);
  const bool is_ingress = text_at(given, {"direction"}) == "ingress";
  const Json& type = dig(given, {"icmp_type"});
  policy::Flow flow{.node = text_at(given, {"node"}),
                    .traffic = {.direction = is_ingress ? policy::Direction::ingress : policy::Direction::egress,
                                .family = peer.family,
                                .protocol = protocol,
                                .port = item::port(given, protocol, where),
                                .icmp_type = type.is_null() ? policy::echo_request(protocol) : type.get<int>()},
                    .peer = peer,
                    .address = item::address(given, "address", where),
                    .interface = text_at(given, {"interface"})};
  const auto refuse = [&](std::string_view why) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{}{}", where, why));
  };
  if (flow.address && flow.address->family != peer.family) {
    refuse(" has an address and a peer of different families.");
  }
  if (protocol == (peer.family == 4 ? policy::icmpv6 : policy::icmp)) {
    refuse(" needs the protocol ICMP for an IPv4 peer, and ICMPv6 for an IPv6 one.");
  }
  if (!type.is_null() && ((protocol != policy::icmp && protocol != policy::icmpv6) || type < 0 || type > 254)) {
    refuse(".icmp_type goes with ICMP or ICMPv6, and is a number from 0 to 254.");
  }
  return flow;
}

std::vector<policy::Flow> flows_option(const Task& task) {
  const Json& given = task.option("flows");
  if (given.size() > limits::flows) {
    throw Error(ErrorKind::invalid_argument, fmt::format("flows has more than the limit of {} items.", limits::flows));
  }
  std::vector<policy::Flow> flows;
  for (const Json& each : given) {
    flows.push_back(flow_from(each, fmt::format("flows[{}]", flows.size())));
  }
  return flows;
}

void report_flows(Task& task, guard::Sight& sight, const std::vector<policy::Flow>& flows, guard::Writes assumed) {
  Json listed = Json::array();
  if (!flows.empty()) {
    std::vector<const PlannedWrite*> writes;
    std::ranges::transform(assumed, std::back_inserter(writes), [](const PlannedWrite& write) { return &write; });
    const policy::History history(sight.policy_stock(), std::move(writes));
    policy::Ruleset rules(history);
    for (policy::Answer& answer : policy::answer(rules, flows)) {
      Json flow = task.option("flows")[listed.size()];
      std::erase_if(flow.get_ref<Json::object_t&>(), [](const auto& member) { return member.second.is_null(); });
      flow["allowed"] = answer.allowed ? Json(*answer.allowed) : Json();
      flow["decided_by"] = std::move(answer.decided_by);
      listed.push_back(std::move(flow));
    }
  }
  task.result.set("flows", std::move(listed));
}

void run_policy_info(Task& task) {
  const std::vector<policy::Flow> flows = flows_option(task);
  guard::Access access = access_of(task);
  const bool assumes = !task.option("definition").is_null() || !task.option("src").is_null();
  Definitions definitions = assumes ? given_definitions(task, state_option(task)) : Definitions();
  if (!definitions.problems.empty()) {
    throw refusal(definitions.problems);
  }
  guard::Sight sight(task.store(), [&] { return open_kubernetes_beside(task); });
  sight.expect_access(completed(std::move(access), task));
  guard::View before(sight);
  Findings findings = assumes ? Findings() : guard::subjects::blocked_flows.present(before);
  bool is_changed = false;
  if (assumes) {
    Batch batch = new_batch(task);
    add_by_rank(batch, std::move(definitions.changes),
                task.option("src").is_null() ? Sorting::policy_kinds : Sorting::every_kind, Overlap::no);
    batch.run(BatchMode::check, nullptr, [&](guard::Writes writes) {
      guard::View after(sight, writes);
      findings = guard::subjects::lockout.brought(before, after);
      report_flows(task, sight, flows, writes);
      is_changed = true;
    });
  }
  if (!is_changed) {
    report_flows(task, sight, flows, {});
  }
  task.result.set("findings", to_json(std::move(findings)));
}

Option flows_declaration() {
  return {
      .name = "flows",
      .type = Type::list,
      .description = "The connections to ask about.",
      .fallback = "[]",
      .elements = Type::dict,
      .options = {{.name = "node", .description = "A Node, or the node of a HostEndpoint.", .required = true},
                  {.name = "direction",
                   .description = "ingress is a connection from the peer to the node.",
                   .fallback = R"("ingress")",
                   .choices = {"ingress", "egress"}},
                  {.name = "protocol", .description = "A name or a number.", .fallback = R"("TCP")"},
                  {.name = "port",
                   .type = Type::integer,
                   .description = "The port that is connected to, for TCP, UDP and SCTP."},
                  {.name = "peer", .description = "The other party's IP address.", .required = true},
                  {.name = "address", .description = "The node's own address, if not the Node's first of that family."},
                  {.name = "interface", .description = "The node's interface, if not that of its address."},
                  {.name = "icmp_type", .type = Type::integer, .description = "For ICMP, if not an echo request."}}};
}

}  // namespace

Module calico_policy_info_module() {
  std::vector<Option> options =
      with_definition_options({{.name = "state",
                                .description = "What to assume of those objects, as for calico_resource.",
                                .fallback = R"("present")",
                                .choices = {"present", "patched", "replaced", "absent"}},
                               keep_open_option(),
                               ssh_option()});
  options.insert(options.begin(), flows_declaration());
  return {
      .name = "calico_policy_info",
      .summary = "Say whether a host's policy allows a flow, and which rule decides",
      .description = {"Follows Felix through the failsafe ports, the untracked, pre-DNAT and normal policies, and the "
                      "profiles of a host's endpoints. It writes nothing.",
                      "With definition or src, it answers for the cluster as calico_resource would leave it."},
      .version_added = "1.1.0",
      .options = std::move(options),
      .returns = {{"flows", "list",
                   "Each flow, with allowed (true, false, or null where it can't be decided) and decided_by."},
                  {"findings", "list",
                   "The lockouts that the definition would bring. Without one, those that the cluster has now."}},
      .run = run_policy_info,
  };
}

}  // namespace tortie
