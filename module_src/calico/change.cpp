#include "calico/change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calico/resource.hpp"
#include "calico/schema/validate.hpp"

namespace tortie {
namespace {

constexpr int oldest_release = 27;
constexpr int newest_release = 32;
constexpr int first_release_with_schema_in_etcd = 32;
constexpr size_t most_annotation_bytes = 262144;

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

void restore_owned_parts(const Kind& kind, const Json& stored, Json& desired) {
  restore_owned_members(spec_fields(kind.name), dig(stored, {"spec"}), desired["spec"]);
  if (const Json& mirror = dig(stored, {"metadata", "annotations", kube_labels_key}); !mirror.is_null()) {
    desired["metadata"]["annotations"][std::string(kube_labels_key)] = mirror;
  }
}

/// Kubernetes' label always wins, so a task that wants another value would never converge.
void check_shadowed_labels(const Json& desired, const Json& current, Problems& problems) {
  const Json shadowing = Json::parse(text_at(current, {"metadata", "annotations", kube_labels_key}), nullptr, false);
  if (!shadowing.is_object()) {
    return;
  }
  for (const auto& [key, value] : shadowing.get_ref<const Json::object_t&>()) {
    const Json& wanted = dig(desired, {"metadata", "labels", key});
    if (value.is_string() && wanted != value && wanted != dig(current, {"metadata", "labels", key})) {
      problems.bad_value(member_path("metadata.labels", key), wanted,
                         fmt::format("is shadowed by the Kubernetes label of that name, which is {}. Change that "
                                     "label with kubectl",
                                     quote(text_at(value, {}))));
    }
  }
}

void check_annotations_size(const Json& annotations, Problems& problems) {
  size_t size = 0;
  for (const auto& annotation : annotations.items()) {
    size += annotation.key().size() + text_at(annotation.value(), {}).size();
  }
  if (size > most_annotation_bytes) {
    problems.add("metadata.annotations",
                 fmt::format("holds {} bytes, and must hold at most {}", size, most_annotation_bytes));
  }
}

Strings problems_in_spec(const Change& change, const Json& spec) {
  Problems problems(change.ref.label());
  check_spec(change.ref, spec, Extent::whole, change.release, problems);
  return problems.lines();
}

}  // namespace

Json apply_change(const Change& change, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  Json desired = current && current->is_object() ? *current : Json::object();
  if (change.state == State::replaced) {
    desired.erase("spec");
  }
  desired.merge_patch(change.patch);
  desired.merge_patch(
      {{"apiVersion", calico_api_version}, {"kind", kind.name}, {"metadata", {{"name", change.ref.name}}}});
  if (current) {
    restore_owned_parts(kind, *current, desired);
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
  // v3.32's CRD compares a pool's CIDR as text, so one that is stored in another spelling keeps it.
  if (current && kind.name == "IPPool" && spec.contains("cidr") &&
      spec["cidr"] == dig(comparable(kind, *current), {"spec", "cidr"})) {
    spec["cidr"] = dig(*current, {"spec", "cidr"});
  }
  return desired;
}

Strings problems_with(const Change& change, const Json& desired, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  const Json& spec = dig(desired, {"spec"});
  Problems problems(change.ref.label());
  // The tables can't say what a later release has gained.
  if (change.release && *change.release <= newest_release && change.unknown_fields == UnknownFields::refuse) {
    check_release_has_members(spec_fields(kind.name), dig(change.patch, {"spec"}), "spec", *change.release, problems);
  }
  check_annotations_size(dig(desired, {"metadata", "annotations"}), problems);
  if (current && kind.name == "IPPool") {
    check_pool_update(as_written(kind, spec), as_written(kind, dig(*current, {"spec"})), problems);
  }
  if (current && kind.name == "Node") {
    check_shadowed_labels(desired, *current, problems);
  }

  Strings lines = problems.lines();
  Strings found = problems_in_spec(change, spec);
  const Strings inherited =
      current && !found.empty() ? problems_in_spec(change, as_written(kind, dig(*current, {"spec"}))) : Strings();
  for (std::string& line : found) {
    if (std::ranges::find(inherited, line) == inherited.end()) {
      lines.push_back(std::move(line));
    } else if (change.unknown_fields == UnknownFields::refuse) {
      // With allow_unknown_fields it passes: it may be a value that only a newer Calico knows.
      lines.push_back(line + " It is already stored like that: correct it in the same definition.");
    }
  }
  return lines;
}

void follow_release(Change& change, std::optional<int> release, const std::optional<Json>& current) {
  const Kind& kind = *change.ref.kind;
  change.release = release;
  if (release >= first_release_with_schema_in_etcd) {
    change.schema_defaults = schema_defaults(kind);
  } else if (!release && change.state == State::replaced && current && has_defaulted_fields(kind, *current)) {
    // It looks like the work of such a calicoctl, whose defaults are no reason to write.
    change.schema_defaults = stored_schema_defaults(kind, *current);
  }
}

Strings problems_in_release(const Change& change, const Json& desired, int release) {
  Problems problems(change.ref.label());
  check_members(spec_fields(change.ref.kind->name), dig(desired, {"spec"}), "spec", Extent::whole, release, problems);
  return problems.lines();
}

bool suits_every_release(const Change& change, const Json& desired) {
  const Kind& kind = *change.ref.kind;
  const Json& spec = dig(desired, {"spec"});
  // Kubernetes holds the metadata twice, and escaped, within the limit that Calico sets for one copy.
  if (to_text(dig(desired, {"metadata"})).size() > most_annotation_bytes / 4) {
    return false;
  }
  for (const Field& field : spec_fields(kind.name)) {
    const Json& items = dig(spec, {field.name});
    if (field.is_set && std::set<Json>(items.begin(), items.end()).size() < items.size()) {
      return false;
    }
  }
  Problems problems("");
  for (const int release : {oldest_release, newest_release}) {
    check_release_has_members(spec_fields(kind.name), dig(change.patch, {"spec"}), "", release, problems);
    check_members(spec_fields(kind.name), spec, "", Extent::whole, release, problems);
  }
  return problems.lines().empty();
}

}  // namespace tortie
