#include "write/batch_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "calico/kinds/tier.hpp"
#include "calico/ownership.hpp"
#include "calico/resource.hpp"
#include "datastore/policy_names.hpp"
#include "write/cluster_schema.hpp"
#include "write/pace.hpp"
#include "write/parallel.hpp"
#include "write/planned_cluster.hpp"
#include "write/reading.hpp"

namespace tortie {
namespace {

/// Whether the change needs an object that is missing, and is not ours to create.
bool lacks_its_object(const Change& change, const std::optional<Stored>& current) {
  return !current && change.state != State::absent && change.state != State::patched &&
         !rules_of(*change.ref.kind).why_not_created.empty();
}

ProblemList missing_object(const Ref& ref, std::string_view hint) {
  const WriteRules& rules = rules_of(*ref.kind);
  Problems problems(ref);
  problems.add(ProblemCode::missing_object, "",
               fmt::format("not found, and {}{} {}", rules.why_not_created, hint, rules.when_missing));
  return problems.list();
}

Problem problem_from(ProblemCode code, const Ref& ref, const Error& error) {
  return {.code = code,
          .kind = std::string(ref.kind->name),
          .name = ref.name,
          .msg = error.about(ref.label()).what(),
          .in_namespace = ref.in_namespace};
}

bool stores_something(const Step& step) { return is_write(step.action) && step.after; }

bool is_named_blindly(const BatchItem& item) {
  return item.planned.action == Action::created && !item.change.release && behind_default_tier(item.change.ref) &&
         tier_of(*item.planned.after) == default_tier;
}

}  // namespace

void Objections::add(const Change& change, const ProblemList& found) {
  Strings tolerated;
  for (const Problem& problem : found) {
    if (problem.is_warning() ||
        (problem.code == ProblemCode::missing_reference && change.missing_filters == MissingFilters::warn)) {
      tolerated.push_back(problem.msg);
    } else {
      problems.push_back(problem);
    }
  }
  if (!tolerated.empty()) {
    warnings.push_back(join(tolerated, " "));
  }
}

Step plan_change(const Datastore& store, const Change& change, const std::optional<Stored>& current,
                 Objections& objections) {
  const Kind& kind = *change.ref.kind;
  std::optional<Json> before = current ? std::optional(current->resource) : std::nullopt;
  if (current) {
    if (change.claim.reach == Claim::Reach::pruning && owner_of(*before) != change.claim.owner) {
      return {Action::skipped, std::move(before), current->resource};
    }
    if (const ProblemList foreign = check_claim(change, *before); !foreign.empty()) {
      objections.add(change, foreign);
      return {Action::unchanged, std::move(before), current->resource};
    }
  }
  if (change.state == State::absent) {
    return {current && !is_being_deleted(*current) ? Action::deleted : Action::unchanged, std::move(before)};
  }
  if (!current && change.state == State::patched) {
    return {Action::skipped};
  }
  if (lacks_its_object(change, current)) {
    throw Error(ErrorKind::not_found,
                fmt::format("it was deleted while we were changing it. Check that the {} is still in the cluster.",
                            lower(kind.name)));
  }
  Json desired = apply_change(change, before);
  const size_t known = objections.problems.size();
  objections.add(change, check_change(change, desired, before));
  if (current && (objections.problems.size() > known || desired == *before)) {
    return {Action::unchanged, std::move(before), current->resource};
  }
  Json after = store.forecast(change.ref, current, std::move(desired)).resource;
  if (current && comparable(kind, *before) == comparable(kind, after)) {
    return {Action::unchanged, std::move(before), current->resource};
  }
  return {current ? Action::updated : Action::created, std::move(before), std::move(after)};
}

BatchCheck::BatchCheck(Datastore& store, DatastoreType type, Deadline deadline, BatchMode mode)
    : store_(store), type_(type), deadline_(std::move(deadline)), mode_(mode) {}

std::optional<int> BatchCheck::release() {
  const std::scoped_lock lock(release_mutex_);
  if (!release_) {
    release_.emplace(read_release(store_));
  }
  return *release_;
}

void BatchCheck::read(std::vector<BatchItem>& items) {
  std::vector<Ref> unread;
  std::map<std::string, const BatchItem*> last_user;
  for (const BatchItem& item : items) {
    if (!item.is_read) {
      unread.push_back(item.change.ref);
      last_user[item.change.ref.label()] = &item;
    }
  }
  StoredObjects objects = read_objects(store_, type_, unread, deadline_);
  for (BatchItem& item : items) {
    Change& change = item.change;
    if (!std::exchange(item.is_read, true)) {
      const std::string label = change.ref.label();
      item.stored = objects.at(label);
      if (last_user.at(label) == &item) {
        objects.erase(label);
      }
    }
    change.is_for_kubernetes = type_ == DatastoreType::kubernetes;
    if (rules_of(*change.ref.kind).follows_release ||
        (type_ == DatastoreType::etcdv3 && change.state != State::absent && change.ref.kind->has_crd())) {
      follow_release(change, release(), item.stored ? std::optional(item.stored->resource) : std::nullopt);
    }
  }
}

/// A stored policy keeps the spelling of its name, so that all that follows knows it by one label.
ProblemList BatchCheck::settle_spellings(std::vector<BatchItem>& items) {
  ProblemList found;
  std::map<std::string, std::string> keys;
  for (BatchItem& item : items) {
    Ref& ref = item.change.ref;
    const std::optional<Ref> other = other_spelling(ref);
    if (!other) {
      continue;
    }
    const std::string key = item.stored ? item.stored->key : "";
    keys.emplace(ref.label(), key);
    const auto twin = keys.find(other->label());
    if (twin != keys.end() && twin->second == key && (item.stored || spellings_are_one(store_))) {
      Problems problems(ref);
      problems.add(ProblemCode::repeated_field, "metadata.name",
                   fmt::format("names the same policy as {} in this cluster. Spell it one way", quote(other->name)));
      ProblemList twice = problems.list();
      name_file(twice, item.change.file);
      append(found, twice);
    }
    if (item.stored && text_at(item.stored->resource, {"metadata", "name"}) == other->name) {
      ref.name = other->name;
    }
  }
  return found;
}

void BatchCheck::read_namespaces(const std::vector<BatchItem>& items) {
  Strings names;
  for (const BatchItem& item : items) {
    const Change& change = item.change;
    const bool may_create = !item.stored && (change.state == State::present || change.state == State::replaced);
    if (change.ref.kind->namespaced && may_create && namespaces_.try_emplace(change.ref.in_namespace).second) {
      names.push_back(change.ref.in_namespace);
    }
  }
  for_each_index(names.size(), [&](size_t index) {
    try {
      namespaces_.at(names[index]) = store_.namespace_state(names[index]);
    } catch (const Error& error) {
      throw error.about("Namespace " + names[index]);
    }
  });
}

NamespaceState BatchCheck::namespace_of(const BatchItem& item) const {
  const auto found = namespaces_.find(item.change.ref.in_namespace);
  return item.stored || found == namespaces_.end() ? NamespaceState::usable : found->second;
}

/// Only where the releases differ: everything else costs no extra request.
void BatchCheck::ask_server(BatchItem& item, Objections& objections) {
  const Ref& ref = item.change.ref;
  const Json& desired = *item.planned.after;
  const bool portable = suits_every_release(item.change, desired);
  const bool doubts_namespace = namespace_of(item) == NamespaceState::in_doubt;
  if (portable && !doubts_namespace &&
      (item.change.release || has_defaulted_fields(*ref.kind, desired, newest_release))) {
    return;
  }
  if (!portable && !item.change.release && item.change.unknown_fields == UnknownFields::refuse) {
    const std::optional<int> running = release();
    if (const ProblemList found =
            running ? problems_in_release(item.change, desired, item.planned.before, *running) : ProblemList();
        !found.empty()) {
      append(objections.problems, found);
      return;
    }
  }
  try {
    const Rehearsal rehearsal = rehearse_write(store_, ref, item.stored, desired, deadline_);
    item.change.schema_defaults.update(rehearsal.defaults);
    append(objections.problems, rehearsal.problems);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::rejected) {
      objections.problems.push_back(
          problem_from(portable ? ProblemCode::rejected : ProblemCode::refused_by_schema, ref, error));
    } else if (mode_ == BatchMode::check && error.kind() == ErrorKind::forbidden) {
      objections.warnings.push_back(ref.label() +
                                    ": this identity may not write it, so the cluster's CRD could not be consulted.");
      item.change.schema_defaults = stored_schema_defaults(*ref.kind, item.planned.before.value_or(Json()));
    } else if (doubts_namespace && error.kind() == ErrorKind::not_found) {
      objections.problems.push_back(problem_from(ProblemCode::missing_parent, ref, error));
    } else if (mode_ == BatchMode::write || error.kind() != ErrorKind::not_found) {
      // In check mode the CRDs may be missing only because the task that installs them was skipped too.
      throw error.about(ref.label());
    }
  }
}

