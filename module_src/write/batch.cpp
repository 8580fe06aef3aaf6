#include "write/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "calico/kinds/rules.hpp"
#include "write/parallel.hpp"

namespace tortie {
namespace {

/// What to say of an object that outlives its deletion, or "".
std::string finalizer_warning(const Change& change, const std::optional<Stored>& stored) {
  if (!stored || (change.state != State::absent && !is_being_deleted(*stored))) {
    return "";
  }
  const Json& finalizers = dig(stored->raw, {"metadata", "finalizers"});
  if (finalizers.empty()) {
    return "";
  }
  return fmt::format("{} is marked for deletion, and stays in effect only until its finalizers are removed: {}.",
                     change.ref.label(), excerpt(to_text(finalizers)));
}

bool needs_requests(const BatchItem& item, BatchMode mode) {
  return mode == BatchMode::write && (is_write(item.planned.action) || item.follows_another);
}

bool is_pruning(const Change& change) { return change.claim.reach == Claim::Reach::pruning; }

bool needs_clearance(const Change& change, const Step& step) {
  return step.action == Action::deleted && rules_of(*change.ref.kind).needs_clearance;
}

}  // namespace

Batch::Batch(Datastore& store, DatastoreType type, Deadline deadline, Journal& journal,
             std::unique_ptr<Clearance> clearance)
    : store_(store), type_(type), deadline_(std::move(deadline)), journal_(journal), clearance_(std::move(clearance)) {}

void Batch::add_stage(std::vector<Change> changes) {
  for (Change& change : changes) {
    items_.push_back({.change = std::move(change), .stage = stages_});
  }
  ++stages_;
}

void Batch::add_in_order(std::vector<Change> changes) {
  for (Change& change : changes) {
    items_.push_back({.change = std::move(change), .stage = stages_++});
  }
}

void Batch::add(Change change, std::optional<Stored> current) {
  items_.push_back({.change = std::move(change), .stage = stages_++, .is_read = true, .stored = std::move(current)});
}

ProblemList Batch::check(BatchMode mode) {
  Objections objections = BatchCheck(store_, type_, deadline_, mode).run(items_);
  for (std::string& warning : objections.warnings) {
    journal_.warn(std::move(warning));
  }
  return std::move(objections.problems);
}

void Batch::report(size_t index, Step step, std::optional<Error> error) {
  const std::scoped_lock lock(mutex_);
  outcomes_[index].step = std::move(step);
  outcomes_[index].error = std::move(error);
  if (listener_) {
    listener_(outcomes_[index]);
  }
}

Step Batch::clear_and_delete(const BatchItem& item, const Planner& replan, const Progress& progress) {
  const Ref& ref = item.change.ref;
  if (!item.change.claim.owner.empty()) {
    if (Step now = replan(store_.get(ref)); !is_write(now.action)) {
      return now;
    }
  }
  try {
    clearance_->clear(ref);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::in_use || !is_pruning(item.change)) {
      throw;
    }
    journal_.warn(not_pruned(ref, error.what()));
    return {Action::skipped, item.planned.before, item.planned.before};
  }
  const Step last = converge(store_, ref, store_.get(ref), replan, progress, deadline_);
  if (last.action == Action::skipped) {
    clearance_->reopen(ref, *item.planned.before);
    return {Action::skipped, item.planned.before, item.planned.before, last.attempts};
  }
  // To undo the deletion, the object is wanted as it was before the clearing.
  return {Action::deleted, item.planned.before, std::nullopt, last.attempts};
}

Step Batch::write(size_t index) {
  BatchItem& item = items_[index];
  const Ref& ref = item.change.ref;
  const Planner replan = [&](const std::optional<Stored>& current) {
    Objections objections;
    Step step = plan_change(store_, item.change, current, objections);
    if (!objections.problems.empty()) {
      throw Error(ErrorKind::invalid_argument,
                  join(messages_of(objections.problems), " ") + " Another writer changed it after it was checked.");
    }
    if (step.action == Action::skipped && is_pruning(item.change)) {
      journal_.warn(not_pruned(ref, "its owner's label was changed meanwhile."));
      pruning_is_stale_ = true;
    }
    return step;
  };
  const Progress progress = [&](int attempts, bool may_have_written) {
    report(index, {.action = may_have_written ? Action::unknown : Action::untried, .attempts = attempts});
  };
  try {
    if (needs_clearance(item.change, item.planned)) {
      return clear_and_delete(item, replan, progress);
    }
    return converge(store_, ref, item.follows_another ? store_.get(ref) : std::move(item.stored), replan, progress,
                    deadline_);
  } catch (const Error& error) {
    throw error.kind() == ErrorKind::invalid_argument ? error : error.about(ref.label());
  }
}

bool Batch::is_held_back(const BatchItem& item) {
  const std::scoped_lock lock(mutex_);
  if (stop_ || unfinished_.empty()) {
    return stop_.has_value();
  }
  const auto is_unfinished = [&](const Ref& ref) { return unfinished_.contains(ref.label()); };
  return is_unfinished(item.change.ref) || (has_missed_a_turn_ && in_turn_.contains(&item.change)) ||
         std::ranges::any_of(references_of(*item.change.ref.kind, item.planned.after), is_unfinished) ||
         (item.change.state == State::absent && still_named_.contains(item.change.ref.label()));
}

void Batch::note_unfinished(const BatchItem& item) {
  const std::scoped_lock lock(mutex_);
  unfinished_.insert(item.change.ref.label());
  has_missed_a_turn_ = has_missed_a_turn_ || in_turn_.contains(&item.change);
  for (const Ref& ref : references_of(*item.change.ref.kind, item.planned.before)) {
    still_named_.insert(ref.label());
  }
}

