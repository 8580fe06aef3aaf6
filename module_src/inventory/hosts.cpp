#include "inventory/hosts.hpp"

#include <fmt/format.h>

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
  host.cluster_id = text("cluster_id");
  host.rr_id = text("calico_rr_id");
  host.group_id = text("calico_group_id");
  host.local_as = text("local_as").empty() ? Json() : given.at("local_as");
  host.peers = dig(given, {"peers"});
  return host;
}

}  // namespace

std::string variable_text(const Json& value, const std::string& what) {
  if (value.is_structured()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is {}, and must be one value.", what, type_word(value)));
  }
  if (value.is_string()) {
    return value.get<std::string>();
  }
  if (value.is_boolean()) {
    return value == true ? "True" : "False";
  }
  return value.is_null() ? "" : to_text(value);
}

std::vector<InventoryHost> read_inventory_hosts(const Json& hosts) {
  std::vector<InventoryHost> result;
  std::map<std::string, std::string> host_of_node;
  for (const Json& given : hosts) {
    const InventoryHost& host = result.emplace_back(read_inventory_host(given));
    if (const auto [other, first] = host_of_node.emplace(host.node, host.name); !first) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("Hosts {} and {} are both Node {}. Give each its own kube_override_hostname.",
                              quote(other->second), quote(host.name), quote(host.node)));
    }
  }
  return result;
}

}  // namespace tortie
