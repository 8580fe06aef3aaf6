#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/documents.hpp"
#include "base/limits.hpp"
#include "bgp/bird/roster.hpp"
#include "bgp/topology/assumptions.hpp"
#include "bgp/topology/filtered.hpp"
#include "bgp/topology/topology.hpp"
#include "modules/bgp_resources.hpp"
#include "modules/guarding.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

std::vector<Json> assumed_documents(const Json& given, const std::string& option) {
  return given.is_string() ? parse_documents(text_at(given, {}), {option, ErrorKind::invalid_argument})
                           : std::vector<Json>(1, given);
}

std::vector<Change> assumed_changes(const Task& task) {
  std::vector<Change> changes;
  for (const auto& [option, state] : {std::pair("definition", State::present), std::pair("absent", State::absent)}) {
    if (const Json& given = task.option(option); !given.is_null() && given != Json::array()) {
      std::ranges::move(read_changes(assumed_documents(given, option), state, UnknownFields::refuse),
                        std::back_inserter(changes));
    }
  }
  return changes;
}

Json list_sessions(const topology::Topology& topology, const Strings& names) {
  const topology::Cluster& cluster = topology.cluster;
  Json sessions = Json::array();
  std::set<topology::NodeId> listed;
  for (const std::string& name : names) {
    const auto id = cluster.find(name);
    if (!id) {
      throw Error(ErrorKind::not_found, fmt::format("Node {} doesn't exist.{} Check the nodes option.", quote(name),
                                                    did_you_mean(name, cluster.names(cluster.everyone()))));
    }
    if (!listed.insert(*id).second) {
      continue;
    }
    for (const topology::Session& session : topology.peerings.sessions(*id)) {
      sessions.push_back({{"node", name},
                          {"address", session.address.text()},
                          {"peer_node", session.peer ? Json(cluster.nodes[*session.peer].name) : Json()},
                          {"port", session.port != 0 ? session.port : topology::default_port},
                          {"as_number", session.as_number},
                          {"local_as_number", session.local_as_number},
                          {"passive", is_passive(cluster, cluster.nodes[*id], session)},
                          {"type", name_of(session.type)},
                          {"route_reflector_client", session.client}});
    }
    if (sessions.size() > limits::listed_sessions) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("nodes: these have more than {} sessions. Name fewer nodes; summary counts all sessions.",
                              limits::listed_sessions));
    }
  }
  return sessions;
}

Json list_addresses(const topology::Cluster& cluster, const Strings& names) {
  Json addresses = Json::object();
  for (const std::string& name : names) {
    Json& own = addresses[name] = Json::array();
    for (const int family : topology::families) {
      if (const auto& address = cluster.nodes[cluster.find(name).value()].address(family)) {
        own.push_back(address->text());
      }
    }
  }
  return addresses;
}

Json list_missing_routes(const topology::Topology& topology, const Strings& names, Journal& journal) {
  Json missing = Json::array();
  size_t count = 0;
  for (const int family : names.empty() ? std::span<const int>() : topology::families) {
    const topology::MissingRoutes routes(topology, family);
    for (const std::string& name : std::set(names.begin(), names.end())) {
      const topology::NodeSet origins = routes.of(topology.cluster.find(name).value());
      if (count += origins.size(); count > limits::listed_sessions) {
        journal.warn(fmt::format("missing_routes stops short of {} routes. Name fewer nodes to see all of theirs.",
                                 limits::listed_sessions));
        return missing;
      }
      if (!origins.empty()) {
        missing.push_back({{"node", name}, {"family", family}, {"origins", topology.cluster.names(origins)}});
      }
    }
  }
  return missing;
}

