#include "modules/bgp_resources.hpp"

#include <fmt/format.h>

namespace tortie {
namespace {

std::optional<Strings> kubernetes_node_names(Task& task, const Deadline& deadline) {
  try {
    const auto connection = task.kubernetes_beside_etcd();
    if (!connection) {
      return std::nullopt;
    }
    const auto kubernetes = open_datastore(*connection, deadline, task.journal);
    // One attempt, so that an API server that is down costs a warning and not the rest of the deadline.
    kubernetes->probe();
    const auto name_only = [](Json& node) {
      node = std::string(text_at(node, {"metadata", "name"}));
      return true;
    };
    return Json(kubernetes->list(kind_named("Node"), "", name_only)).get<Strings>();
  } catch (const Error& error) {
    task.journal.warn(fmt::format("Stale Nodes were not looked for: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace

topology::Resources read_bgp_resources(Task& task, Datastore& store, const Deadline& deadline) {
  const auto trimmed = [](Json& node) {
    topology::trim_node(node);
    return true;
  };
  topology::Resources resources;
  resources.peers = store.list_all(kind_named("BGPPeer"));
  resources.configurations = store.list_all(kind_named("BGPConfiguration"));
  resources.pools = store.list_all(kind_named("IPPool"));
  resources.nodes = store.list(kind_named("Node"), "", trimmed);
  // Last, so that a node that joins in between is not taken for a stale one.
  const std::string endpoint = task.journal.endpoint();
  resources.kubernetes_nodes = kubernetes_node_names(task, deadline.within(deadline.remaining() / 2));
  task.journal.answered(endpoint);
  return resources;
}

}  // namespace tortie
