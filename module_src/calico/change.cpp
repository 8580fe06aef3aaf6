#include "calico/change.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/kinds/rules.hpp"
#include "calico/ownership.hpp"
#include "calico/resource.hpp"
#include "calico/schema/validate.hpp"

namespace tortie {
namespace {

constexpr int first_release_with_schema_in_etcd = 32;

/// Puts back what Calico's components keep, which a null on the dict around it would have removed.
void restore_owned_members(std::span<const Field> fields, const Json& stored, Json& desired) {
  for (const Field& field : fields) {
    const Json& value = dig(stored, {field.name});
    if (value.is_null() || (!desired.is_object() && !desired.is_null())) {
      continue;
    }
    if (field.is_calico_owned) {
      desired[std::string(field.name)] = value;
    } else if (field.type == FieldType::object && !field.is_list && !desired.contains(field.name)) {
      Json rest;
      restore_owned_members(field.members, value, rest);
      if (!rest.is_null()) {
        desired[std::string(field.name)] = std::move(rest);
      }
    }
  }
}

/// Takes out of `spec` the defaults of fields that `release` lacks: its calicoctl wouldn't store them.
void drop_later_defaults(const Kind& kind, int release, Json& spec) {
  const Json defaults = as_written(kind, Json::object());
  for (const auto& [name, value] : defaults.get_ref<const Json::object_t&>()) {
    if (find_field(rules_of(kind).fields, name, release) == nullptr && dig(spec, {name}) == value) {
      spec.erase(name);
    }
  }
}

/// The problems of `desired`'s spec, with those that `current` has too marked as such.
ProblemList problems_in_spec(const Change& change, const Json& desired, const std::optional<Json>& current,
                             std::optional<int> release) {
  const auto check = [&](const Json& resource) {
    Problems problems(change.ref);
    check_spec(change.ref, as_written(*change.ref.kind, dig(resource, {"spec"})), Extent::whole,
               {release, change.unknown_fields}, problems);
    return problems.list();
  };
  ProblemList found = check(desired);
  const ProblemList stored = current && !found.empty() ? check(*current) : ProblemList();
  for (Problem& problem : found) {
    if (std::ranges::any_of(stored, [&](const Problem& old) { return old.is_same_fault(problem); })) {
      problem.code = ProblemCode::already_stored;
      problem.msg += " It is already stored like that, and stays so.";
    }
  }
  return found;
}

/// Whether the change's release has its kind, and each of its fields.
void check_release_has_all(const Change& change, Problems& problems) {
  const Kind& kind = *change.ref.kind;
  const WriteRules& rules = rules_of(kind);
  if (change.release && *change.release < rules.first_release) {
    problems.add(ProblemCode::not_in_release, "",
                 fmt::format("this kind came with Calico v3.{}, and this cluster runs v3.{}", rules.first_release,
                             *change.release));
  }
  if (change.release && change.unknown_fields == UnknownFields::refuse) {
    // We show those defaults whatever the release, so an export has them.
    Json given = dig(change.patch, {"spec"});
    drop_later_defaults(kind, *change.release, given);
    check_release_has_members(rules.fields, given, "spec", *change.release, problems);
  }
}

ProblemList without_warnings(ProblemList problems) {
  std::erase_if(problems, [](const Problem& problem) { return problem.is_warning(); });
  return problems;
}

}  // namespace

Json apply_change(const Change& change, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  const WriteRules& rules = rules_of(kind);
  Json desired = current && current->is_object() ? *current : Json::object();
  if (change.state == State::replaced) {
    desired.erase("spec");
  }
  if (change.replaces_labels) {
    const std::string owner = owner_of(desired);
    desired["metadata"]["labels"] = owner.empty() ? Json::object() : Json{{owner_label, owner}};
  }
  desired.merge_patch(change.patch);
  desired.merge_patch(bare_definition(kind, change.ref.name));
  if (kind.namespaced) {
    desired["metadata"]["namespace"] = change.ref.in_namespace;
  }
  if (current) {
    restore_owned_members(rules.fields, dig(*current, {"spec"}), desired["spec"]);
  }
  for (const char* key : {"labels", "annotations"}) {
    if (dig(desired, {"metadata", key}).empty()) {
      desired["metadata"].erase(key);
    }
  }

  Json& spec = desired["spec"];
  spec = as_written(kind, std::move(spec));
  if (spec.is_object()) {
    spec.insert(change.schema_defaults.begin(), change.schema_defaults.end());
  }
  if (change.release) {
    drop_later_defaults(kind, *change.release, spec);
  }
  if (current && rules.keep_stored != nullptr) {
    rules.keep_stored(*current, desired);
  }
  if (rules.complete != nullptr && spec.is_object()) {
    rules.complete(change, current, desired);
  }
  return desired;
}

ProblemList check_change(const Change& change, const Json& desired, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  const WriteRules& rules = rules_of(kind);
  Problems problems(change.ref);
  check_release_has_all(change, problems);
  if (const size_t size = annotation_bytes(desired);
      size > most_annotation_bytes && (!current || size > annotation_bytes(*current))) {
    problems.add(ProblemCode::too_large, "metadata.annotations",
                 fmt::format("holds {} bytes, and must hold at most {}", size, most_annotation_bytes));
  }
  if (current && rules.check_update != nullptr) {
    rules.check_update(desired, *current, problems);
  }
  if (rules.check_outcome != nullptr) {
    rules.check_outcome(change, desired, problems);
  }
  ProblemList found = problems.list();
  append(found, problems_in_spec(change, desired, current, change.release));
  return found;
}

ProblemList check_patch(const Change& change) {
  Problems problems(change.ref);
  check_release_has_all(change, problems);
  Json spec = dig(change.patch, {"spec"});
  normalise_members(rules_of(*change.ref.kind).fields, spec, Addresses::as_typed);
  check_spec(change.ref, spec, Extent::part, {change.release, change.unknown_fields}, problems);
  return problems.list();
}

Strings problems_with(const Change& change, const Json& desired, const std::optional<Json>& current) {
  return messages_of(without_warnings(check_change(change, desired, current)));
}

void follow_release(Change& change, std::optional<int> release, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  change.release = release;
  if (release >= first_release_with_schema_in_etcd) {
    change.schema_defaults = schema_defaults(kind, *release);
  } else if (!release && change.state == State::replaced && current &&
             has_defaulted_fields(kind, *current, first_release_with_schema_in_etcd)) {
    // It looks like the work of such a calicoctl, whose defaults are no reason to write.
    change.schema_defaults = stored_schema_defaults(kind, *current);
  }
}

ProblemList problems_in_release(const Change& change, const Json& desired, const std::optional<Json>& current,
                                int release) {
  return without_warnings(problems_in_spec(change, desired, current, release));
}

bool suits_every_release(const Change& change, const Json& desired) {
  const Kind& kind = *change.ref.kind;
  const Json& spec = dig(desired, {"spec"});
  // Kubernetes holds the metadata twice, and escaped, within the limit that Calico sets for one copy.
  if (to_text(dig(desired, {"metadata"})).size() > most_annotation_bytes / 4) {
    return false;
  }
  // The tier's name, in front of a policy's, counts against the same limit.
  if (kind.storage.is_tiered && !is_valid_name("default." + change.ref.name)) {
    return false;
  }
  Problems problems;
  check_sets(rules_of(kind).fields, {spec, "spec", Extent::whole, problems, newest_release});
  for (const int release : {oldest_release, newest_release}) {
    check_release_has_members(rules_of(kind).fields, dig(change.patch, {"spec"}), "", release, problems);
    check_members(rules_of(kind).fields, spec, "", Extent::whole, {release}, problems);
  }
  return problems.list().empty();
}

}  // namespace tortie
