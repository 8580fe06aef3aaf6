#include "write/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "calico/resource.hpp"
#include "calico/schema/problems.hpp"
#include "write/cluster_schema.hpp"
#include "write/planned_cluster.hpp"

namespace tortie {
namespace {

/// Kubernetes keeps a deleted object until its finalizers are removed. etcd has no such state.
bool is_being_deleted(const std::optional<Stored>& stored) {
  return stored && !dig(stored->raw, {"metadata", "deletionTimestamp"}).is_null();
}

/// What to say of an object that outlives its deletion, or "".
std::string finalizer_warning(const Change& change, const std::optional<Stored>& stored) {
  if (!stored || (change.state != State::absent && !is_being_deleted(stored))) {
    return "";
  }
  const Json& finalizers = dig(stored->raw, {"metadata", "finalizers"});
  if (finalizers.empty()) {
    return "";
  }
  return fmt::format("{} is marked for deletion, and stays in effect only until its finalizers are removed: {}.",
                     change.ref.label(), excerpt(to_text(finalizers)));
}

}  // namespace

Batch::Batch(Datastore& store, Deadline deadline, Journal& journal)
    : store_(store), deadline_(std::move(deadline)), journal_(journal) {}

void Batch::add(Change change, std::optional<Stored> current) {
  for (const std::string& warning : change.warnings) {
    journal_.warn(warning);
  }
  items_.push_back({std::move(change), std::move(current)});
}

ProblemList Batch::blocking(const Change& change, const ProblemList& found) const {
  ProblemList problems;
  Strings warnings;
  for (const Problem& problem : found) {
    if (problem.code == ProblemCode::already_stored ||
        (problem.code == ProblemCode::missing_reference && change.missing_filters == MissingFilters::warn)) {
      warnings.push_back(problem.msg);
    } else {
      problems.push_back(problem);
    }
  }
  if (!warnings.empty()) {
    journal_.warn(join(warnings, " "));
  }
  return problems;
}

Step Batch::plan(const Change& change, const std::optional<Stored>& current, ProblemList& problems) const {
  const Kind& kind = *change.ref.kind;
  const std::optional<Json> before = current ? std::optional(current->resource) : std::nullopt;
  if (change.state == State::absent) {
    return {current && !is_being_deleted(current) ? Action::deleted : Action::unchanged, before, std::nullopt};
  }
  if (!current && change.state == State::patched) {
    return {Action::skipped};
  }
  if (!current && !rules_of(kind).why_not_created.empty()) {
    throw Error(ErrorKind::not_found,
                fmt::format("it was deleted while we were changing it. Check that the {} is still in the cluster.",
                            lower(kind.name)));
  }
  const Json desired = apply_change(change, before);
  const ProblemList found = blocking(change, check_change(change, desired, before));
  append(problems, found);
  if (!found.empty() && current) {
    return {Action::unchanged, before, before};
  }
  Json after = store_.forecast(change.ref, current, desired).resource;
  if (before && comparable(kind, *before) == comparable(kind, after)) {
    return {Action::unchanged, before, before};
  }
  return {current ? Action::updated : Action::created, before, std::move(after)};
}

std::optional<int> Batch::release() {
  if (!release_) {
    release_.emplace(read_release(store_));
  }
  return *release_;
}

/// Only where the releases differ: everything else costs no extra request.
void Batch::ask_server(Item& item, Mode mode, ProblemList& problems) {
  const Ref& ref = item.change.ref;
  const Json& desired = *item.planned.after;
  const bool portable = suits_every_release(item.change, desired);
  if (portable && has_defaulted_fields(*ref.kind, desired, newest_release)) {
    return;
  }
  if (!portable && !item.change.release && item.change.unknown_fields == UnknownFields::refuse) {
    const std::optional<int> running = release();
    if (const ProblemList found =
            running ? problems_in_release(item.change, desired, item.planned.before, *running) : ProblemList();
        !found.empty()) {
      append(problems, found);
      return;
    }
  }
  try {
    const Rehearsal rehearsal = rehearse_write(store_, ref, item.stored, desired, deadline_);
    item.change.schema_defaults.update(rehearsal.defaults);
    append(problems, rehearsal.problems);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::rejected) {
      problems.push_back({.code = portable ? ProblemCode::rejected : ProblemCode::refused_by_schema,
                          .kind = std::string(ref.kind->name),
                          .name = ref.name,
                          .msg = error.about(ref.label()).what()});
    } else if (mode == Mode::check && error.kind() == ErrorKind::forbidden) {
      journal_.warn(ref.label() + ": this identity may not write it, so the cluster's CRD could not be consulted.");
      item.change.schema_defaults = stored_schema_defaults(*ref.kind, item.planned.before.value_or(Json()));
    } else if (mode == Mode::write || error.kind() != ErrorKind::not_found) {
      // In check mode the CRDs may be missing only because the task that installs them was skipped too.
      throw error.about(ref.label());
    }
  }
}

