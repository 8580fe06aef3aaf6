#include "inventory/reflector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bgp/topology/harm.hpp"
#include "calico/values/address.hpp"
#include "inventory/peering_plan.hpp"

namespace tortie {
namespace {

std::string checked_cluster_id(const Inventory& inventory) {
  const Value id = inventory.value("cluster_id");
  if (id.text().empty()) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("Route reflector {} has no cluster ID. Set cluster_id (or calico_route_reflector_cluster_id) "
                    "on it to an IPv4 address, such as 1.0.0.1.",
                    inventory.current));
  }
  if (const auto address = parse_address(id.text()); !address || address->family != 4) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("Route reflector {}: {} must be an IPv4 address such as 1.0.0.1, not {}.",
                            inventory.current, id.variable, quote(id.text())));
  }
  return id.text();
}

Json reflector_labels(const Inventory& inventory) {
  const Value more = inventory.value("reflector_labels");
  if (!more.json.is_object() && !more.json.is_null() && more.json != "") {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} is {}, and must be a dict.", more.variable, type_word(more.json)));
  }
  Json labels = more.json.is_object() ? more.json : Json::object();
  labels["i-am-a-route-reflector"] = "true";
  if (const std::string id = inventory.value("reflector_id").text(); !id.empty()) {
    labels["calico-rr-id"] = id;
  }
  return labels;
}

}  // namespace

WantedReflector wanted_reflector(const Inventory& inventory) {
  const Value state = inventory.value("reflector_state");
  if (state.in_doubt) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} can't be evaluated for host {}. Print it with the debug module to see why.",
                            state.variable, quote(inventory.current)));
  }
  WantedReflector wanted{.present = state.one_of({"present", "absent"}) == "present",
                         .node = inventory.node_of(inventory.current, "reflector_node_name")};
  Json labels = reflector_labels(inventory);
  if (!wanted.present) {
    labels["calico-rr-id"] = nullptr;
    std::fill(labels.begin(), labels.end(), nullptr);
  }
  const Json id = wanted.present ? Json(checked_cluster_id(inventory)) : Json();
  wanted.definition = definition_of(kinds::node, wanted.node, {{"bgp", {{"routeReflectorClusterID", id}}}});
  wanted.definition["metadata"]["labels"] = std::move(labels);
  return wanted;
}

Json leaving_note(const WantedReflector& wanted, bool is_leaving) {
  return {{"node", wanted.node}, {"definition", is_leaving ? wanted.definition : Json()}};
}

void check_reflector_removal(const Inventory& inventory, const WantedReflector& wanted, Datastore& store,
                             Journal& journal) {
  std::map<std::string, Json> announced;
  for (const Json* note : inventory.notes("leaving")) {
    announced[text_at(*note, {"node"})] = dig(*note, {"definition"});
  }
  announced[wanted.node] = wanted.definition;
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
  if (std::ranges::count(removal.stranded, wanted.node) > 0) {
    journal.warn(fmt::format(
        "As an ordinary node, {} lacks routes to other nodes. If it stays in the cluster, put it in a group that has a "
        "reflector.",
        wanted.node));
  }
}

}  // namespace tortie
