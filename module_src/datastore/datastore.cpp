#include "datastore/datastore.hpp"

#include "datastore/etcd_store.hpp"
#include "datastore/kubernetes_store.hpp"

namespace tortie {

std::unique_ptr<Datastore> open_datastore(const Connection& connection, const Deadline& deadline, Journal& journal) {
  if (connection.type == DatastoreType::etcdv3) {
    return std::make_unique<EtcdStore>(connection, deadline, journal);
  }
  return std::make_unique<KubernetesStore>(connection, deadline, journal);
}

}  // namespace tortie
