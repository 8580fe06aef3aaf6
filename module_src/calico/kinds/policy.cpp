// Calico's own four kinds of policy: global or namespaced, and enforced or staged.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/kinds/policy_forms.hpp"
#include "calico/kinds/policy_rule.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/kinds/staging.hpp"
#include "calico/kinds/tier.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array network_policy{
    text("tier", text_rule::name).since(first_release_with_tiers).until(31),
    text("tier", text_rule::name).by_default(default_tier).since(32),
    number("order"),
    text("selector", text_rule::endpoint_selector).until(32),
    text("selector", text_rule::endpoint_selector).longest(1024).since(33),
    text("serviceAccountSelector", text_rule::endpoint_selector).until(32),
    text("serviceAccountSelector", text_rule::endpoint_selector).longest(1024).since(33),
    choice("types", "Ingress Egress").list().items(1, 2),
    object("ingress", policy_rule).list().until(32),
    object("ingress", policy_rule).list().items(0, 1024).since(33),
    object("egress", policy_rule).list().until(32),
    object("egress", policy_rule).list().items(0, 1024).since(33),
    choice("performanceHints", "AssumeNeededOnEveryNode").list(),
};

constexpr std::array only_in_global_policy{
    text("namespaceSelector", text_rule::endpoint_selector).until(32),
    text("namespaceSelector", text_rule::endpoint_selector).longest(1024).since(33),
    boolean("doNotTrack").omit_zero(),
    boolean("preDNAT").omit_zero(),
    boolean("applyOnForward").omit_zero(),
};

constexpr auto global_network_policy = joined(network_policy, only_in_global_policy);
constexpr auto staged_network_policy = joined(network_policy, staging);
constexpr auto staged_global_network_policy = joined(global_network_policy, staging);

}  // namespace
}  // namespace row

