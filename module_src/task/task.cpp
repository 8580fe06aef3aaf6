#include "task/task.hpp"

#include <algorithm>

#include "connection/resolve.hpp"

namespace tortie {

Task::Task(ModuleOptions options, Mode run_mode, Deadline run_deadline, Result& run_result, Journal& run_journal)
    : mode(run_mode),
      deadline(std::move(run_deadline)),
      result(run_result),
      journal(run_journal),
      options_(std::move(options.values)),
      has_timeout_(options.has_timeout) {}

const Connection& Task::connection() {
  if (!connection_) {
    journal.doing("reading the credentials");
    connection_ = resolve_connection(options_, journal);
    const std::string endpoint =
        connection_->endpoints.empty() ? connection_->discovery_domain : connection_->endpoints.front().text();
    journal.set_connection(
        {{"datastore_type", name_of(connection_->type)}, {"endpoint", endpoint}, {"source", connection_->source}});
    if (!connection_->api_group.empty()) {
      journal.learned("api_group", connection_->api_group);
    }
  }
  return *connection_;
}

std::optional<Connection> Task::kubernetes_beside_etcd() {
  return connection().type == DatastoreType::etcdv3 ? resolve_kubernetes_beside_etcd(options_, journal) : std::nullopt;
}

Datastore& Task::store() {
  if (!store_) {
    store_ = open_datastore(connection(), store_deadline, journal);
  }
  return *store_;
}

Json Task::checked_connection(Json options) const {
  if (!options.is_object() && !options.is_null()) {
    throw Error(ErrorKind::invalid_argument,
                "the connection must be a dict, not " + std::string(type_word(options)) + ".");
  }
  if (dig(options, {"request_timeout"}).is_null()) {
    options["request_timeout"] = option("request_timeout");
  }
  Json checked = read_connection_options(std::move(options), journal);
  checked.erase("timeout");
  return checked;
}

void Task::use_connection(Json options) {
  options_.update(checked_connection(std::move(options)));
  store_.reset();
  connection_.reset();
  journal.set_connection(nullptr);
}

Connection Task::resolve(Json options) const {
  journal.doing("reading the credentials");
  return resolve_connection(checked_connection(std::move(options)), journal);
}

void Task::allow(double seconds) const {
  if (!has_timeout_) {
    deadline.extend_to(std::min(seconds, longest_timeout));
  }
}

}  // namespace tortie
