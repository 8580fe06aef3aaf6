#include <fmt/format.h>

#include <array>

#include "calico/kinds/policy_forms.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/kinds/staging.hpp"
#include "calico/values/scalars.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array label_requirement{
    text("key", text_rule::label_key).required(),
    choice("operator", "In NotIn Exists DoesNotExist").required(),
    text("values", text_rule::label_value).list(),
};

constexpr std::array label_selector{
    text_map("matchLabels", text_rule::label_key, text_rule::label_value).omit_zero(),
    object("matchExpressions", label_requirement).list(),
};

constexpr std::array ip_block{
    address("cidr", text_rule::address_with_prefix).required(),
    address("except", text_rule::address_with_prefix).list(),
};

// An empty selector selects everything, and so differs from none.
constexpr std::array kubernetes_peer{
    object("podSelector", label_selector),
    object("namespaceSelector", label_selector),
    object("ipBlock", ip_block),
};

constexpr std::array kubernetes_port{
    choice("protocol", "TCP UDP SCTP").keep_zero(),
    of_type("port", FieldType::int_or_text, text_rule::rule_port),
    integer("endPort").between(1, 65535),
};

constexpr std::array kubernetes_ingress{object("from", kubernetes_peer).list(),
                                        object("ports", kubernetes_port).list()};
constexpr std::array kubernetes_egress{object("to", kubernetes_peer).list(), object("ports", kubernetes_port).list()};

constexpr std::array kubernetes_policy{
    object("podSelector", label_selector).imply_zero(),
    object("ingress", kubernetes_ingress).list(),
    object("egress", kubernetes_egress).list(),
    choice("policyTypes", "Ingress Egress").list().until(31),
    choice("policyTypes", "Ingress Egress").set().items(1, 2).since(32),
};

constexpr auto staged_kubernetes_network_policy = joined(kubernetes_policy, staging);

}  // namespace
}  // namespace row

namespace {

/// Calico joins the two with a colon, and reads that as a range.
void relate_kubernetes_port(const Relations& port) {
  const Json& first = port.value("port");
  const std::string range =
      fmt::format("{}:{}", first.is_string() ? text_at(first, {}) : to_text(first), to_text(port.value("endPort")));
  if (port.has("port") && !parse_port_range(range)) {
    port.refuse("endPort", "needs a port that is a number, and no greater", "port");
  }
}

void relate_kubernetes_policy(const std::string& /*name*/, const Relations& spec) {
  relate_staging(spec);
  for (const char* direction : {"ingress", "egress"}) {
    for (const Relations& rule : spec.items(direction)) {
      std::ranges::for_each(rule.items("ports"), relate_kubernetes_port);
    }
  }
}

void drop_default_staged_action(Json& policy) {
  if (dig(policy, {"spec", "stagedAction"}) == "Set") {
    policy["spec"].erase("stagedAction");
  }
}

constexpr WriteRules staged_kubernetes_policy_rules{
    .fields = row::staged_kubernetes_network_policy,
    .rank = ranks::policy,
    .first_release = first_release_with_staging,
    .follows_release = true,
    .canonicalise = drop_default_staged_action,
    .check_fields = relate_kubernetes_policy,
    .check_outcome = find_policy_caveats,
    .is_policy = true,
};

}  // namespace

constinit const Kind kinds::staged_kubernetes_network_policy{
    .name = "StagedKubernetesNetworkPolicy",
    .plural = "stagedkubernetesnetworkpolicies",
    .aliases = "stagedkubernetespolicy stagedkubernetespolicies sknp skpol skpols",
    .namespaced = true,
    .rules = &staged_kubernetes_policy_rules,
};

}  // namespace tortie
