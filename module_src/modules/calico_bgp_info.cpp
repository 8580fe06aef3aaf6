#include <fmt/format.h>

#include <algorithm>

#include "modules/bgp_expectation_source.hpp"
#include "modules/bgp_watch.hpp"

namespace tortie {
namespace {

bird::Demand demand_of(const Task& task) {
  const auto list = [&](std::string_view name) {
    return task.option(name).is_null() ? Strings() : task.option(name).get<Strings>();
  };
  using Level = bird::Demand::Level;
  const std::string& level = task.text("wait_for");
  return {level == "any" ? Level::any : (level == "exact" ? Level::exact : Level::all), list("session_types"),
          list("ignore_peers"), task.flag("ignore_isolation")};
}

bool ran_out(const std::vector<bird::Daemon>& daemons) {
  return std::ranges::any_of(daemons, [](const bird::Daemon& daemon) {
    return daemon.failure && daemon.failure->kind() == ErrorKind::timeout;
  });
}

void run_bgp_info(Task& task) {
  const Json& most = task.option("max_listed");
  if (!most.is_null() && most < 1) {
    throw Error(ErrorKind::invalid_argument, "max_listed must be at least 1. Leave it unset to list everything.");
  }
  const bool waits = !task.text("wait_for").empty();
  const bird::Demand demand = demand_of(task);
  ExpectationSource source(task);
  // Half of what is left, so that a daemon that hangs leaves time to report on the other.
  const auto look = [&] { return ask_bird(task, task.text("socket_dir"), task.deadline.remaining() / 2); };
  std::optional<Error> failure;
  do {
    std::vector<bird::Daemon> daemons = look();
    if (!total_failure(daemons) && source.refresh(daemons)) {
      // What BIRD said is now older than what the datastore said.
      daemons = look();
    }
    if (failure && task.deadline.remaining() < 1 && ran_out(daemons)) {
      break;  // The last look was too short to be fair, and would hide the real cause.
    }
    const bird::Health health = bird::assess(daemons, source.current(), demand);
    publish_health(task, health, source.current().node, most.is_null() ? 0 : most.get<size_t>());
    failure = total_failure(daemons);
    if (!failure && waits && !health.obstacles.empty()) {
      failure = not_ready(health, source.current().node);
    }
  } while (waits && failure && is_transient(failure->kind()) && task.deadline.sleep(seconds_between_looks));

  if (!source.shortfall().empty()) {
    task.journal.warn(
        fmt::format("This is what BIRD knows, not compared with the expected sessions: {}", source.shortfall()));
  }
  if (failure) {
    throw Error(*failure);
  }
}

}  // namespace

Module calico_bgp_info_module() {
  return {
      .name = "calico_bgp_info",
      .summary = "Report a node's live BGP sessions, or wait for them",
      .description = {"Reads BIRD's control sockets on the host, names the Node behind each peer, and compares the "
                      "sessions with those that the datastore asks for. It changes nothing.",
                      "With no datastore, or with a worker's rights, it reports what BIRD knows and warns. With "
                      "datastore_type etcdv3 and a kubeconfig, it also recognises stale Nodes."},
      .options =
          {{.name = "socket_dir",
            .type = Type::path,
            .description = "The folder of bird.ctl and bird6.ctl. When unset, /var/run/calico and then /var/run/bird."},
           {.name = "wait_for",
            .description = "Wait, and fail at the deadline. any needs one established session in each address family "
                           "that has sessions. all needs every session established and none missing. exact also needs "
                           "the expected sessions to be known, and no others. None is met while routes are withheld, "
                           "or on an isolated node. When unset, findings don't fail the task.",
            .choices = {"any", "all", "exact"}},
           {.name = "session_types",
            .type = Type::list,
            .description = "The only types of session that wait_for looks at. All when unset.",
            .choices = {"mesh", "global", "node"}},
           {.name = "ignore_peers",
            .type = Type::list,
            .description = "Node names and addresses whose sessions wait_for doesn't look at."},
           {.name = "ignore_isolation",
            .type = Type::boolean,
            .description = "Let wait_for be met on a node to which the datastore gives no peer.",
            .fallback = "false"},
           {.name = "use_datastore",
            .type = Type::boolean,
            .description = "False looks for no datastore and doesn't warn of that, so only expectation or topology is "
                           "compared with.",
            .fallback = "true"},
           {.name = "node",
            .description = "This host's Node. When unset, the one whose address is BIRD's router ID, or else the one "
                           "named in /var/lib/calico/nodename or by the host name."},
           {.name = "topology",
            .type = Type::dict,
            .description = "A result of calico_topology_info that lists the sessions of node. It is used in place of "
                           "the datastore, so that a worker needs no rights."},
           {.name = "expectation",
            .description = "The expectation that calico_topology_info returned. It is used in place of the datastore, "
                           "and the same one serves every host. Empty counts as unset.",
            .version_added = "1.1.0"},
           {.name = "max_listed",
            .type = Type::integer,
            .description = "List at most this many sessions, those that are down first, this many findings of each "
                           "code, and this many nodes in each finding. wait_for and summary still take in all.",
            .version_added = "1.1.0"}},
      .returns = health_returns(),
      .run = run_bgp_info,
  };
}

}  // namespace tortie
