#include "write/rollback.hpp"

#include <algorithm>
#include <map>

#include "calico/resource.hpp"

namespace tortie {
namespace {

/// Sets to null each member that only `now` has.
void null_additions(Json& was, const Json& now) {
  for (const auto& member : now.items()) {
    Json& old = was[member.key()];
    if (old.is_object() && member.value().is_object()) {
      null_additions(old, member.value());
    }
  }
}

Json restoring(const Kind& kind, const Json& before, const std::optional<Json>& after) {
  Json was = comparable(kind, before);
  if (after) {
    const Json now = comparable(kind, *after);
    // Key by key, which spares those that others add later.
    for (const char* map : {"labels", "annotations"}) {
      if (now.at("metadata").contains(map)) {
        was["metadata"].emplace(map, Json::object());
      }
    }
    null_additions(was, now);
  }
  return was;
}

}  // namespace

Rollback rollback_of(const Batch& batch) {
  struct Span {
    const Ref* ref;
    const Step* first;
    const Step* last;
  };
  std::vector<Span> spans;
  std::map<std::string, size_t> places;
  std::set<std::string> named;
  for (size_t index = 0; index < batch.outcomes().size(); ++index) {
    const Outcome& outcome = batch.outcomes()[index];
    const Step& step = outcome.step.action == Action::unknown ? batch.planned(index) : outcome.step;
    if (is_write(step.action)) {
      const auto [place, is_new] = places.try_emplace(outcome.ref.label(), spans.size());
      if (is_new) {
        spans.push_back({&outcome.ref, &step, &step});
      }
      spans[place->second].last = &step;
      for (const Ref& ref : references_of(*outcome.ref.kind, step.before)) {
        named.insert(ref.label());
      }
    }
  }
  std::ranges::reverse(spans);
  // A filter has to be back before the peer that names it.
  std::ranges::stable_partition(spans, [&](const Span& span) { return named.contains(span.ref->label()); });

  Rollback rollback;
  for (const auto& [ref, first, last] : spans) {
    if (first->before) {
      rollback.previous.push_back(restoring(*ref->kind, *first->before, last->after));
    } else if (last->after) {
      Json definition = bare_definition(*ref->kind, ref->name);
      if (ref->kind->namespaced) {
        definition["metadata"]["namespace"] = ref->in_namespace;
      }
      rollback.created.push_back(std::move(definition));
    }
  }
  return rollback;
}

}  // namespace tortie
