#pragma once

#include "datastore/datastore.hpp"
#include "datastore/kubernetes/api.hpp"
#include "datastore/kubernetes/api_group.hpp"
#include "datastore/kubernetes/core.hpp"
#include "datastore/kubernetes/crd_mapping.hpp"
#include "datastore/kubernetes/node_mapping.hpp"
#include "datastore/paging.hpp"

namespace tortie {

/// Calico's objects as custom resources, and its Nodes as annotations on Kubernetes Nodes.
class KubernetesStore final : public Datastore {
 public:
  KubernetesStore(const Connection& connection, const Deadline& deadline, Journal& journal);

  std::optional<Stored> get(const Ref& ref) override;
  std::vector<Json> list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override;
  Listing list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) override;
  void probe() override;
  [[nodiscard]] Json certificates() const override { return api_.certificates(); }
  KubernetesCore* core() override { return &core_; }

  [[nodiscard]] Stored forecast(const Ref& ref, const std::optional<Stored>& current, Json resource) const override;
  std::optional<Json> rehearse(const Ref& ref, const std::optional<Stored>& current, const Json& resource) override;
  std::optional<Error> size_refusal(const Ref& ref, const std::optional<Stored>& current,
                                    const Json& resource) override;
  [[nodiscard]] bool is_native() const override { return groups_.assumed() == CrdGroup::native; }
  NamespaceState namespace_state(const std::string& name) override;
  Written create(const Ref& ref, const Json& resource) override;
  Written replace(const Ref& ref, const Stored& current, const Json& resource) override;
  Written remove(const Ref& ref, const Stored& current) override;

 private:
  /// What a 404 means.
  enum class Missing { object, crd };
  /// What a list is for. A write needs the whole object, and most of a Node is of no other use.
  enum class Purpose { reading, writing };

  std::string collection(const Kind& kind, const std::string& in_namespace);
  std::string path_of(const Ref& ref);
  Missing missing(const Kind& kind, const Reply& reply);
  Reply read(const Kind& kind, const std::function<Request()>& request);

  [[nodiscard]] Json converted(const Kind& kind, Json raw) const;
  [[nodiscard]] Stored stored_from(const Kind& kind, Json raw, Purpose purpose) const;
  Page page(const Kind& kind, const std::string& in_namespace, Purpose purpose, const std::string& cursor, size_t size);
  Listing pages(const Kind& kind, const std::string& in_namespace, Purpose purpose, const ListFilter& keep);
  void check_not_found(const Ref& ref, const Reply& reply);
  [[nodiscard]] Json raw_to_write(const Ref& ref, const std::optional<Stored>& current, const Json& resource,
                                  const StoredName& new_name) const;
  std::optional<Stored> get_exactly(const Ref& ref);
  Request write_request(const Ref& ref, const std::optional<Stored>& current, const Json& resource);
  Written write(const Ref& ref, const Request& request);

  KubernetesApi api_;
  Deadline deadline_;
  Journal& journal_;
  TunnelAddress tunnel_;
  GroupChooser groups_;
  ApiCore core_{api_, deadline_};
};

}  // namespace tortie
