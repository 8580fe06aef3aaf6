#pragma once

#include <string>
#include <vector>

#include "inventory/inventory.hpp"

namespace tortie {

/// What an inventory says about one host's BGP. An empty text is an unset variable.
struct InventoryHost {
  std::string name;
  std::string node;
  bool reflector = false;
  bool first_control_plane = false;
  bool peer_with_router = false;
  /// Whether this run writes the host's own objects.
  bool selected = false;
  /// Whether variables that we can't see from this play may give it more peers.
  bool uncertain = false;
  /// Whether its routers, a reflector's IDs or its AS number will only be known in its own turn.
  bool routers_unknown = false;
  bool ids_unknown = false;
  bool as_unknown = false;
  /// Whether `local_as` counts beside reflectors too, where Kubespray ignores it.
  bool as_with_reflectors = false;
  std::string cluster_id;
  std::string rr_id;
  std::string group_id;
  Json local_as;
  Json peers;
};

/// Every host of the cluster. Throws `invalid_argument` when a value has the wrong shape, or two hosts are one Node.
std::vector<InventoryHost> cluster_hosts(const Inventory& inventory);
/// The same, from calico_peering_plan's option `hosts`.
std::vector<InventoryHost> read_inventory_hosts(const Json& hosts);

/// Whether nodes are to peer with reflectors: as `setting` says, or else whether there are any.
bool wants_reflectors(const Inventory& inventory, const Value& setting);

}  // namespace tortie
