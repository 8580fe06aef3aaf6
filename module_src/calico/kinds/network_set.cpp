#include <array>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array network_set{address("nets", text_rule::address).set()};

}  // namespace
}  // namespace row

namespace {

/// With it, a set could pose as one of another namespace.
void refuse_namespace_label(Json& definition, Problems& problems) {
  constexpr std::string_view label = "projectcalico.org/namespace";
  if (!dig(definition, {"metadata", "labels", label}).is_null()) {
    problems.bad_key("metadata.labels", label, "is kept by Calico itself");
  }
}

constexpr WriteRules network_set_rules{
    .fields = row::network_set,
    .rank = ranks::named_by_others,
    .read_definition = refuse_namespace_label,
    .is_policy = true,
    .is_selected = true,
};

}  // namespace

constinit const Kind kinds::global_network_set{
    .name = "GlobalNetworkSet",
    .plural = "globalnetworksets",
    .aliases = "gnetsets gns",
    .rules = &network_set_rules,
};

constinit const Kind kinds::network_set{
    .name = "NetworkSet",
    .plural = "networksets",
    .aliases = "netsets",
    .namespaced = true,
    .rules = &network_set_rules,
};

}  // namespace tortie
