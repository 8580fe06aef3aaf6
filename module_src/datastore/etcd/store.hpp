#pragma once

#include "datastore/datastore.hpp"
#include "datastore/etcd/gateway.hpp"
#include "datastore/paging.hpp"

namespace tortie {

/// Calico's objects as JSON values under /calico/resources, written by transactions on their revision.
class EtcdStore final : public Datastore {
 public:
  EtcdStore(const Connection& connection, const Deadline& deadline, Journal& journal);

  std::optional<Stored> get(const Ref& ref) override;
  std::vector<Json> list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override;
  void probe() override;
  [[nodiscard]] Json certificates() const override { return gateway_.certificates(); }

  [[nodiscard]] Stored forecast(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                                Json resource) const override {
    return {std::move(resource)};
  }
  std::optional<Json> rehearse(const Ref& /*ref*/, const std::optional<Stored>& /*current*/,
                               const Json& resource) override {
    return resource;
  }
  Written create(const Ref& ref, const Json& resource) override;
  Written replace(const Ref& ref, const Stored& current, const Json& resource) override;
  Written remove(const Ref& ref, const Stored& current) override;

 private:
  /// Turns one of a range's key-value pairs into an item, or into nothing.
  using Decoder = std::function<std::optional<Json>(const Json& pair)>;

  Json range(const Json& request);
  std::vector<Json> scan(const std::string& prefix, const Decoder& decode, const ListFilter& keep);
  std::vector<Json> list_ipam(const Kind& kind, const ListFilter& keep);
  Written commit(const Ref& ref, const std::string& revision, std::optional<Json> resource);

  EtcdGateway gateway_;
  Deadline deadline_;
  Journal& journal_;
};

}  // namespace tortie
