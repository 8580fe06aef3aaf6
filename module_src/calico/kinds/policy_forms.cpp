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

Json implied_types(const Json& spec) {
  if (dig(spec, {"egress"}).empty()) {
    return Json::array({"Ingress"});
  }
  return dig(spec, {"ingress"}).empty() ? Json::array({"Egress"}) : Json::array({"Ingress", "Egress"});
}

/// For a definition without types. Those that only followed from the old rules follow from the new. Those that somebody
/// chose stay, and gain what the definition's rules need to have any effect.
void merge_types(const Json& given, const Json& stored, Json& spec) {
  Json& types = spec["types"];
  if (dig(stored, {"types"}) == implied_types(stored)) {
    types = implied_types(spec);
  }
  for (const auto& [field, type] : rule_lists) {
    if (types.is_array() && !dig(given, {field}).empty() && !has_policy_type(types, type)) {
      types = Json::array({"Ingress", "Egress"});
    }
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
  Json alone = Json::object();
  alone.merge_patch(change.patch);
  const Json given = comparable(*change.ref.kind, alone)["spec"];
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

void add_policy_types(Json& spec) {
  if (dig(spec, {"stagedAction"}) == "Delete") {
    spec.erase("types");
  } else {
    spec.emplace("types", implied_types(spec));
  }
}

void complete_policy(const Change& change, const std::optional<Json>& stored, Json& desired) {
  Json& spec = desired["spec"];
  const Json& given = dig(change.patch, {"spec"});
  if (stored && change.state == State::present && !given.contains("types") && spec.contains("types")) {
    merge_types(given, dig(*stored, {"spec"}), spec);
  }
  const bool is_recent = change.release >= first_release_with_free_names;
  set_empty_sides(spec, is_recent ? EmptySides::omitted : EmptySides::stored);
  const std::string tier = tier_of(desired);
  if (is_recent || tier != default_tier || (stored && tier_of(*stored) != tier)) {
    desired["metadata"]["labels"][tier_label] = tier;
  }
}

void drop_redundant_in_policy(Json& policy) {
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
