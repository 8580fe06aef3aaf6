#include "policy/ruleset.hpp"

#include <algorithm>
#include <cmath>

namespace tortie::policy {
namespace {

constexpr std::array decisive_kinds{&kinds::global_network_policy, &kinds::tier,
                                    &kinds::global_network_set,    &kinds::network_set,
                                    &kinds::host_endpoint,         &kinds::kube_controllers_configuration};

double order_in(const Json& spec) {
  const Json& order = dig(spec, {"order"});
  return order.is_number() ? order.get<double>() : HUGE_VAL;
}

Stage stage_of(const Json& spec) {
  if (dig(spec, {"doNotTrack"}) == true) {
    return Stage::untracked;
  }
  return dig(spec, {"preDNAT"}) == true ? Stage::pre_dnat : Stage::normal;
}

/// Felix's own default, for a policy that was stored without calicoctl's.
bool governs(const Json& spec, Direction way) {
  const Json::array_t& types = items_of(dig(spec, {"types"}));
  return types.empty() ||
         std::ranges::any_of(types, [&](const Json& type) { return lower(text_at(type, {})) == name_of(way); });
}

}  // namespace

Ruleset::Ruleset(const History& source)
    : history(source), hosts(read_hosts(source, unreadable)), felix(source, hosts, reader, chains) {
  read_policies();
  read_tiers();
  read_sets();
  read_profiles();
  for (const Era& pool : history.eras(kinds::ip_pool)) {
    if (const auto network = parse_network(text_at(pool.spec(), {"cidr"}))) {
      pools.push_back(network->masked());
    }
  }
  for (const Kind* kind : decisive_kinds) {
    std::ranges::move(history.unreadable(*kind), std::back_inserter(unreadable));
  }
  std::ranges::move(history.unreadable(kinds::felix_configuration), std::back_inserter(unreadable));
}

void Ruleset::read_policies() {
  const bool is_prefixed = !history.is_at_least(32);
  for (const Era& era : history.eras(kinds::global_network_policy)) {
    read_era(era, unreadable, [&] {
      const Json& spec = era.spec();
      const std::string& name = era.ref.name;
      const std::string& tier = text_at(spec, {"tier"});
      const Stage stage = stage_of(spec);
      has_untracked = has_untracked || stage == Stage::untracked;
      policies_.push_back(
          {.chain = &chains.emplace_back(reader.chain(Chain::Type::policy, name, spec)),
           .when = era.when,
           .stage = stage,
           .governs = {governs(spec, Direction::ingress), stage != Stage::pre_dnat && governs(spec, Direction::egress)},
           .scope = scope_of_policy(spec),
           .tier = tier.empty() ? "default" : tier,
           .order = order_in(spec),
           // Felix compares stored names, and since v3.32 NAME/NAMESPACE/KIND.
           .rank = is_prefixed ? (contains(name, ".") ? "" : "default.") + name : name + "/"});
    });
  }
  std::ranges::stable_sort(policies_, {}, [](const Policy& policy) { return std::tie(policy.order, policy.rank); });
}

void Ruleset::read_tiers() {
  std::map<std::string, Times> missing;
  for (const Policy& policy : policies_) {
    missing[policy.tier] = Times::always();
  }
  for (const Era& era : history.eras(kinds::tier)) {
    if (const auto used = missing.find(era.ref.name); used != missing.end()) {
      used->second -= era.when;
      tiers.push_back({era.ref.name, era.when, order_in(era.spec()), text_at(era.spec(), {"defaultAction"}) == "Pass"});
    }
  }
  // calico-node makes the default tier.
  constexpr double order_of_default = 1'000'000;
  for (const auto& [name, when] : missing) {
    const bool is_default = name == "default";
    if (!when.empty()) {
      tiers.push_back({name, when, is_default ? order_of_default : HUGE_VAL, false, !is_default});
    }
  }
  std::ranges::stable_sort(tiers, {},
                           [](const Tier& tier) { return std::tie(tier.is_missing, tier.order, tier.name); });
}

void Ruleset::read_sets() {
  for (const Kind* kind : {&kinds::global_network_set, &kinds::network_set}) {
    for (const Era& era : history.eras(*kind)) {
      read_era(era, unreadable, [&] {
        Member set{.when = era.when,
                   .labels = era.labels().is_object() ? era.labels() : Json::object(),
                   .in_namespace = era.ref.in_namespace,
                   .nets = networks_of(dig(era.spec(), {"nets"}))};
        if (kind->namespaced) {
          set.labels[std::string(namespace_label)] = set.in_namespace;
        }
        sets.push_back(std::move(set));
      });
    }
  }
}

void Ruleset::read_profiles() {
  for (const auto& [host_name, host] : hosts) {
    for (const Endpoint& endpoint : host.endpoints) {
      for (const std::string& name : endpoint.profiles) {
        if (!profiles_.contains(name)) {
          const Json& spec = history.stock.profile(name);
          profiles_[name] =
              spec.is_null() ? nullptr : &chains.emplace_back(reader.chain(Chain::Type::profile, name, spec));
        }
      }
    }
  }
}

const std::vector<const Policy*>& Ruleset::policies_of(const Endpoint& endpoint) {
  const auto [found, is_new] = selected_.try_emplace(&endpoint);
  if (is_new) {
    for (const Policy& policy : policies_) {
      if (policy.scope.holds(endpoint.labels)) {
        found->second.push_back(&policy);
      }
    }
  }
  return found->second;
}

bool concerns_hosts(const PlannedWrite& write) {
  const Kind* kind = write.change.ref.kind;
  const auto alters = [&](JsonPath path) {
    static const Json none;
    return dig(write.step.before ? *write.step.before : none, path) !=
           dig(write.step.after ? *write.step.after : none, path);
  };
  if (kind == &kinds::felix_configuration) {
    return alters({"spec", failsafe_field(Direction::ingress)}) ||
           alters({"spec", failsafe_field(Direction::egress)}) || alters({"spec", invalid_check_field}) ||
           alters({"spec", nftables_field}) || alters({"spec", "nodeSelector"});
  }
  if (kind == &kinds::node) {
    return write.step.after && alters({"metadata", "labels"});
  }
  return std::ranges::count(decisive_kinds, kind) > 0;
}

}  // namespace tortie::policy
