#pragma once

#include "bgp/bird/briefing.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// Each has the hosts of the batch that are to be looked at, and no times yet.
bird::Briefing brief_gate(const Inventory& inventory);
bird::Briefing brief_migration(const Inventory& inventory);
bird::Briefing brief_doctor(const Inventory& inventory);

/// Starts a round of waiting at `now`, on the controller's clock. Each is as long as all before it, and at least
/// `shortest`. In check mode nothing has really been restarted, so there is one short round.
void start_round(bird::Briefing& briefing, double now, double shortest, bool check_mode);

/// The seconds that a round's read may take: half of what is left, within bounds.
double seconds_to_read(const bird::Briefing& briefing, double now, double most);

/// With etcd only Kubernetes can tell that a Node is stale. The kubeconfig for that, or "".
std::string stale_node_kubeconfig(const Inventory& inventory);

}  // namespace tortie
