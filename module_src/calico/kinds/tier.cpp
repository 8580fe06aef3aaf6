#include "calico/kinds/tier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/change.hpp"
#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array tier{
    number("order"),
    choice("defaultAction", "Deny Pass").keep_zero().until(31),
    choice("defaultAction", "Deny Pass").keep_zero().by_default("Deny").since(32),
};

}  // namespace
}  // namespace row

namespace {

constexpr int default_tier_order = 1'000'000;

/// A tier that calico-node makes.
struct BuiltInTier {
  std::string_view name;
  int order;
  /// What it must be from v3.32.
  std::string_view default_action;
  int first_release;
  int last_release = std::numeric_limits<int>::max();
  bool may_be_deleted = false;

  [[nodiscard]] bool is_in(int release) const { return first_release <= release && release <= last_release; }
};

constexpr std::array built_in_tiers{
    BuiltInTier{default_tier, default_tier_order, "Deny", 0},
    BuiltInTier{"adminnetworkpolicy", 1'000, "Pass", 29, 31},
    BuiltInTier{"baselineadminnetworkpolicy", 10'000'000, "Pass", 30, 31, true},
    BuiltInTier{"kube-admin", 1'000, "Pass", 32},
    BuiltInTier{"kube-baseline", 10'000'000, "Pass", 32},
};

const BuiltInTier* built_in_tier(std::string_view name) {
  const auto* found = std::ranges::find(built_in_tiers, name, &BuiltInTier::name);
  return found == built_in_tiers.end() ? nullptr : found;
}

/// As DefaultTierFields.
void add_tier_defaults(Json& spec) {
  spec.emplace("order", default_tier_order);
  spec.emplace("defaultAction", "Deny");
}

void relate_tier(const std::string& name, const Relations& spec) {
  if (const std::string rule = text_rule::short_name(name); !rule.empty() && is_valid_name(name)) {
    spec.problems.bad_value(ProblemCode::bad_value, "metadata.name", name, rule);
  }
  const BuiltInTier* built_in = built_in_tier(name);
  if (built_in == nullptr || !built_in->is_in(spec.release.value_or(0))) {
    return;
  }
  if (spec.value("order") != built_in->order) {
    spec.refuse("order", fmt::format("must be {} in this built-in tier", built_in->order));
  }
  if (spec.is_since(first_release_with_free_names) && spec.value("defaultAction") != built_in->default_action) {
    spec.refuse("defaultAction", fmt::format("must be {} in this built-in tier", built_in->default_action));
  }
}

/// The policies that are in a tier, or may be.
Strings policies_in(const std::string& tier, Neighbours& neighbours) {
  Strings found;
  for (const Kind& kind : all_kinds()) {
    if (!kind.storage.is_tiered) {
      continue;
    }
    try {
      for (const auto& [label, policy] : neighbours.all(kind)) {
        if (tier_of(policy) == tier) {
          found.push_back(label);
        }
      }
      for (const std::string& label : neighbours.unreadable(kind)) {
        found.push_back(fmt::format("perhaps {}, which can't be decoded", label));
      }
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::forbidden) {
        throw;
      }
      found.push_back(fmt::format("perhaps a {}, which this identity may not list", kind.name));
    }
  }
  return found;
}

void check_tier_deletion(const Change& change, Neighbours& neighbours, Problems& problems) {
  const BuiltInTier* built_in = built_in_tier(change.ref.name);
  if (built_in != nullptr && !built_in->may_be_deleted && (!change.release || built_in->is_in(*change.release))) {
    problems.add(ProblemCode::unsupported, "", "this tier is built into Calico, and can't be deleted");
    return;
  }
  constexpr size_t most_named = 5;
  Strings policies = policies_in(change.ref.name, neighbours);
  if (policies.size() > most_named) {
    policies[most_named] = fmt::format("and {} more", policies.size() - most_named);
    policies.resize(most_named + 1);
  }
  if (!policies.empty()) {
    problems.add(ProblemCode::in_use, "",
                 fmt::format("it still has policies: {}. Delete them before the tier", join(policies, "; ")));
  }
}

/// Before v3.32 its default action can be changed, which makes it somebody's configuration.
bool is_as_built_in(const Json& tier) {
  const BuiltInTier* built_in = built_in_tier(text_at(tier, {"metadata", "name"}));
  const Json& order = dig(tier, {"spec", "order"});
  const std::string& action = text_at(tier, {"spec", "defaultAction"});
  return built_in != nullptr && (order.is_null() || order == built_in->order) &&
         (action.empty() || action == built_in->default_action);
}

constexpr WriteRules tier_rules{
    .fields = row::tier,
    .rank = ranks::named_by_others,
    .first_release = first_release_with_tiers,
    .follows_release = true,
    .read_defaults = add_tier_defaults,
    .check_fields = relate_tier,
    .check_deletion = check_tier_deletion,
    .is_policy = true,
    .is_calicos_own = is_as_built_in,
};

}  // namespace

bool is_built_in_tier(std::string_view name) { return built_in_tier(name) != nullptr; }

std::string tier_of(const Json& policy) {
  const std::string& tier = text_at(policy, {"spec", "tier"});
  return tier.empty() ? std::string(default_tier) : tier;
}

constinit const Kind kinds::tier{
    .name = "Tier",
    .plural = "tiers",
    .rules = &tier_rules,
};

}  // namespace tortie
