#pragma once

#include <functional>
#include <optional>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

/// The few questions about Kubernetes' own objects that Calico's health depends on. Any number of threads may ask.
class KubernetesCore {
 public:
  virtual ~KubernetesCore() = default;

  /// The names of a Secret's keys, and never its values. Nothing when there is no such Secret.
  virtual std::optional<Strings> secret_keys(const std::string& in_namespace, const std::string& name) = 0;
  /// Whether a service account may list that one Secret of its namespace, which is how confd reads it.
  virtual bool may_list_secret(const std::string& in_namespace, const std::string& account,
                               const std::string& name) = 0;
  /// One value of a ConfigMap, or "".
  virtual std::string config_value(const std::string& in_namespace, const std::string& name, std::string_view key) = 0;
  /// Shows every Pod, with little more than its names and addresses, and keeps none. One may be shown twice.
  virtual void each_pod(const std::function<void(const Json& pod)>& see) = 0;
  /// NAMESPACE/NAME of every Service.
  virtual Strings service_names() = 0;
  /// The address and port of all that is behind a Service, ready or not.
  virtual std::vector<std::pair<std::string, uint16_t>> service_backends(const std::string& in_namespace,
                                                                         const std::string& name) = 0;
  /// Nothing when there is no such namespace.
  virtual std::optional<Json> namespace_labels(const std::string& name) = 0;
};

}  // namespace tortie
