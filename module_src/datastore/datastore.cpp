#include "datastore/datastore.hpp"

#include "datastore/etcd/store.hpp"
#include "datastore/kubernetes/store.hpp"

namespace tortie {

Strings Datastore::list_texts(const Kind& kind, JsonPath field) {
  const auto field_only = [&](Json& resource) {
    resource = std::string(text_at(resource, field));
    return true;
  };
  return Json(list(kind, "", field_only)).get<Strings>();
}

Strings Datastore::ipam_blocks() {
  Strings cidrs;
  const Listing listing = list_stored(kinds::ipam_block, "", [&](const Json& block) {
    cidrs.push_back(text_at(block, {"spec", "cidr"}));
    return false;
  });
  for (const Unreadable& block : listing.unreadable) {
    cidrs.push_back(text_at(block.spec, {"cidr"}));
    if (cidrs.back().empty()) {
      throw block.cause.about(block.ref.label());
    }
  }
  return cidrs;
}

std::optional<Version> Datastore::read_version() {
  const Ref ref{&kinds::cluster_information, "default"};
  try {
    const auto stored = get(ref);
    return stored ? parse_version(text_at(stored->resource, {"spec", "calicoVersion"})) : std::nullopt;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::forbidden) {
      return std::nullopt;
    }
    throw error.about(ref.label());
  }
}

std::optional<Version> Datastore::version() {
  const std::scoped_lock lock(version_mutex_);
  if (!version_) {
    version_.emplace(read_version());
  }
  return *version_;
}

std::unique_ptr<Datastore> open_datastore(const Connection& connection, const Deadline& deadline, Journal& journal) {
  if (connection.type == DatastoreType::etcdv3) {
    return std::make_unique<EtcdStore>(connection, deadline, journal);
  }
  return std::make_unique<KubernetesStore>(connection, deadline, journal);
}

}  // namespace tortie
