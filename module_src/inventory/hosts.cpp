#include "inventory/hosts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tortie {
namespace {

InventoryHost read_inventory_host(const Json& given) {
  InventoryHost host;
  host.name = variable_text(dig(given, {"name"}), "A host's name");
  if (host.name.empty()) {
    throw Error(ErrorKind::invalid_argument, "Every item of hosts needs a name.");
  }
  const auto text = [&](std::string_view key) {
    return variable_text(dig(given, {key}), fmt::format("Host {}: {}", quote(host.name), key));
  };
  const auto flag = [&](std::string_view key) {
    const std::string value = text(key);
    const auto parsed = parse_boolean(value.empty() ? "false" : value);
    if (!parsed) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("Host {}: {} is {}, and must be true or false.", quote(host.name), key, quote(value)));
    }
    return *parsed;
  };
  host.node = text("node").empty() ? host.name : text("node");
  host.reflector = flag("reflector");
  host.first_control_plane = flag("first_control_plane");
  host.peer_with_router = flag("peer_with_router");
  host.selected = flag("selected");
  host.uncertain = flag("uncertain");
  host.as_with_reflectors = flag("as_with_reflectors");
  host.cluster_id = text("cluster_id");
  host.rr_id = text("calico_rr_id");
  host.group_id = text("calico_group_id");
  host.local_as = text("local_as").empty() ? Json() : given.at("local_as");
  host.peers = dig(given, {"peers"});
  return host;
}

InventoryHost cluster_host(const Inventory& inventory, const std::string& name,
                           const std::set<std::string>& reflectors) {
  InventoryHost host;
  const auto read = [&](std::string_view key) {
    Value value = inventory.value(key, name);
    host.uncertain = host.uncertain || value.in_doubt;
    return value;
  };
  host.name = name;
  host.reflector = reflectors.contains(name) && inventory.value("reflector_state", name).text() != "absent";
  host.node = inventory.node_of(name, reflectors.contains(name) ? "reflector_node_name" : "node_name");
  host.first_control_plane = name == inventory.first;
  host.cluster_id = inventory.value("cluster_id", name).text();
  host.rr_id = inventory.value("rr_id", name).text();
  host.group_id = inventory.value("group_id", name).text();
  Value local_as = inventory.value("local_as", name);
  host.as_unknown = local_as.in_doubt;
  host.as_with_reflectors = local_as.variable != "local_as";
  if (!local_as.text().empty()) {
    host.local_as = std::move(local_as.json);
  }
  host.peer_with_router = read("with_routers").flag();
  if (Value peers = read("peers"); !peers.json.empty() && peers.json != "" && peers.json != false) {
    host.peers = std::move(peers.json);
  }
  const auto unknown = [&](std::string_view key) { return inventory.is_yet_unknown(key, name); };
  host.routers_unknown = unknown("with_routers") || (host.peer_with_router && unknown("peers"));
  host.ids_unknown = host.reflector && (unknown("rr_id") || unknown("group_id"));
  host.as_unknown = host.as_unknown || unknown("local_as");
  host.uncertain = host.uncertain || host.routers_unknown;
  return host;
}

std::vector<InventoryHost> with_distinct_nodes(std::vector<InventoryHost> hosts) {
  std::map<std::string, std::string> host_of_node;
  for (const InventoryHost& host : hosts) {
    if (const auto [other, first] = host_of_node.emplace(host.node, host.name); !first) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("Hosts {} and {} are both Node {}. Give each its own kube_override_hostname.",
                              quote(other->second), quote(host.name), quote(host.node)));
    }
  }
  return hosts;
}

}  // namespace

std::vector<InventoryHost> cluster_hosts(const Inventory& inventory) {
  inventory.require_whole();
  const std::set<std::string> reflectors(inventory.reflectors.begin(), inventory.reflectors.end());
  const Value chosen = inventory.value("peering_hosts");
  const Strings listed = chosen.list();
  const std::set<std::string> selected(listed.begin(), listed.end());
  const bool peers_from_play = inventory.comes_from_play("peers");
  const bool from_outside = inventory.is_from_outside();
  std::vector<InventoryHost> hosts;
  for (const std::string& name : inventory.members) {
    InventoryHost& host = hosts.emplace_back(cluster_host(inventory, name, reflectors));
    host.selected = chosen.is_set ? selected.contains(name) : from_outside || inventory.in_batch(name);
    host.uncertain = host.uncertain || (peers_from_play && !from_outside && !inventory.in_batch(name));
  }
  return with_distinct_nodes(std::move(hosts));
}

std::vector<InventoryHost> read_inventory_hosts(const Json& hosts) {
  std::vector<InventoryHost> result;
  std::transform(hosts.begin(), hosts.end(), std::back_inserter(result), read_inventory_host);
  return with_distinct_nodes(std::move(result));
}

bool wants_reflectors(const Inventory& inventory, const Value& setting) {
  return setting.is_set ? setting.is_true() : !inventory.reflectors.empty();
}

}  // namespace tortie
