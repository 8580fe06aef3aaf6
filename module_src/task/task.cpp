#include "task/task.hpp"

#include "connection/resolve.hpp"

namespace tortie {

Task::Task(Json options, Mode run_mode, Deadline run_deadline, Result& run_result, Journal& run_journal)
    : mode(run_mode),
      deadline(std::move(run_deadline)),
      result(run_result),
      journal(run_journal),
      options_(std::move(options)) {}

const Connection& Task::connection() {
  if (!connection_) {
    journal.doing("reading the credentials");
    connection_ = resolve_connection(options_, journal);
    const std::string endpoint =
        connection_->endpoints.empty() ? connection_->discovery_domain : connection_->endpoints.front().text();
    result.set(
        "connection",
        {{"datastore_type", name_of(connection_->type)}, {"endpoint", endpoint}, {"source", connection_->source}});
  }
  return *connection_;
}

std::optional<Connection> Task::kubernetes_beside_etcd() {
  return connection().type == DatastoreType::etcdv3 ? resolve_kubernetes_beside_etcd(options_, journal) : std::nullopt;
}

Datastore& Task::store() {
  if (!store_) {
    store_ = open_datastore(connection(), deadline, journal);
  }
  return *store_;
}

}  // namespace tortie
