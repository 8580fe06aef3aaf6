#pragma once

#include <functional>

#include "calico/change.hpp"
#include "datastore/datastore.hpp"

namespace tortie {

/// Completes a sentence about the object. The names are public.
enum class Action { created, updated, deleted, unchanged, skipped, unknown, failed, untried };

std::string_view name_of(Action action);
inline bool is_write(Action action) {
  return action == Action::created || action == Action::updated || action == Action::deleted;
}

/// Kubernetes keeps a deleted object until its finalizers are removed. etcd has no such state.
inline bool is_being_deleted(const Stored& stored) {
  return !dig(stored.raw, {"metadata", "deletionTimestamp"}).is_null();
}

/// What is to be done to one object, or what was done. The resources are in v3 form, and absent where there is none.
struct Step {
  Action action = Action::unchanged;
  std::optional<Json> before;
  std::optional<Json> after;
  /// How often the object was read and compared.
  int attempts = 1;
};

/// Decides afresh for each read. It may be called any number of times, and throws when the change can't be made.
using Planner = std::function<Step(const std::optional<Stored>& current)>;

/// Hears, before and after each write is sent, what to report should the run end now.
using Progress = std::function<void(int attempts, bool may_have_written)>;

/// The one loop behind every write: plan, write on condition that the object is still `current`, and otherwise read
/// again, until the deadline.
Step converge(Datastore& store, const Ref& ref, std::optional<Stored> current, const Planner& plan,
              const Progress& progress, const Deadline& deadline);

}  // namespace tortie
