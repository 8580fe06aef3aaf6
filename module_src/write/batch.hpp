#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <span>

#include "write/batch_check.hpp"
#include "write/pace.hpp"
#include "write/prune.hpp"

namespace tortie {

/// What became of one change, or in check mode what would.
struct Outcome {
  Ref ref;
  Step step = {Action::untried};
  /// Why it is `failed`, or still `unknown`.
  std::optional<Error> error;

  /// Whether the object is as the change wants it.
  [[nodiscard]] bool is_done() const {
    return step.action != Action::untried && step.action != Action::unknown && step.action != Action::failed;
  }
};

/// A write that a batch is about to make.
struct PlannedWrite {
  const Change& change;
  const Step& step;
  /// Writes with the same number may overlap.
  size_t wave = 0;
};

/// What it takes to delete an object of a kind that `needs_clearance`.
class Clearance {
 public:
  virtual ~Clearance() = default;

  /// Why some of these objects can't go, by their Ref's label.
  virtual std::map<std::string, std::string> obstacles(std::span<const PlannedWrite> deletions) = 0;
  /// Sees all such deletions of a batch before its first write, in check mode too, and throws to stop it.
  virtual void check(std::span<const PlannedWrite> deletions) = 0;
  /// Makes one of them safe, and may write to the object itself. Calls may overlap.
  virtual void clear(const Ref& ref) = 0;
  /// Puts a cleared object back into service, since it stays after all.
  virtual void reopen(const Ref& ref, const Json& was) = 0;
};

/// Changes that are all read and checked before the first is written. They are written in stages: one stage ends
/// before the next begins, and the writes within it overlap.
class Batch {
 public:
  /// Hears of each change to an outcome. The calls never overlap.
  using Listener = std::function<void(const Outcome& outcome)>;
  /// Sees all the writes in their order, if there are any, and throws to stop the first.
  using Judge = std::function<void(std::span<const PlannedWrite> writes)>;

  Batch(Datastore& store, DatastoreType type, Deadline deadline, Journal& journal,
        std::unique_ptr<Clearance> clearance = nullptr);

  /// Within a stage, changes to one object keep their order, and a BGPFilter exists while a peer names it.
  void add_stage(std::vector<Change> changes);
  /// A stage for each.
  void add_in_order(std::vector<Change> changes);
  /// A stage for one change to an object that was just read.
  void add(Change change, std::optional<Stored> current);

  /// Makes `run` also delete the owner's objects that no change names, once all the changes have succeeded.
  void prune(Pruning pruning) { pruning_ = std::move(pruning); }

  /// For a judge: the writes so marked don't overlap each other, and none follows one that failed.
  void keep_in_turn(const PlannedWrite& write) { in_turn_.insert(&write.change); }

  /// Reads and plans, and gives all that Calico or the server would refuse. Writes nothing.
  ProblemList check(BatchMode mode);
  /// Throws one error for all that `check` finds, before any write. After a failed write the rest of its stage goes on,
  /// as far as it doesn't depend on that write, and then the failure is thrown. Call it once.
  void run(BatchMode mode, const Listener& listener = nullptr, const Judge& judge = nullptr);
  /// One for each change in the order of adding, and then for each object to prune, also after a failed write. None
  /// before the checks are passed.
  [[nodiscard]] const std::vector<Outcome>& outcomes() const { return outcomes_; }
  /// What was planned for a change that is not done.
  [[nodiscard]] const Step& planned(size_t index) const { return items_.at(index).planned; }

 private:
  [[nodiscard]] std::vector<PlannedWrite> writes_in(const std::vector<Wave>& waves) const;
  void add_pruning();
  void check_clearance(std::span<const PlannedWrite> writes);
  void run_wave(const Wave& wave, BatchMode mode, Pace& pace);
  void run_item(size_t index, BatchMode mode, Pace& pace);
  Step write(size_t index);
  Step clear_and_delete(const BatchItem& item, const Planner& replan, const Progress& progress);
  [[nodiscard]] bool is_held_back(const BatchItem& item);
  void note_unfinished(const BatchItem& item);
  void report(size_t index, Step step, std::optional<Error> error = std::nullopt);
  [[nodiscard]] std::optional<Error> failure() const;

  Datastore& store_;
  DatastoreType type_;
  Deadline deadline_;
  Journal& journal_;
  std::unique_ptr<Clearance> clearance_;
  std::vector<BatchItem> items_;
  size_t stages_ = 0;
  std::set<const Change*> in_turn_;
  std::optional<Pruning> pruning_;
  /// An object stays that the later deletions were planned and judged without, such as a host endpoint.
  std::atomic<bool> pruning_is_stale_ = false;
  Listener listener_;

  /// Guards the rest, and the listener's calls.
  std::mutex mutex_;
  std::vector<Outcome> outcomes_;
  /// The labels of objects whose change was not made, and of those that they still name.
  std::set<std::string> unfinished_;
  std::set<std::string> still_named_;
  bool has_missed_a_turn_ = false;
  /// What makes further writes pointless.
  std::optional<Error> stop_;
};

}  // namespace tortie
