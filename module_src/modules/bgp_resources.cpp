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
    return kubernetes->list_texts(kinds::node, {"metadata", "name"});
  } catch (const Error& error) {
    task.journal.warn(fmt::format("Stale Nodes were not looked for: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace

topology::Resources read_bgp_resources(Task& task, Datastore& store, const Deadline& deadline,
                                       const std::vector<Change>& changes) {
  topology::Resources resources = topology::read_resources(store, task.journal, changes);
  // Last, so that a node that joins in between is not taken for a stale one.
  const std::string endpoint = task.journal.endpoint();
  resources.kubernetes_nodes = kubernetes_node_names(task, deadline.within(deadline.remaining() / 2));
  task.journal.answered(endpoint);
  return resources;
}

void look_for_stale_nodes(Task& task, const std::string& kubeconfig) {
  if (kubeconfig.empty() || task.connection().type != DatastoreType::etcdv3) {
    return;
  }
  Json options = read_connection_options(Json::object(), task.journal);
  for (const auto& option : options.items()) {
    option.value() = task.option(option.key());
  }
  options.update({{"datastore_type", name_of(DatastoreType::etcdv3)}, {"kubeconfig", kubeconfig}});
  task.use_connection(std::move(options));
}

}  // namespace tortie
