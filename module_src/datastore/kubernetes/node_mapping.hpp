#pragma once

#include "base/journal.hpp"

namespace tortie {

/// Where a Node's IPIP tunnel address comes from: calicoctl's `usePodCIDR` derives it.
enum class TunnelAddress { annotation, pod_cidr };

/// The Calico Node that a Kubernetes Node stands for. Follows Calico's K8sNodeToCalico: a bad value reads as unset.
Json node_from_kubernetes(Json raw, TunnelAddress tunnel, Journal& journal);

/// `raw` with only those annotations edited that differ between the Calico Nodes `before` and `after`.
Json node_to_kubernetes(Json raw, const Json& before, const Json& after);

/// A copy of only what the two functions above look at. Most of a Node is images and conditions.
Json mapped_part_of_node(const Json& raw);

/// The same choice, made while a Node or a NodeList is parsed.
bool matters_in_node(size_t depth, std::string_view key);
bool matters_in_node_list(size_t depth, std::string_view key);

}  // namespace tortie
