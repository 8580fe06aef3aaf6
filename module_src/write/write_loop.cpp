#include "write/write_loop.hpp"

#include <array>

#include "net/retry.hpp"

namespace tortie {
namespace {

Written send_write(Datastore& store, const Ref& ref, const std::optional<Stored>& current, const Step& step) {
  if (step.action == Action::created) {
    return store.create(ref, *step.after);
  }
  return step.action == Action::deleted ? store.remove(ref, *current) : store.replace(ref, *current, *step.after);
}

/// A write whose reply was lost.
struct Doubt {
  Step step;
  std::string identity;
};

}  // namespace

std::string_view name_of(Action action) {
  constexpr std::array<std::string_view, 8> names{"created", "updated", "deleted", "unchanged",
                                                  "skipped", "unknown", "failed",  "untried"};
  return names.at(static_cast<size_t>(action));
}

Step converge(Datastore& store, const Ref& ref, std::optional<Stored> current, const Planner& plan,
              const Progress& progress, const Deadline& deadline) {
  Retry retry(deadline);
  std::optional<Doubt> doubt;
  for (int attempts = 1;; ++attempts) {
    Step step = plan(current);
    step.attempts = attempts;
    // What we deleted is gone. An object of the same name is somebody's new one.
    const bool superseded = doubt && step.action == Action::deleted && current->identity != doubt->identity;
    // The object that we meant to delete is still there, and is no longer ours to delete.
    const bool spared = doubt && step.action == Action::skipped && current && current->identity == doubt->identity;
    if (doubt && !spared && (superseded || !is_write(step.action))) {
      return {doubt->step.action, doubt->step.before, superseded ? std::nullopt : step.after, attempts};
    }
    if (!is_write(step.action)) {
      return step;
    }

    progress(attempts, true);
    Written written;
    try {
      written = send_write(store, ref, current, step);
    } catch (const Error&) {
      // A datastore throws only for a write that it knows was not applied.
      progress(attempts, doubt.has_value());
      throw;
    }
    if (written.status == Written::Status::applied) {
      step.after = std::move(written.resource);
      return step;
    }
    const bool uncertain = written.status == Written::Status::uncertain;
    if (uncertain && !doubt) {
      doubt = {step, current ? current->identity : ""};
    }
    progress(attempts, doubt.has_value());

    const Error cause = written.cause.value_or(
        Error(ErrorKind::conflict,
              "another writer changed it between each of our reads and writes. Find that writer, or raise timeout."));
    if (!uncertain && !is_transient(cause.kind())) {
      throw Error(cause);
    }
    retry.after(cause);
    try {
      current = store.get(ref);
    } catch (const Error& error) {
      retry.give_up(error);
    }
  }
}

}  // namespace tortie
