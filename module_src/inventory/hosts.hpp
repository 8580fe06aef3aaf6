#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"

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
  std::string cluster_id;
  std::string rr_id;
  std::string group_id;
  Json local_as;
  Json peers;
};

/// A scalar as a template would print it, or "" for null. Throws `invalid_argument` for a list or a dict.
std::string variable_text(const Json& value, const std::string& what);

/// Throws `invalid_argument` when a value has the wrong shape, or when two hosts are one Node.
std::vector<InventoryHost> read_inventory_hosts(const Json& hosts);

}  // namespace tortie