namespace {

/// Calico gives such names to what it makes of Kubernetes' and OpenStack's policies.
bool is_converted_name(std::string_view name) {
  return name.starts_with("knp.default.") || name.starts_with("ossg.default.");
}

bool is_converted_policy(const Json& policy) { return is_converted_name(text_at(policy, {"metadata", "name"})); }

/// In etcd, kube-controllers keeps such a copy of each of Kubernetes' policies.
void refuse_kubernetes_copy(Json& definition, Problems& problems) {
  if (const std::string& name = text_at(definition, {"metadata", "name"}); name.starts_with("knp.default.")) {
    problems.bad_value(ProblemCode::bad_value, "metadata.name", name,
                       "stands for one of Kubernetes' own policies. Change that one, with kubectl");
  }
}

/// As ValidateTieredPolicyName, and the validator's patterns.
void check_policy_name(const std::string& name, const Relations& spec) {
  const auto refuse = [&](std::string_view rule) {
    spec.problems.bad_value(ProblemCode::bad_value, "metadata.name", name, rule);
  };
  const auto dots = std::ranges::count(name, '.');
  const std::string& given = text_at(spec.object, {"tier"});
  const std::string tier(given.empty() ? default_tier : given);
  if (dots > 1) {
    refuse("must have at most one '.'");
  } else if (spec.is_before(first_release_with_tiers)) {
    if (dots > 0) {
      refuse("must have no '.' before Calico v3.29");
    }
  } else if (spec.is_before(first_release_with_free_names) && (spec.extent == Extent::whole || !given.empty()) &&
             !name.starts_with(tier + ".") && (dots > 0 || tier != default_tier)) {
    refuse(fmt::format("must be {} before Calico v3.32, since spec.tier is {}",
                       tier == default_tier ? "NAME or default.NAME" : excerpt(tier) + ".NAME", quote(tier)));
  }
}

void relate_any_policy(const Relations& spec) {
  spec.no_repeats("types");
  spec.no_repeats("performanceHints");
  relate_policy_rules(spec);
  relate_staging(spec);
}

void relate_network_policy(const std::string& name, const Relations& spec) {
  if (!is_converted_name(name)) {
    check_policy_name(name, spec);
  }
  relate_any_policy(spec);
}

void require_service_namespace(const Relations& side) {
  if (const Relations service = side.member("services"); service.object.is_object() && !service.has("namespace")) {
    side.problems.add(ProblemCode::required, member_path(service.path, "namespace"), "is required in a global policy");
  }
}

void relate_global_policy(const std::string& name, const Relations& spec) {
  check_policy_name(name, spec);
  relate_any_policy(spec);
  spec.excludes("preDNAT", "doNotTrack");
  spec.excludes("egress", "preDNAT");
  spec.needs("preDNAT", "applyOnForward");
  spec.needs("doNotTrack", "applyOnForward");
  const Json& types = spec.value("types");
  if (spec.has("preDNAT") && !spec.has("egress") && std::find(types.begin(), types.end(), "Egress") != types.end()) {
    spec.refuse("types", "must not have Egress together with spec.preDNAT", "preDNAT");
  }
  for (const Relations& rule : spec.items("ingress")) {
    require_service_namespace(rule.member("source"));
  }
  for (const Relations& rule : spec.items("egress")) {
    require_service_namespace(rule.member("destination"));
  }
}

/// Not the default tier: calico-node makes that, and before v3.29 it is no object.
std::vector<Ref> policy_tier(const Json& policy) {
  const std::string tier = tier_of(policy);
  return tier == default_tier ? std::vector<Ref>() : std::vector<Ref>{{&kinds::tier, tier}};
}

void check_policy_tier(const Json& policy, const std::optional<Json>& stored, Neighbours& neighbours,
                       Problems& problems) {
  for (const Ref& tier : policy_tier(policy)) {
    // Until calico-node first starts, the tiers that it makes are missing too.
    if (!neighbours.exists(tier) &&
        (!is_built_in_tier(tier.name) || neighbours.exists({&kinds::cluster_information, "default"}))) {
      const bool untouched = stored && tier_of(*stored) == tier.name;
      problems.bad_value(untouched ? ProblemCode::already_stored : ProblemCode::missing_parent, "spec.tier", tier.name,
                         "names a Tier that does not exist. Create it before the policy");
    }
  }
}

/// It follows from spec.tier, also where it is stored or shown with another value.
bool drop_tier_label(Json& policy) {
  if (dig(policy, {"metadata", "labels"}).is_object()) {
    policy["metadata"]["labels"].erase(tier_label);
  }
  return true;
}

constexpr WriteRules policy_rules(std::span<const Field> fields, decltype(WriteRules::check_fields) relate,
                                  int first_release = 0) {
  return {
      .fields = fields,
      .rank = ranks::policy,
      .first_release = first_release,
      .follows_release = true,
      .read_definition = refuse_kubernetes_copy,
      .complete = complete_policy,
      .canonicalise = canonicalise_policy,
      .check_fields = relate,
      .check_neighbours = check_policy_tier,
      .check_outcome = find_policy_caveats,
      .references = policy_tier,
      .is_policy = true,
      .is_calicos_own = is_converted_policy,
      .make_portable = drop_tier_label,
  };
}

constexpr WriteRules network_policy_rules = policy_rules(row::network_policy, relate_network_policy);
constexpr WriteRules global_policy_rules = policy_rules(row::global_network_policy, relate_global_policy);
constexpr WriteRules staged_network_policy_rules =
    policy_rules(row::staged_network_policy, relate_network_policy, first_release_with_staging);
constexpr WriteRules staged_global_policy_rules =
    policy_rules(row::staged_global_network_policy, relate_global_policy, first_release_with_staging);

}  // namespace

constinit const Kind kinds::global_network_policy{
    .name = "GlobalNetworkPolicy",
    .plural = "globalnetworkpolicies",
    .aliases = "gnp gnps",
    .storage = {.is_tiered = true},
    .rules = &global_policy_rules,
};

constinit const Kind kinds::network_policy{
    .name = "NetworkPolicy",
    .plural = "networkpolicies",
    .aliases = "policy policies np pol pols",
    .namespaced = true,
    .storage = {.is_tiered = true},
    .rules = &network_policy_rules,
};

constinit const Kind kinds::staged_global_network_policy{
    .name = "StagedGlobalNetworkPolicy",
    .plural = "stagedglobalnetworkpolicies",
    .aliases = "sgnp sgnps",
    .storage = {.is_tiered = true},
    .rules = &staged_global_policy_rules,
};

constinit const Kind kinds::staged_network_policy{
    .name = "StagedNetworkPolicy",
    .plural = "stagednetworkpolicies",
    .aliases = "stagedpolicy stagedpolicies snp spol spols",
    .namespaced = true,
    .storage = {.is_tiered = true},
    .rules = &staged_network_policy_rules,
};

}  // namespace tortie