std::optional<Error> BatchCheck::size_refusal(const BatchItem& item) {
  try {
    return store_.size_refusal(item.change.ref, item.stored, *item.planned.after);
  } catch (const Error& error) {
    throw error.about(item.change.ref.label());
  }
}

void BatchCheck::check_item(BatchItem& item, const BatchItem* earlier, Objections& objections) {
  const Ref& ref = item.change.ref;
  objections.warnings = item.change.warnings;
  item.follows_another = earlier != nullptr;
  std::optional<Stored> forecast;
  if (earlier != nullptr && earlier->planned.after) {
    forecast = store_.forecast(ref, item.stored, *earlier->planned.after);
  }
  const std::optional<Stored>& current = item.follows_another ? forecast : item.stored;
  if (lacks_its_object(item.change, current)) {
    objections.problems = missing_object(ref, "");
    return;
  }
  item.planned = plan_change(store_, item.change, current, objections);
  if (!objections.problems.empty() || !stores_something(item.planned)) {
    return;
  }
  if (namespace_of(item) == NamespaceState::missing) {
    Problems problems(ref);
    problems.bad_value(ProblemCode::missing_parent, "metadata.namespace", ref.in_namespace,
                       "names a namespace that does not exist. Create it first");
    objections.problems = problems.list();
  } else if (const std::optional<Error> refused = size_refusal(item)) {
    objections.problems.push_back(problem_from(ProblemCode::rejected, ref, *refused));
  } else if (ref.kind->has_crd()) {
    const Json assumed = item.change.schema_defaults;
    ask_server(item, objections);
    if (item.change.schema_defaults != assumed) {
      item.planned = plan_change(store_, item.change, current, objections);
    }
  }
}