void Batch::check_neighbours(ProblemList& problems) {
  PlannedCluster cluster(store_);
  for (const auto& [change, stored, planned, follows_another] : items_) {
    const auto rule = rules_of(*change.ref.kind).check_neighbours;
    if (rule != nullptr && is_write(planned.action) && planned.after) {
      Problems found(change.ref);
      rule(*planned.after, planned.before, cluster, found);
      append(problems, blocking(change, found.list()));
    }
    cluster.note(change.ref, planned.after);
  }
}

ProblemList Batch::check(Mode mode) {
  ProblemList problems;
  std::map<std::string, const Item*> latest;
  for (Item& item : items_) {
    const Ref& ref = item.change.ref;
    const Item* earlier = std::exchange(latest[ref.label()], &item);
    item.follows_another = earlier != nullptr;
    std::optional<Stored> forecast;
    if (earlier != nullptr && earlier->planned.after) {
      forecast = store_.forecast(ref, item.stored, *earlier->planned.after);
    }
    const std::optional<Stored>& current = item.follows_another ? forecast : item.stored;

    const size_t known = problems.size();
    item.planned = plan(item.change, current, problems);
    if (problems.size() == known && is_write(item.planned.action) && item.planned.after && ref.kind->has_crd()) {
      const Json assumed = item.change.schema_defaults;
      ask_server(item, mode, problems);
      if (item.change.schema_defaults != assumed) {
        item.planned = plan(item.change, current, problems);
      }
    }
  }
  check_neighbours(problems);
  return problems;
}

void Batch::write(Item& item, const Listener& listener) {
  const Ref& ref = item.change.ref;
  const Planner replan = [&](const std::optional<Stored>& current) {
    ProblemList problems;
    Step step = plan(item.change, current, problems);
    if (!problems.empty()) {
      throw Error(ErrorKind::invalid_argument,
                  join(messages_of(problems), " ") + " Another writer changed it after it was checked.");
    }
    return step;
  };
  const Progress progress = [&](int attempts, bool may_have_written) {
    listener.progress(ref, attempts, may_have_written);
  };
  try {
    item.planned = converge(store_, ref, item.follows_another ? store_.get(ref) : std::move(item.stored), replan,
                            progress, deadline_);
  } catch (const Error& error) {
    throw error.kind() == ErrorKind::invalid_argument ? error : error.about(ref.label());
  }
}

void Batch::run(Mode mode, const Listener& listener) {
  if (const ProblemList problems = check(mode); !problems.empty()) {
    throw refusal(problems);
  }
  for (Item& item : items_) {
    const std::string held = finalizer_warning(item.change, item.stored);
    if (mode == Mode::write && (is_write(item.planned.action) || item.follows_another)) {
      write(item, listener);
    }
    if (item.planned.action == Action::skipped) {
      journal_.warn(item.change.ref.label() + " does not exist, so it was not patched.");
    }
    if (!held.empty()) {
      journal_.warn(held);
    }
    listener.done(item.change.ref, item.planned);
  }
}

}  // namespace tortie
