#include "inventory/readers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie {

Strings readers_of(const Inventory& inventory) {
  if (std::string named = inventory.value("control_plane_host").text(); !named.empty()) {
    return {std::move(named)};
  }
  const std::string& current = inventory.current;
  const bool brings_connection = inventory.runs_on == current && inventory.connection_given &&
                                 !inventory.is_member(current) && std::ranges::count(inventory.etcd, current) == 0;
  return brings_connection || inventory.control_plane.empty() ? Strings{current} : inventory.control_plane;
}

std::optional<std::string> next_reader(const Inventory& inventory, const Strings& readers, const Json& passed_over) {
  std::optional<std::string> next;
  for (const std::string& host : readers) {
    if (!passed_over.contains(host) && (!next || host == inventory.runs_on)) {
      next = host;
    }
  }
  return next;
}

std::string failure_on(const std::string& host, const Json& result) {
  const std::string& msg = text_at(result, {"msg"});
  return std::string(
      trim(fmt::format("{}{}: {} {}", host, dig(result, {"unreachable"}) == true ? " is unreachable" : "",
                       msg.empty() ? "A task failed." : msg, text_at(result, {"module_stderr"}))));
}

std::string explain_no_reader(const Json& passed_over) {
  std::string text = "No control plane host answers.";
  for (const auto& tried : passed_over.items()) {
    const std::string& msg = text_at(tried.value(), {"msg"});
    text += fmt::format(" {}: {}", tried.key(), msg.empty() ? "A task failed." : msg);
  }
  return text;
}

std::string explain_idle_gate(const Inventory& inventory) {
  const bool outside = inventory.is_from_outside();
  if (!outside && is_bystander(inventory, inventory.current)) {
    return "";
  }
  const Value backend = inventory.value("check_backend", outside ? inventory.first : inventory.current);
  if (backend.is_set && (!outside || backend.text() != "bird")) {
    return "";
  }
  return fmt::format("Live BGP sessions are not checked: {}",
                     outside ? "the play has no node of the cluster. Run calico_bgp_check on the nodes themselves."
                             : "calico_network_backend is not set, and its default is vxlan. Set it to bird, or to "
                               "vxlan if the cluster has no BGP.");
}

bool is_bystander(const Inventory& inventory, const std::string& host) {
  if (inventory.is_member(host)) {
    return false;
  }
  // An inventory that names only its control plane may keep the other nodes in groups of its own.
  return host == "localhost" || std::ranges::count(inventory.etcd, host) > 0 ||
         !inventory.hosts_of({"kube_node", "kube-node", "k8s_cluster", "k8s-cluster"}).empty();
}

}  // namespace tortie
