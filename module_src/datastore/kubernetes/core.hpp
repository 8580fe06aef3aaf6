#pragma once

#include "datastore/kubernetes/api.hpp"
#include "datastore/kubernetes_core.hpp"

namespace tortie {

class ApiCore final : public KubernetesCore {
 public:
  ApiCore(KubernetesApi& api, Deadline deadline) : api_(api), deadline_(std::move(deadline)) {}

  std::optional<Strings> secret_keys(const std::string& in_namespace, const std::string& name) override;
  bool may_list_secret(const std::string& in_namespace, const std::string& account, const std::string& name) override;
  std::string config_value(const std::string& in_namespace, const std::string& name, std::string_view key) override;
  void each_pod(const std::function<void(const Json& pod)>& see) override;
  Strings service_names() override;
  std::vector<std::pair<std::string, uint16_t>> service_backends(const std::string& in_namespace,
                                                                 const std::string& name) override;
  std::optional<Json> namespace_labels(const std::string& name) override;

 private:
  void each_item(Request request, std::string_view kind, const std::function<void(const Json& item)>& see);
  /// Null for a missing object.
  Json fetch(std::string_view plural, const std::string& in_namespace, const std::string& name);
  Json fetch(const std::string& path);

  KubernetesApi& api_;
  Deadline deadline_;
};

}  // namespace tortie
