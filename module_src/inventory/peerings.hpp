#pragma once

#include <optional>
#include <vector>

#include "base/journal.hpp"
#include "calico/kinds/kinds.hpp"
#include "inventory/hosts.hpp"

namespace tortie {

/// One object that the inventory asks for.
struct Wanted {
  /// A merge patch on a Node or a BGPPeer, in projectcalico.org/v3 form.
  Json definition;
  /// The host that it belongs to, or null when it is cluster-wide.
  const InventoryHost* host = nullptr;
  const Kind* kind = &kinds::bgp_peer;

  [[nodiscard]] const std::string& name() const { return text_at(definition, {"metadata", "name"}); }
  [[nodiscard]] bool is_node() const { return kind == &kinds::node; }
  [[nodiscard]] bool selected() const { return host == nullptr || host->selected; }
};

/// Throws `invalid_argument`, or with `instead` warns and adds that.
void refuse_or_warn(const std::string& problem, std::string_view instead, Journal& journal);

/// Group labels, and the BGPPeers of the reflectors. `catch_all` decides on peer-to-rrs; unset, the hosts do.
std::vector<Wanted> reflector_peerings(const std::vector<InventoryHost>& hosts, std::optional<bool> catch_all);

/// The Nodes' AS numbers, and the BGPPeers of outside routers. With `lenient`, an item that Kubespray passes over is
/// left out.
std::vector<Wanted> router_peerings(const std::vector<InventoryHost>& hosts, bool lenient, Journal& journal);

/// What makes each reflector one: its cluster ID and labels.
std::vector<Wanted> reflector_nodes(const std::vector<InventoryHost>& hosts);

}  // namespace tortie
