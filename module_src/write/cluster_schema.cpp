#include "write/cluster_schema.hpp"

#include "calico/resource.hpp"
#include "calico/schema/problems.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

void report_dropped_fields(const Json& sent, const Json& kept, const std::string& path, Problems& problems) {
  if (sent.is_array() && kept.is_array()) {
    for (size_t i = 0; i < std::min(sent.size(), kept.size()); ++i) {
      report_dropped_fields(sent[i], kept[i], item_path(path, i), problems);
    }
  } else if (sent.is_object()) {
    for (const auto& member : sent.items()) {
      if (const Json& counterpart = dig(kept, {member.key()}); !counterpart.is_null()) {
        report_dropped_fields(member.value(), counterpart, member_path(path, member.key()), problems);
      } else if (!member.value().is_null()) {
        problems.add(ProblemCode::not_in_release, member_path(path, member.key()),
                     "is not a field in this cluster's CRD, so the API server would drop it. Leave it out, or install "
                     "CRDs that have it");
      }
    }
  }
}

}  // namespace

std::optional<int> read_release(Datastore& store) {
  const std::optional<Version> version = store.read_version();
  // No release has a minor number anywhere near the bound.
  return version && (*version)[0] == 3 ? std::optional(static_cast<int>(std::min((*version)[1], 9999U))) : std::nullopt;
}

Rehearsal rehearse_write(Datastore& store, const Ref& ref, std::optional<Stored> stored, const Json& desired,
                         const Deadline& deadline) {
  std::optional<Json> outcome = store.rehearse(ref, stored, desired);
  for (Retry retry(deadline); !outcome; outcome = store.rehearse(ref, stored, desired)) {
    retry.after(Error(ErrorKind::conflict, "another writer keeps changing it. Find that writer, or raise timeout."));
    stored = store.get(ref);
  }
  // Normalised, so that a dropped default, such as assignmentMode on v3.27, is no loss.
  const Json sent = comparable(*ref.kind, desired)["spec"];
  const Json kept = comparable(*ref.kind, *outcome)["spec"];
  Problems problems(ref);
  report_dropped_fields(sent, kept, "spec", problems);
  Rehearsal rehearsal{.problems = problems.list()};
  for (const auto& member : kept.items()) {
    if (!sent.contains(member.key())) {
      rehearsal.defaults[member.key()] = member.value();
    }
  }
  return rehearsal;
}

}  // namespace tortie
