#pragma once

#include "datastore/datastore.hpp"
#include "datastore/etcd/codec.hpp"
#include "datastore/etcd/gateway.hpp"
#include "datastore/paging.hpp"

namespace tortie {

/// Calico's objects as JSON values under /calico/resources, written by transactions on their revision.
class EtcdStore final : public Datastore {
 public:
  EtcdStore(const Connection& connection, const Deadline& deadline, Journal& journal);

  std::optional<Stored> get(const Ref& ref) override;
  std::vector<Json> list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override;
  Listing list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override;
  void probe() override;
  [[nodiscard]] Json certificates() const override { return gateway_.certificates(); }

  [[nodiscard]] Stored forecast(const Ref& ref, const std::optional<Stored>& current, Json resource) const override;
  std::optional<Json> rehearse(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                               const Json& resource) override {
    return resource;
  }
  std::optional<Error> size_refusal(const Ref& ref, const std::optional<Stored>& current,
                                    const Json& resource) override;
  Written create(const Ref& ref, const Json& resource) override;
  Written replace(const Ref& ref, const Stored& current, const Json& resource) override;
  Written remove(const Ref& ref, const Stored& current) override;

 private:
  Json range(const Json& request);
  std::optional<Stored> get_key(const Kind& kind, const std::string& key);
  Written commit(const std::string& plain_key, const std::string& revision, std::optional<etcd::Entry> entry);

  EtcdGateway gateway_;
  Deadline deadline_;
  Journal& journal_;
};

}  // namespace tortie
