#include "inventory/reflector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bgp/topology/harm.hpp"
#include "calico/values/address.hpp"
#include "inventory/peering_harm.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {
namespace {

std::string checked_cluster_id(const Inventory& inventory, const std::string& host) {
  const Value id = inventory.value("cluster_id", host);
  if (id.text().empty()) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("Route reflector {} has no cluster ID. Set cluster_id (or calico_route_reflector_cluster_id) "
                    "on it to an IPv4 address, such as 1.0.0.1.",
                    host));
  }
  if (const auto address = parse_address(id.text()); !address || address->family != 4) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("Route reflector {}: {} must be an IPv4 address such as 1.0.0.1, not {}.", host,
                            id.variable, quote(id.text())));
  }
  return id.text();
}

Json reflector_labels(const Inventory& inventory, const std::string& host) {
  const Value more = inventory.value("reflector_labels");
  if (!more.json.is_object() && !more.json.is_null() && more.json != "") {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} is {}, and must be a dict.", more.variable, type_word(more.json)));
  }
  Json labels = more.json.is_object() ? more.json : Json::object();
  labels["i-am-a-route-reflector"] = "true";
  if (const std::string id = inventory.value("reflector_id", host).text(); !id.empty()) {
    labels["calico-rr-id"] = id;
  }
  return labels;
}

}  // namespace

WantedReflector wanted_reflector(const Inventory& inventory) { return wanted_reflector(inventory, inventory.current); }

WantedReflector wanted_reflector(const Inventory& inventory, const std::string& host) {
  const Value state = inventory.value("reflector_state", host);
  if (state.in_doubt) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} can't be evaluated for host {}. Print it with the debug module to see why.",
                            state.variable, quote(host)));
  }
  WantedReflector wanted{.present = state.one_of({"present", "absent"}) == "present",
                         .node = inventory.node_of(host, "reflector_node_name")};
  Json labels = reflector_labels(inventory, host);
  if (!wanted.present) {
    labels["calico-rr-id"] = nullptr;
    std::fill(labels.begin(), labels.end(), nullptr);
  }
  const Json id = wanted.present ? Json(checked_cluster_id(inventory, host)) : Json();
  wanted.definition = definition_of(kinds::node, wanted.node, {{"bgp", {{"routeReflectorClusterID", id}}}});
  wanted.definition["metadata"]["labels"] = std::move(labels);
  return wanted;
}

bool acts_for_all_reflectors(const Inventory& inventory) {
  const std::string& host = inventory.current;
  // With a node name, the play stands in for that one Node.
  return inventory.is_from_outside() && inventory.node_of(host, "reflector_node_name") == host &&
         (host == "localhost" || !inventory.value("cluster_id").is_set);
}

bool promotes_some_groups(const Inventory& inventory) {
  const auto is_left_out = [&](const std::string& host) {
    return !inventory.in_batch(host) && inventory.value("reflector_state", host).text() != "absent";
  };
  return !inventory.value("group_id").text().empty() && !inventory.value("reflector_id").text().empty() &&
         holds_back(inventory.on_harm()) && std::ranges::any_of(inventory.reflectors, is_left_out);
}

bool batch_needs_bridge(const Inventory& inventory, PeeringState state) {
  for (const Json* definition : inventory.notes("predicted")) {
    state.assume(*definition);
  }
  std::vector<Json> promotions(1, wanted_reflector(inventory).definition);
  for (const std::string& host : inventory.reflectors) {
    // One without a cluster ID fails in its own turn.
    if (inventory.in_batch(host) && inventory.value("reflector_state", host).text() == "present" &&
        parse_address(inventory.value("cluster_id", host).text())) {
      promotions.push_back(wanted_reflector(inventory, host).definition);
    }
  }
  return needs_bridge(state, promotions);
}

Json leaving_note(const WantedReflector& wanted, bool is_leaving) {
  return {{"node", wanted.node}, {"definition", is_leaving ? wanted.definition : Json()}};
}

void check_reflector_removal(const Inventory& inventory, const std::vector<WantedReflector>& leaving, Datastore& store,
                             Journal& journal) {
  std::map<std::string, Json> announced;
  for (const Json* note : inventory.notes("leaving")) {
    announced[text_at(*note, {"node"})] = dig(*note, {"definition"});
  }
  for (const WantedReflector& wanted : leaving) {
    announced[wanted.node] = wanted.definition;
  }
  Strings names;
  std::vector<Json> definitions;
  for (const auto& [name, definition] : announced) {
    if (!definition.is_null()) {
      names.push_back(name);
      definitions.push_back(definition);
    }
  }
  const topology::ReflectorRemoval removal = topology::assess_reflector_removal(
      topology::read_resources(store, journal), read_changes(definitions, State::present, UnknownFields::refuse));
  if (!removal.cut_off.empty() || !removal.mesh_or_reflector_remains) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("Without {}, {}. The Node was not changed. Run tortie.calico.migrate_to_mesh, or add another "
                    "reflector for the same nodes first.",
                    join(names, ", "),
                    removal.cut_off.empty() ? "no route reflector would remain, and the node-to-node mesh is off"
                                            : "routes would be lost on " + first_few(removal.cut_off, ", ")));
  }
  for (const WantedReflector& wanted : leaving) {
    if (std::ranges::count(removal.stranded, wanted.node) == 0) {
      continue;
    }
    journal.warn(fmt::format(
        "As an ordinary node, {} lacks routes to other nodes. If it stays in the cluster, put it in a group that has a "
        "reflector.",
        wanted.node));
  }
}

}  // namespace tortie
