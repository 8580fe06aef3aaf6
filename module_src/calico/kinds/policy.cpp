// Policy, and what it selects and names.

#include "calico/kinds/kinds.hpp"

namespace tortie {

constinit const Kind kinds::tier{
    .name = "Tier",
    .plural = "tiers",
};

constinit const Kind kinds::host_endpoint{
    .name = "HostEndpoint",
    .plural = "hostendpoints",
    .aliases = "hep heps",
};

constinit const Kind kinds::global_network_policy{
    .name = "GlobalNetworkPolicy",
    .plural = "globalnetworkpolicies",
    .aliases = "gnp gnps",
    .storage = {.is_tiered = true},
};

constinit const Kind kinds::global_network_set{
    .name = "GlobalNetworkSet",
    .plural = "globalnetworksets",
    .aliases = "gnetsets gns",
};

constinit const Kind kinds::network_policy{
    .name = "NetworkPolicy",
    .plural = "networkpolicies",
    .aliases = "policy policies np pol pols",
    .namespaced = true,
    .storage = {.is_tiered = true},
};

constinit const Kind kinds::network_set{
    .name = "NetworkSet",
    .plural = "networksets",
    .aliases = "netsets",
    .namespaced = true,
};

constinit const Kind kinds::staged_global_network_policy{
    .name = "StagedGlobalNetworkPolicy",
    .plural = "stagedglobalnetworkpolicies",
    .aliases = "sgnp sgnps",
    .storage = {.is_tiered = true},
};

constinit const Kind kinds::staged_kubernetes_network_policy{
    .name = "StagedKubernetesNetworkPolicy",
    .plural = "stagedkubernetesnetworkpolicies",
    .aliases = "stagedkubernetespolicy stagedkubernetespolicies sknp skpol skpols",
    .namespaced = true,
};

constinit const Kind kinds::staged_network_policy{
    .name = "StagedNetworkPolicy",
    .plural = "stagednetworkpolicies",
    .aliases = "stagedpolicy stagedpolicies snp spol spols",
    .namespaced = true,
    .storage = {.is_tiered = true},
};

}  // namespace tortie
