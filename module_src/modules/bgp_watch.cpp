#include "modules/bgp_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie {

std::vector<bird::Daemon> ask_bird(Task& task, const std::string& folder, double patience) {
  constexpr double most_patience = 10;
  task.journal.doing("waiting for BIRD's control socket");
  return bird::ask_daemons(folder.empty() ? Strings{"/var/run/calico", "/var/run/bird"} : Strings{folder},
                           task.deadline.within(std::min(patience, most_patience)));
}

std::optional<Error> total_failure(const std::vector<bird::Daemon>& daemons) {
  if (!std::ranges::all_of(daemons, [](const bird::Daemon& daemon) { return daemon.failure.has_value(); })) {
    return std::nullopt;
  }
  const auto present = std::ranges::find_if(daemons, &bird::Daemon::present);
  return (present == daemons.end() ? daemons.front() : *present).failure;
}

Error not_ready(const bird::Health& health, const std::string& node) {
  constexpr size_t most = 4;
  Strings reasons = health.obstacles;
  if (reasons.size() > most) {
    reasons.resize(most);
    reasons.emplace_back("The findings list the rest.");
  }
  return {ErrorKind::timeout, fmt::format("BGP was not ready{} by the deadline. {}", node.empty() ? "" : " on " + node,
                                          join(reasons, " "))};
}

void publish_health(Task& task, bird::Health health, const std::string& node, size_t max_listed) {
  task.result.set("summary", summarise(health));
  if (max_listed > 0) {
    health = abridged(std::move(health), max_listed);
  }
  task.result.set("sessions", health.sessions);
  task.result.set("graceful_restart", health.graceful_restart);
  task.result.set("findings", topology::to_json(health.findings));
  task.result.set("node", node.empty() ? Json() : Json(node));
}

std::vector<Returned> health_returns() {
  return {{"sessions", "list",
           "For each of BIRD's BGP protocols: name, address, peer_node, type (mesh, global, node, "
           "local_workload or other), state (BGP's), protocol_state (BIRD's: wait while routes are withheld), "
           "established, since and error.",
           "always"},
          {"summary", "dict", "The counts sessions, established, errors and warnings.", "always", "1.1.0"},
          {"graceful_restart", "bool", "Whether BIRD is withholding routes after a restart.", "always"},
          {"findings", "list",
           "Each has code, severity (error or warning), nodes, objects, families (4, 6, both or neither) and "
           "msg. The codes are peer_down, unknown_peer, "
           "missing_session, graceful_restart, stale_node, isolated_node, duplicate_session and "
           "bird_unreachable.",
           "always"},
          {"node", "str", "The Node whose expected sessions were compared, or null when none were.", "always"}};
}

}  // namespace tortie
