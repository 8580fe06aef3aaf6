#include "inventory/peering_run.hpp"
#include "modules/role_writes.hpp"

namespace tortie {
namespace {

void run_role_peering(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  PeeringSettings settings = peering_settings(role.inventory);
  settings.write_routers = task.flag("write_routers");
  settings.lenient = task.flag("lenient");
  const PeeringGoal goal(cluster_hosts(role.inventory), settings, task.journal);
  if (!role.use_cluster_credentials()) {
    return;
  }
  PeeringRun run{.steps = peering_steps(task.option("steps").get<Strings>(), &role.inventory, task.journal),
                 .store = role.store(),
                 .check_mode = task.mode.check};
  if (const double seconds = role.inventory.value("peering_wait_timeout").seconds(); seconds > 0) {
    task.deadline.extend_to(task.option("timeout").get<double>() + seconds);
    run.wait = task.deadline.within(seconds);
  }
  for (const Json* definition : task.mode.check ? role.inventory.notes("predicted") : std::vector<const Json*>()) {
    run.assumed.push_back(*definition);
  }
  std::optional<topology::Resources> known;
  if (run.store != nullptr && !run.wait) {
    run.known = &known.emplace(topology::read_resources(*run.store, task.journal));
  }
  const PlannedPeerings planned = plan_peerings(goal, run, task.journal);
  if (task.flag("plan_only")) {
    task.result.set("plan", published_plan(goal, planned));
    return;
  }
  std::vector<std::vector<Change>> stages = peering_stages(planned);
  // Kubespray drops a global peer's filters, so there they need not exist.
  for (std::vector<Change>& stage : stages) {
    for (Change& change : stage) {
      change.missing_filters = settings.lenient ? MissingFilters::warn : MissingFilters::refuse;
    }
  }
  task.result.set("display",
                  write_for_role(role, std::move(stages), planned.postponed, std::move(known), planned.told));
  for (const Json* definitions : {&planned.postponed, &planned.definitions}) {
    for (const Json& definition : task.mode.check ? *definitions : Json::array()) {
      role.note("predicted", definition);
    }
  }
}

}  // namespace

Module calico_role_peering_module() {
  std::vector<Returned> returns = printed_write_returns();
  returns.push_back({"plan", "dict", "The fact calico_peering_plan.", "with plan_only"});
  return for_roles({
      .name = "calico_role_peering",
      .summary = "Write the BGP peerings that an inventory asks for",
      .description = {"The work of the role calico_peering. It needs whole_inventory."},
      .writes = true,
      .options = {{.name = "steps",
                   .type = Type::list,
                   .description = "What to do.",
                   .fallback = R"(["peerings", "mesh", "prune"])",
                   .choices = {"peerings", "mesh", "prune"}},
                  {.name = "write_routers",
                   .type = Type::boolean,
                   .description = "False when something else writes router peerings and AS numbers.",
                   .fallback = "true"},
                  {.name = "lenient",
                   .type = Type::boolean,
                   .description = "Only warn of what Kubespray's own tasks pass over, such as an unknown scope.",
                   .fallback = "false"},
                  {.name = "plan_only",
                   .type = Type::boolean,
                   .description = "Return the plan, and write nothing.",
                   .fallback = "false"}},
      .returns = returns,
      .prepare = [](Json& arguments) { take_timeout(arguments, "peering_timeout"); },
      .run = run_role_peering,
  });
}

}  // namespace tortie