void Batch::run_item(size_t index, BatchMode mode, Pace& pace) {
  BatchItem& item = items_[index];
  const bool sends = needs_requests(item, mode);
  if (sends && is_held_back(item)) {
    note_unfinished(item);
    return;
  }
  if (sends && is_pruning(item.change) && pruning_is_stale_) {
    journal_.warn(
        not_pruned(item.change.ref, "an object that was to go before it stays, and may need it. Run the task again."));
    pace.count();
    report(index, {Action::skipped, item.planned.before, item.planned.before});
    return;
  }
  const std::string held = finalizer_warning(item.change, item.stored);
  bool begun = false;
  try {
    if (sends) {
      pace.require_time();
      begun = true;
      pace.step([&] { item.planned = write(index); });
    } else {
      pace.count();
    }
  } catch (const Error& error) {
    note_unfinished(item);
    if (begun) {
      const Step& last = outcomes_[index].step;
      report(index,
             {.action = last.action == Action::unknown ? last.action : Action::failed, .attempts = last.attempts},
             error);
    }
    // Such an error was retried until the deadline.
    if (const std::scoped_lock lock(mutex_); is_transient(error.kind()) && !stop_) {
      stop_ = error;
    }
    return;
  }
  if (item.planned.action == Action::skipped && !is_pruning(item.change)) {
    journal_.warn(item.change.ref.label() + " does not exist, so it was not patched.");
  }
  if (!held.empty() && item.planned.action != Action::skipped) {
    journal_.warn(held);
  }
  report(index, std::move(item.planned));
}

void Batch::run_wave(const Wave& wave, BatchMode mode, Pace& pace) {
  const auto run_chain = [&](const Chain& chain) {
    for (const size_t index : chain) {
      run_item(index, mode, pace);
    }
  };
  std::vector<const Chain*> busy;
  for (const Chain& chain : wave) {
    if (std::ranges::any_of(chain, [&](size_t index) { return needs_requests(items_[index], mode); }) &&
        std::ranges::none_of(chain, [&](size_t index) { return in_turn_.contains(&items_[index].change); })) {
      busy.push_back(&chain);
    } else {
      run_chain(chain);
    }
  }
  for_each_index(busy.size(), [&](size_t chain) { run_chain(*busy[chain]); });
}

std::optional<Error> Batch::failure() const {
  const auto has_error = [](const Outcome& outcome) { return outcome.error.has_value(); };
  const auto failed = std::ranges::count_if(outcomes_, has_error);
  std::optional<Error> cause = stop_ || failed == 0 ? stop_ : std::ranges::find_if(outcomes_, has_error)->error;
  if (!cause || failed <= 1) {
    return cause;
  }
  return cause->adding(fmt::format("In all, {} of {} objects failed: see outcomes.", failed, outcomes_.size()));
}

std::vector<PlannedWrite> Batch::writes_in(const std::vector<Wave>& waves) const {
  std::vector<PlannedWrite> writes;
  for (size_t number = 0; number < waves.size(); ++number) {
    for (const Chain& chain : waves[number]) {
      for (const size_t index : chain) {
        if (is_write(items_[index].planned.action)) {
          writes.push_back({items_[index].change, items_[index].planned, number});
        }
      }
    }
  }
  return writes;
}

void Batch::add_pruning() {
  std::vector<BatchItem> surplus = plan_pruning(store_, *pruning_, items_, journal_);
  std::vector<PlannedWrite> deletions;
  for (const BatchItem& item : surplus) {
    if (needs_clearance(item.change, item.planned)) {
      deletions.push_back({item.change, item.planned});
    }
  }
  if (clearance_ && !deletions.empty()) {
    spare(surplus, clearance_->obstacles(deletions), journal_);
  }
  const size_t first = stages_;
  for (BatchItem& item : surplus) {
    item.stage += first;
    stages_ = item.stage + 1;
    items_.push_back(std::move(item));
  }
}

void Batch::check_clearance(std::span<const PlannedWrite> writes) {
  std::vector<PlannedWrite> deletions;
  std::ranges::copy_if(writes, std::back_inserter(deletions),
                       [](const PlannedWrite& each) { return needs_clearance(each.change, each.step); });
  if (deletions.empty()) {
    return;
  }
  if (!clearance_) {
    throw Error(ErrorKind::internal, deletions.front().change.ref.label() + " can't be deleted by this module.");
  }
  clearance_->check(deletions);
}

void Batch::run(BatchMode mode, const Listener& listener, const Judge& judge) {
  if (const ProblemList problems = check(mode); !problems.empty()) {
    throw refusal(problems);
  }
  if (pruning_) {
    add_pruning();
  }
  const std::vector<Wave> waves = write_order(items_);
  const std::vector<PlannedWrite> writes = writes_in(waves);
  check_clearance(writes);
  if (judge && !writes.empty()) {
    judge(writes);
  }
  listener_ = listener;
  for (const BatchItem& item : items_) {
    outcomes_.push_back({item.change.ref});
  }
  Pace pace(deadline_, items_.size(), "done",
            stages_ == items_.size()
                ? "Running it again goes on from there. Raise timeout, or set ordered: false to overlap the writes."
                : "Running it again goes on from there. Raise timeout.");
  size_t stage = 0;
  for (const Wave& wave : waves) {
    const size_t next = items_[wave.front().front()].stage;
    if (std::exchange(stage, next) != next && !unfinished_.empty()) {
      break;
    }
    run_wave(wave, mode, pace);
  }
  if (stop_ && stop_->is_out_of_time() && items_.size() > 1) {
    // Writes that were under way then have ended since.
    stop_ = pace.ran_out();
  }
  if (const std::optional<Error> error = failure()) {
    throw Error(*error);
  }
}

}  // namespace tortie
