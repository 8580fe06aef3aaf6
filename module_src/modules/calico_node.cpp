#include <fmt/format.h>

#include <algorithm>

#include "calico/values/address.hpp"
#include "modules/ipam_tasks.hpp"
#include "modules/node_write.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"
#include "write/reading.hpp"

namespace tortie {
namespace {

/// The options' names for the fields of spec.bgp.
constexpr std::array<std::pair<const char*, const char*>, 4> node_bgp_options{{
    {"route_reflector_cluster_id", "routeReflectorClusterID"},
    {"as_number", "asNumber"},
    {"ipv4_address", "ipv4Address"},
    {"ipv6_address", "ipv6Address"},
}};

Change node_change(const Task& task) {
  Json node = {{"kind", kinds::node.name}, {"metadata", {{"name", name_option(task, "name")}}}};
  if (const Json& id = task.option("route_reflector_cluster_id"); id.is_string()) {
    const auto address = parse_address(text_at(id, {}));
    if (!address || address->family != 4) {
      throw Error(
          ErrorKind::invalid_argument,
          fmt::format("route_reflector_cluster_id must be an IPv4 address such as 224.0.0.1, not {}. To remove it, "
                      "use unset: [route_reflector_cluster_id].",
                      quote(text_at(id, {}))));
    }
  }
  if (const Json& number = task.option("as_number");
      number.is_string() && !parse_as_number(trim(text_at(number, {})))) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("as_number must be a whole number up to 4294967295, or dotted text such as '1.10', not {}.",
                            quote(text_at(number, {}))));
  }
  const Json& unset = task.option("unset");
  for (const auto& [option, field] : node_bgp_options) {
    const bool removed = std::find(unset.begin(), unset.end(), option) != unset.end();
    if (removed && !task.option(option).is_null()) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} is both set and listed in unset. Keep one.", option));
    }
    if (removed || !task.option(option).is_null()) {
      node["spec"]["bgp"][field] = task.option(option);
    }
  }
  if (!task.option("labels").is_null()) {
    node["metadata"]["labels"] = task.option("labels");
  }
  return read_changes({node}, State::present, UnknownFields::refuse).front();
}

void run_node(Task& task) {
  if (task.text("state") == "absent") {
    for (const char* option : {"route_reflector_cluster_id", "as_number", "labels", "unset"}) {
      if (!task.option(option).empty()) {
        throw Error(ErrorKind::invalid_argument, fmt::format("{} does not go with state: absent. Remove one.", option));
      }
    }
    const std::string& name = name_option(task, "name");
    remove_node(task, IpamAccess(task).cluster, {name, task.flag("force")}, guarding_by_option(task));
    return;
  }
  write_node(task, node_change(task), task.flag("wait") ? MissingNode::wait : MissingNode::fail,
             guarding_by_option(task));
}

}  // namespace

Module calico_node_module() {
  return {
      .name = "calico_node",
      .summary = "Set a Calico Node's route reflector cluster ID, AS number and labels, or remove a node",
      .description = {"Changes an existing Node in one conditional write, and starts again from a fresh read whenever "
                      "another writer gets in between.",
                      "Whatever is not named stays as it is. Nothing is written when nothing differs.",
                      "With state absent it frees a gone node's addresses and blocks, and deletes its own peers, "
                      "settings and endpoints, and on etcd its Node. It never deletes a Kubernetes Node."},
      .writes = true,
      .options =
          {
              {.name = "name", .description = "The Node's name, which is the kubelet's.", .required = true},
              {.name = "route_reflector_cluster_id",
               .description =
                   "An IPv4 address that makes the node a route reflector. The node leaves the full mesh at once."},
              {.name = "as_number", .description = "The node's own AS number, as an integer or as dotted text."},
              {.name = "labels",
               .type = Type::dict,
               .description = "Calico labels to set. A null value removes that label."},
              {.name = "unset",
               .type = Type::list,
               .description = "Fields to remove. Without its addresses a node is in no BGP peering.",
               .choices = {"route_reflector_cluster_id", "as_number", "ipv4_address", "ipv6_address"}},
              {.name = "wait",
               .type = Type::boolean,
               .description = "Wait until timeout for the Node to register. Check mode warns and does not wait.",
               .fallback = "false"},
              {.name = "state",
               .description = "absent removes the node from Calico. It fails with in_use while the Kubernetes Node "
                              "exists, or on etcd without a kubeconfig, while the node has workload endpoints.",
               .fallback = R"("present")",
               .choices = {"present", "absent"},
               .version_added = "1.1.0"},
              {.name = "force",
               .type = Type::boolean,
               .description = "With state absent, remove a node that seems to be in use.",
               .fallback = "false",
               .version_added = "1.1.0"},
              on_harm_option(),
          },
      .returns = with_guard_returns(
          {{"resource", "dict", "The Node as calicoctl shows it.", "with state present"},
           {"removed", "list", "The kind and name of each object that was deleted.", "with state absent", "1.1.0"},
           {"released", "list", "The addresses that were freed.", "with state absent", "1.1.0"},
           {"action", "str", "updated or unchanged; unknown when a write may have been applied.",
            "success, or a write in doubt"},
           {"attempts", "int", "How often the Node was read and compared.", "with state present"},
           {"previous", "list",
            "The Node as it was, if it changed, with null for what the task added. As a definition for "
            "calico_resource it restores the Node.",
            "success, or a write in doubt", "1.1.0"}}),
      .run = run_node,
  };
}

}  // namespace tortie
