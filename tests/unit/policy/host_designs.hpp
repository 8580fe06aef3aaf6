#pragma once

#include "bgp/designs.hpp"
#include "policy/flows.hpp"

/// Host policy for the nodes of `workers()`.
namespace tortie::designs {

inline Design running(std::string_view version, std::string_view type = "k8s,bgp") {
  return object("ClusterInformation", "default", fmt::format("calicoVersion: {}, clusterType: '{}'", version, type));
}

inline Design endpoint(std::string_view host, std::string_view spec = "interfaceName: '*'",
                       std::string_view labels = "", std::string_view suffix = "all") {
  return object("HostEndpoint", fmt::format("{}-{}", host, suffix), fmt::format("node: {}, {}", host, spec), labels);
}

inline Design global_policy(std::string_view name, std::string_view ingress, std::string_view more = "") {
  return object("GlobalNetworkPolicy", name, fmt::format("types: [Ingress], ingress: [{}], {}", ingress, more));
}

inline std::string on_port(std::string_view action, int port, std::string_view more = "") {
  return fmt::format("{{action: {}, protocol: TCP, destination: {{ports: [{}]}}, {}}}", action, port, more);
}

inline Design no_failsafes(std::string_view name = "default") {
  return object("FelixConfiguration", name, "failsafeInboundHostPorts: [], failsafeOutboundHostPorts: []");
}

inline policy::Flow flow_to_w1(int port, std::string_view peer = "203.0.113.9", int protocol = policy::tcp) {
  const Address address = *parse_address(peer);
  return {"w1",
          {policy::Direction::ingress, address.family, protocol, static_cast<uint16_t>(port),
           policy::echo_request(protocol)},
          address};
}

}  // namespace tortie::designs
