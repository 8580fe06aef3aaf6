#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tortie {

inline constexpr std::string_view calico_api_version = "projectcalico.org/v3";
/// The annotation in which Calico lists, as JSON, the labels that a Node has from Kubernetes.
inline constexpr std::string_view kube_labels_key = "projectcalico.org/kube-labels";

/// A kind of Calico resource. There is one instance of each, so compare addresses.
struct Kind {
  std::string_view name;
  /// In lower case, as in URLs and etcd keys.
  std::string_view plural;
  /// calicoctl's short names, separated by spaces.
  std::string_view aliases;
  bool namespaced = false;
  bool writable = false;
};

/// Node, and every projectcalico.org/v3 kind that has a CRD.
std::span<const Kind> all_kinds();

/// By name, plural or alias, in any letter case. Throws `invalid_argument`, with a suggestion.
const Kind& kind_named(std::string_view text);

/// Whether `name` is a lower-case DNS subdomain, and so safe in a URL and in an etcd key.
bool is_valid_name(std::string_view name);

/// Which object.
struct Ref {
  const Kind* kind = nullptr;
  std::string name;
  std::string in_namespace;

  /// "BGPPeer rr-mesh" or "NetworkPolicy web/allow", to begin a message with.
  [[nodiscard]] std::string label() const;
};

}  // namespace tortie
