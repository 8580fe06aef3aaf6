#include "write/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "calico/resource.hpp"
#include "calico/schema/problems.hpp"
#include "write/cluster_schema.hpp"

namespace tortie {
namespace {

void add_problems(Strings& problems, const Strings& more) { problems.insert(problems.end(), more.begin(), more.end()); }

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
  items_.push_back({std::move(change), std::move(current)});
}

Step Batch::plan(const Change& change, const std::optional<Stored>& current, Strings& problems) const {
  const Kind& kind = *change.ref.kind;
  const std::optional<Json> before = current ? std::optional(current->resource) : std::nullopt;
  if (change.state == State::absent) {
    return {current && !is_being_deleted(current) ? Action::deleted : Action::unchanged, before, std::nullopt};
  }
  if (!current && change.state == State::patched) {
    return {Action::skipped};
  }
  if (!current && kind.name == "Node") {
    throw Error(ErrorKind::not_found,
                "it was deleted while we were changing it. Check that the node is still in the cluster.");
  }
  const Json desired = apply_change(change, before);
  const Strings found = problems_with(change, desired, before);
  add_problems(problems, found);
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
void Batch::ask_server(Item& item, Mode mode, Strings& problems) {
  const Ref& ref = item.change.ref;
  const Json& desired = *item.planned.after;
  const bool portable = suits_every_release(item.change, desired);
  if (portable && has_defaulted_fields(*ref.kind, desired)) {
    return;
  }
  if (!portable && !item.change.release && item.change.unknown_fields == UnknownFields::refuse) {
    const std::optional<int> running = release();
    if (const Strings found = running ? problems_in_release(item.change, desired, *running) : Strings();
        !found.empty()) {
      add_problems(problems, found);
      return;
    }
  }
  try {
    const Rehearsal rehearsal = rehearse_write(store_, ref, item.stored, desired, deadline_);
    item.change.schema_defaults.update(rehearsal.defaults);
    add_problems(problems, rehearsal.problems);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::rejected) {
      problems.emplace_back(error.about(ref.label()).what());
      rejections_ += portable ? 1 : 0;
    } else if (mode == Mode::check && error.kind() == ErrorKind::forbidden) {
      journal_.warn(ref.label() + ": this identity may not write it, so the cluster's CRD could not be consulted.");
      item.change.schema_defaults = stored_schema_defaults(*ref.kind, item.planned.before.value_or(Json()));
    } else if (mode == Mode::write || error.kind() != ErrorKind::not_found) {
      // In check mode the CRDs may be missing only because the task that installs them was skipped too.
      throw error.about(ref.label());
    }
  }
}

void Batch::check_new_pools(Strings& problems) {
  const auto is_new_pool = [](const Item& item) {
    return item.planned.action == Action::created && item.change.ref.kind->name == "IPPool";
  };
  if (std::ranges::none_of(items_, is_new_pool)) {
    return;
  }
  std::vector<Json> pools = store_.list_all(kind_named("IPPool"));
  const Strings blocks = store_.ipam_blocks();
  for (const Item& item : items_) {
    if (is_new_pool(item)) {
      add_problems(problems, problems_with_new_pool(*item.planned.after, pools, blocks));
      pools.push_back(*item.planned.after);
    }
  }
}

/// Calico ignores a filter that doesn't exist, so the peer would get every route.
void Batch::check_peer_filters(Strings& problems) {
  std::map<std::string, bool> exists;
  for (const Item& item : items_) {
    const Ref& ref = item.change.ref;
    if (ref.kind->name == "BGPFilter") {
      exists[ref.name] = item.planned.after.has_value();
    }
    if (ref.kind->name != "BGPPeer" || !is_write(item.planned.action) || !item.planned.after) {
      continue;
    }
    Problems missing(ref.label());
    const Json& filters = dig(*item.planned.after, {"spec", "filters"});
    for (size_t i = 0; filters.is_array() && i < filters.size() && !missing.full(); ++i) {
      const Ref filter{&kind_named("BGPFilter"), text_at(filters[i], {})};
      if (!exists.contains(filter.name)) {
        exists[filter.name] = is_valid_name(filter.name) && store_.get(filter).has_value();
      }
      if (!exists[filter.name]) {
        missing.bad_value(item_path("spec.filters", i), filters[i],
                          "names a BGPFilter that does not exist, and so filters nothing. Create it before the peer");
      }
    }
    if (item.change.missing_filters == MissingFilters::refuse) {
      add_problems(problems, missing.lines());
    } else if (!missing.lines().empty()) {
      journal_.warn(join(missing.lines(), " "));
    }
  }
}

Strings Batch::check(Mode mode) {
  Strings problems;
  rejections_ = 0;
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
    if (problems.size() == known && is_write(item.planned.action) && item.planned.after && ref.kind->name != "Node") {
      const Json assumed = item.change.schema_defaults;
      ask_server(item, mode, problems);
      if (item.change.schema_defaults != assumed) {
        item.planned = plan(item.change, current, problems);
      }
    }
  }
  check_new_pools(problems);
  check_peer_filters(problems);
  return problems;
}

void Batch::write(Item& item, const Listener& listener) {
  const Ref& ref = item.change.ref;
  const Planner replan = [&](const std::optional<Stored>& current) {
    Strings problems;
    Step step = plan(item.change, current, problems);
    if (!problems.empty()) {
      throw Error(ErrorKind::invalid_argument,
                  join(problems, " ") + " Another writer changed it after it was checked.");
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
  if (const Strings problems = check(mode); !problems.empty()) {
    throw refusal(problems, problems.size() == rejections_ ? ErrorKind::rejected : ErrorKind::invalid_argument);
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