void BatchCheck::check_neighbours(const std::vector<BatchItem>& items, Objections& objections) {
  // The objects that are named are read together, unless the batch has read them already.
  PlannedCluster cluster(store_);
  std::set<std::string> known;
  for (const BatchItem& item : items) {
    known.insert(item.change.ref.label());
    cluster.know(item.change.ref, item.stored.has_value());
  }
  std::vector<Ref> named;
  for (const BatchItem& item : items) {
    for (const Ref& ref : references_of(*item.change.ref.kind, item.planned.after)) {
      if (is_write(item.planned.action) && is_valid_name(ref.name) && known.insert(ref.label()).second) {
        named.push_back(ref);
      }
    }
  }
  const StoredObjects objects = read_objects(store_, type_, named, deadline_);
  for (const Ref& ref : named) {
    cluster.know(ref, objects.at(ref.label()).has_value());
  }

  for (const Wave& wave : write_order(items)) {
    for (const Chain& chain : wave) {
      for (const size_t index : chain) {
        const BatchItem& item = items[index];
        const WriteRules& rules = rules_of(*item.change.ref.kind);
        Problems found(item.change.ref);
        if (rules.check_neighbours != nullptr && stores_something(item.planned)) {
          rules.check_neighbours(*item.planned.after, item.planned.before, cluster, found);
        } else if (rules.check_deletion != nullptr && item.planned.action == Action::deleted) {
          rules.check_deletion(item.change, cluster, found);
        }
        ProblemList problems = found.list();
        name_file(problems, item.change.file);
        objections.add(item.change, problems);
        cluster.note(item.change.ref, item.planned.after);
      }
    }
  }
}

Objections BatchCheck::run(std::vector<BatchItem>& items) {
  read(items);
  if (ProblemList twins = settle_spellings(items); !twins.empty()) {
    return {.problems = std::move(twins)};
  }
  read_namespaces(items);
  std::vector<size_t> indexes(items.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  const Wave chains = chains_of(items, indexes);
  std::vector<Objections> found(items.size());
  Pace pace(deadline_, items.size(), "checked", "Nothing was written. Raise timeout.");
  for_each_index(chains.size(), [&](size_t chain) {
    const BatchItem* earlier = nullptr;
    for (const size_t index : chains[chain]) {
      pace.step([&] { check_item(items[index], earlier, found[index]); });
      earlier = &items[index];
    }
  });

  Objections all;
  bool suggested = false;
  for (size_t index = 0; index < items.size(); ++index) {
    auto& [problems, warnings] = found[index];
    // A suggestion costs a list of the whole kind, so only the first gets one.
    if (!problems.empty() && problems.front().code == ProblemCode::missing_object && !std::exchange(suggested, true)) {
      problems = missing_object(items[index].change.ref, suggest_names(store_, items[index].change.ref));
    }
    name_file(problems, items[index].change.file);
    append(all.problems, problems);
    all.warnings.insert(all.warnings.end(), warnings.begin(), warnings.end());
  }
  check_neighbours(items, all);
  if (std::ranges::any_of(items, is_named_blindly) && !store_.is_native()) {
    all.warnings.emplace_back(
        "The cluster shows no Calico version, so new policies of the default tier are stored as default.NAME, which "
        "every release enforces. calicoctl from v3.32 finds them by that name, until kube-controllers renames them.");
  }
  return all;
}

}  // namespace tortie
