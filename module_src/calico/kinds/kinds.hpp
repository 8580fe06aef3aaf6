#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie {

inline constexpr std::string_view calico_api_version = "projectcalico.org/v3";
/// The annotation in which Calico lists, as JSON, the labels that a Node has from Kubernetes.
inline constexpr std::string_view kube_labels_key = "projectcalico.org/kube-labels";

struct WriteRules;

/// All that is particular to a kind of Calico resource. There is one instance of each, so compare addresses.
struct Kind {
  /// How its stored form departs from that of an ordinary resource.
  struct Storage {
    /// In Kubernetes it is a view of the core Node, and has no CRD. Deleting that would remove the node itself.
    bool is_kubernetes_node = false;
    /// Calico before v3.32 stores its name behind its tier's, as default.NAME.
    bool is_tiered = false;
    /// Its plural in crd.projectcalico.org/v1, where that differs.
    std::string_view v1_plural = {};
    /// Its name there, likewise.
    std::string_view v1_name = {};
    /// Gives a resource that was read from that group v3's field types.
    void (*from_v1)(Json& resource) = nullptr;
    /// The reverse, on a spec that is to be written there.
    void (*to_v1)(Json& spec) = nullptr;
    /// The prefix of its etcd keys, where they are not under /calico/resources/. Their values are bare specs.
    std::string_view etcd_prefix = {};
    /// Completes such a spec from the rest of its key, and gives the object's name; "" for another kind's key.
    std::string (*from_etcd)(const Strings& key_parts, Json& spec) = nullptr;
    /// The reverse: leaves the value to store in `spec`, and gives the rest of the key.
    std::string (*to_etcd)(Json& spec) = nullptr;
    /// Whether a stored spec lacks what would show the addresses in use, and so must not be taken at its word.
    bool (*is_damaged)(const Json& spec) = nullptr;
  };

  std::string_view name;
  /// In lower case, as in URLs and etcd keys.
  std::string_view plural;
  /// calicoctl's short names, separated by spaces.
  std::string_view aliases = {};
  bool namespaced = false;
  Storage storage = {};
  /// Null for a kind that we only read.
  const WriteRules* rules = nullptr;
  /// For such a kind, what else writes it.
  std::string_view other_writer = "Use calicoctl, or kubectl with Calico's API server.";

  [[nodiscard]] bool writable() const { return rules != nullptr; }
  /// Whether its schema differs between releases, so that the cluster's has to be consulted.
  [[nodiscard]] bool has_crd() const { return !storage.is_kubernetes_node; }
};

/// The records, for code that needs a particular kind. kinds.cpp lists them for all_kinds().
namespace kinds {

extern const Kind node, bgp_peer, bgp_configuration, bgp_filter, felix_configuration, ip_pool, ip_reservation;
extern const Kind calico_node_status, cluster_information, kube_controllers_configuration;
extern const Kind block_affinity, ipam_block, ipam_configuration, ipam_handle;
extern const Kind tier, host_endpoint, global_network_policy, global_network_set, network_policy, network_set;
extern const Kind staged_global_network_policy, staged_kubernetes_network_policy, staged_network_policy;

}  // namespace kinds

/// Node, and every projectcalico.org/v3 kind that has a CRD.
std::span<const std::reference_wrapper<const Kind>> all_kinds();

/// By name, plural or alias, in any letter case. Throws `invalid_argument`, with a suggestion.
const Kind& kind_named(std::string_view text);

/// Whether `name` is a lower-case DNS subdomain, and so safe in a URL and in an etcd key.
bool is_valid_name(std::string_view name);

/// A v3 definition that only names an object.
Json bare_definition(const Kind& kind, std::string_view name);
/// The same, with a spec.
Json definition_of(const Kind& kind, std::string_view name, Json spec = Json::object());

/// Which object.
struct Ref {
  const Kind* kind = nullptr;
  std::string name;
  std::string in_namespace;
  /// For a kind with an `etcd_prefix`, the rest of its key. Without it, reading the object takes a list.
  std::string key_suffix = {};

  /// "BGPPeer rr-mesh" or "NetworkPolicy web/allow", to begin a message with.
  [[nodiscard]] std::string label() const;
};

}  // namespace tortie
