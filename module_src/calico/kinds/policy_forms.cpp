#include "calico/kinds/policy_forms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/kinds/tier.hpp"
#include "calico/resource.hpp"

namespace tortie {
namespace {

struct RuleList {
  const char* field;
  const char* type;
};
constexpr std::array rule_lists{RuleList{"ingress", "Ingress"}, RuleList{"egress", "Egress"}};

bool has_policy_type(const Json& types, const char* type) {
  return types.is_array() && std::find(types.begin(), types.end(), type) != types.end();
}

/// As Calico's defaultPolicyTypesField.
Json implied_types(const Json& spec) {
  if (dig(spec, {"egress"}).empty()) {
    return Json::array({"Ingress"});
  }
  return dig(spec, {"ingress"}).empty() ? Json::array({"Egress"}) : Json::array({"Ingress", "Egress"});
}

/// calicoctl always stores some, but kubectl need not. To Felix none means both, whatever the rules.
Json enforced_types(const Json& stored) {
  if (const Json& types = dig(stored, {"types"}); !types.empty()) {
    return types;
  }
  return dig(stored, {"preDNAT"}) == true ? Json::array({"Ingress"}) : Json::array({"Ingress", "Egress"});
}

bool is_staged_deletion(const Json& spec) { return dig(spec, {"stagedAction"}) == "Delete"; }

/// For a definition without types. Those that only followed from the old rules follow from the new. Those that somebody
/// chose stay, and gain what the definition's rules need to have any effect.
Json merged_types(const Json& given, const Json& stored, const Json& spec) {
  Json types = enforced_types(stored);
  if (types == implied_types(stored)) {
    return implied_types(spec);
  }
  for (const auto& [field, type] : rule_lists) {
    if (types.is_array() && !dig(given, {field}).empty() && !has_policy_type(types, type)) {
      types = Json::array({"Ingress", "Egress"});
    }
  }
  return types;
}

void settle_types(const Change& change, const Json& stored, Json& spec) {
  const Json& given = dig(change.patch, {"spec"});
  if (is_staged_deletion(spec)) {
    spec.erase("types");
  } else if (stored.is_null() || is_staged_deletion(stored) || change.state == State::replaced ||
             given.contains("types")) {
    spec.emplace("types", implied_types(spec));
  } else {
    spec["types"] = change.state == State::present ? merged_types(given, stored, spec) : enforced_types(stored);
  }
}

enum class EmptySides { stored, omitted };

void set_empty_sides(Json& spec, EmptySides form) {
  for (const RuleList& list : rule_lists) {
    if (!dig(spec, {list.field}).is_array()) {
      continue;
    }
    for (Json& rule : spec[list.field]) {
      for (const char* side : {"source", "destination"}) {
        if (rule.is_object() && form == EmptySides::stored) {
          rule.emplace(side, Json::object());
        } else if (dig(rule, {side}) == Json::object()) {
          rule.erase(side);
        }
      }
    }
  }
}

/// The fields in which the merged policy differs from its definition alone.
Strings kept_fields(const Change& change, const Json& desired) {
  const Json given = comparable(*change.ref.kind, apply_change(change, std::nullopt))["spec"];
  const Json merged = comparable(*change.ref.kind, desired)["spec"];
  Strings fields;
  for (const auto& member : merged.items()) {
    if (dig(given, {member.key()}) != member.value()) {
      fields.push_back(member_path("spec", member.key()));
    }
  }
  return fields;
}

}  // namespace

void complete_policy(const Change& change, const std::optional<Json>& stored, Json& desired) {
  Json& spec = desired["spec"];
  static const Json none;
  settle_types(change, stored ? dig(*stored, {"spec"}) : none, spec);
  const bool is_recent = change.release >= first_release_with_free_names;
  set_empty_sides(spec, is_recent && change.is_for_kubernetes ? EmptySides::omitted : EmptySides::stored);
  const std::string tier = tier_of(desired);
  if (is_recent || tier != default_tier || (stored && tier_of(*stored) != tier)) {
    desired["metadata"].merge_patch({{"labels", {{tier_label, tier}}}});
  }
}

void canonicalise_policy(Json& policy) {
  Json& metadata = policy["metadata"];
  if (dig(metadata, {"labels", tier_label}) == tier_of(policy)) {
    metadata["labels"].erase(tier_label);
    if (metadata["labels"].empty()) {
      metadata.erase("labels");
    }
  }
  Json& spec = policy["spec"];
  if (dig(spec, {"tier"}) == default_tier) {
    spec.erase("tier");
  }
  if (dig(spec, {"stagedAction"}) == "Set") {
    spec.erase("stagedAction");
  }
  if (spec.is_object() && !is_staged_deletion(spec)) {
    spec.emplace("types", enforced_types(spec));
  }
  set_empty_sides(spec, EmptySides::omitted);
}

void find_policy_caveats(const Change& change, const Json& desired, Problems& problems) {
  const Json& given = dig(change.patch, {"spec"});
  const Json& types = dig(desired, {"spec", "types"});
  for (const auto& [field, type] : rule_lists) {
    if (types.is_array() && !dig(given, {field}).empty() && !has_policy_type(types, type)) {
      problems.add(ProblemCode::caveat, member_path("spec", field),
                   fmt::format("has no effect, since spec.types lacks {}", type));
    }
  }
  if (change.state != State::present || given.is_null()) {
    return;
  }
  if (const Strings kept = kept_fields(change, desired); !kept.empty()) {
    problems.add(ProblemCode::caveat, "",
                 fmt::format("the merge keeps what is stored in {}, so the policy is not what its definition alone "
                             "says. Set state: replaced for that, or state: patched to change a part",
                             join(kept, ", ")));
  }
}

}  // namespace tortie
