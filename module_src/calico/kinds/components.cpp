// What Calico's own components report.

#include "calico/kinds/kinds.hpp"

namespace tortie {

// calicoctl learns this kind only in v3.33.
constinit const Kind kinds::calico_node_status{
    .name = "CalicoNodeStatus",
    .plural = "caliconodestatuses",
    .aliases = "nodestatus nodestatuses",
    .other_writer = "Use kubectl.",
};

constinit const Kind kinds::cluster_information{
    .name = "ClusterInformation",
    .plural = "clusterinformations",
    .aliases = "clusterinfo clusterinfos",
    .other_writer = "calico-node keeps it, and calicoctl doesn't write it either.",
};

}  // namespace tortie
