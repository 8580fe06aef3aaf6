#include <array>

#include "calico/kinds/policy_rule.hpp"
#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array endpoint_port{
    text("name", text_rule::port_name).required(),
    protocol("protocol").required(),
    integer("port").between(1, 65535).required(),
};

constexpr std::array host_endpoint{
    text("node", text_rule::name).required().until(31),
    text("node", text_rule::name).required().longest(253).since(32),
    text("interfaceName", text_rule::interface_or_any).longest(15),
    address("expectedIPs", text_rule::ip).set(),
    text("profiles", text_rule::name).set(),
    object("ports", endpoint_port).list(),
};

}  // namespace
}  // namespace row

namespace {

void relate_host_endpoint(const std::string& /*name*/, const Relations& spec) {
  if (spec.extent == Extent::whole && !spec.has("interfaceName") && !spec.has("expectedIPs")) {
    spec.problems.add(ProblemCode::required, "spec.interfaceName", "or spec.expectedIPs is required");
  }
  for (const Relations& port : spec.items("ports")) {
    if (!has_ports(port.value("protocol"))) {
      port.refuse("protocol", "must be TCP, UDP or SCTP");
    }
  }
}

bool is_automatic_endpoint(const Json& endpoint) {
  return text_at(endpoint, {"metadata", "labels", "projectcalico.org/created-by"}) == "calico-kube-controllers";
}

constexpr WriteRules host_endpoint_rules{
    .fields = row::host_endpoint,
    .rank = ranks::host_endpoint,
    .check_fields = relate_host_endpoint,
    .is_policy = true,
    .is_selected = true,
    .is_calicos_own = is_automatic_endpoint,
};

}  // namespace

constinit const Kind kinds::host_endpoint{
    .name = "HostEndpoint",
    .plural = "hostendpoints",
    .aliases = "hep heps",
    .rules = &host_endpoint_rules,
};

}  // namespace tortie