void run_topology_info(Task& task) {
  const std::vector<Change> changes = assumed_changes(task);
  const Strings nodes = task.option("nodes").is_null() ? Strings() : task.option("nodes").get<Strings>();
  topology::Resources resources = read_bgp_resources(task, task.store(), task.deadline, changes);
  topology::assume(changes, resources);

  task.journal.doing("computing the topology");
  const topology::Survey survey(resources);
  const topology::Topology& topology = survey.topology;
  task.result.set("sessions", list_sessions(topology, nodes));
  task.result.set("nodes", nodes);
  task.result.set("addresses", list_addresses(topology.cluster, nodes));
  task.result.set("missing_routes", list_missing_routes(topology, nodes, task.journal));
  if (task.flag("expectation")) {
    task.result.set("expectation", bird::write_roster(bird::roster_of(survey)));
  }
  guard::Verdict verdict = examine_cluster(task, std::move(resources), changes);
  if (!verdict.unchecked.empty()) {
    task.journal.warn(verdict.blind_spots());
  }
  task.result.set("findings", to_json(std::move(verdict.findings)));
  task.result.set("summary", summarise(topology));
  task.result.set("diagram", draw(topology));
}

}  // namespace

Module calico_topology_info_module() {
  return {
      .name = "calico_topology_info",
      .summary = "Work out the BGP sessions that Calico will set up, and what is wrong with them",
      .description = {"Computes the IPv4 and IPv6 sessions from the Nodes, BGPPeers and BGPConfigurations in the "
                      "datastore, and follows the routes by the rules of reflection. It contacts no node and writes "
                      "nothing. Findings don't fail the task.",
                      "With datastore_type etcdv3 and a kubeconfig, it also finds Calico Nodes that Kubernetes no "
                      "longer has, and checks the Secrets of passwords."},
      .options = {{.name = "nodes",
                   .type = Type::list,
                   .description = "The Nodes whose sessions to list. None when unset."},
                  {.name = "definition",
                   .type = Type::raw,
                   .description = "Changes to assume, in any form that calico_resource takes, merged as with its state "
                                  "present. They are validated and never written. A Node that doesn't exist can be "
                                  "assumed if it has an address.",
                   .aliases = {"resource_definition", "inline"}},
                  {.name = "absent",
                   .type = Type::raw,
                   .description = "Objects to assume deleted, in the same forms. Only kind and metadata.name count."},
                  {.name = "expectation",
                   .type = Type::boolean,
                   .description = "Also return expectation.",
                   .fallback = "false",
                   .version_added = "1.1.0"}},
      .returns = {{"sessions", "list",
                   "For each session of the named nodes: node, address, peer_node (null for an outside router), "
                   "port, as_number (the peer's), local_as_number, type (mesh, global or node), passive (whether "
                   "this node waits for the peer to connect) and route_reflector_client (whether the peer "
                   "is this node's client)."},
                  {"nodes", "list", "The Nodes whose sessions are listed."},
                  {"addresses", "dict", "The BGP addresses of each of those Nodes."},
                  {"missing_routes", "list",
                   "For each of those Nodes and each address family in which BGP leaves it without some pods' routes: "
                   "node, family (4 or 6) and origins (the Nodes of those pods).",
                   "success", "1.1.0"},
                  {"findings", "list",
                   "Each has code, severity (error or warning), nodes, objects (kind and name of the other resources "
                   "at fault), families (4, 6, both or neither) and msg. They cover sessions, pools, "
                   "filters, passwords and settings. The collection's page on the guard lists the codes."},
                  {"summary", "dict",
                   "nodes, bgp_nodes (those with a BGP address), mesh, as_number, route_reflectors (their names), "
                   "outside_routers, sessions, ipv4_sessions and ipv6_sessions. A session between two nodes counts on "
                   "each."},
                  {"diagram", "str", "Mermaid text, in which like nodes share a box."},
                  {"expectation", "str",
                   "Every node's expected sessions in compact form, for the option of calico_bgp_info with that name. "
                   "Its format may change with any release.",
                   "expectation is true", "1.1.0"}},
      .run = run_topology_info,
  };
}

}  // namespace tortie
