#include "modules/node_write.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/resource.hpp"
#include "modules/resource_tasks.hpp"

namespace tortie {
namespace {

/// Polls until the Node has registered. Nothing when the datastore still says, at the deadline, that it hasn't.
std::optional<Stored> await_node(Task& task, const Ref& ref) {
  constexpr double interval = 0.5;
  // Stop while a last read can still finish, so that the failure is the missing Node and not a timeout.
  while (task.deadline.remaining() > interval &&
         task.deadline.sleep(std::min(interval, task.deadline.remaining() - interval))) {
    if (auto stored = task.store().get(ref)) {
      return stored;
    }
  }
  return std::nullopt;
}

void report_node(Task& task, const Ref& ref, const Step& step) {
  task.result.set("changed", is_write(step.action));
  task.result.set("action", name_of(step.action));
  task.result.set("attempts", step.attempts);
  task.result.set("resource", as_shown(*ref.kind, *step.after));
  if (task.mode.diff && is_write(step.action)) {
    task.result.set("diff", diff_of(ref, step));
  }
  task.result.suppose(Json::object());
}

/// The Node, once it exists. Nothing only in check mode, when the real run would wait for it.
std::optional<Stored> find_node(Task& task, const Ref& ref, MissingNode missing) {
  if (auto stored = task.store().get(ref)) {
    return stored;
  }
  const std::string hint = suggest_names(task.store(), ref) +
                           " The name must be the kubelet's, which is kube_override_hostname in Kubespray.";
  if (missing == MissingNode::fail) {
    throw Error(ErrorKind::not_found, fmt::format("not found in {}.{}", task.journal.endpoint(), hint));
  }
  if (task.mode.check) {
    task.journal.warn(fmt::format("{}: not found in {}; a real run would wait for it to register.{}", ref.label(),
                                  task.journal.endpoint(), hint));
    return std::nullopt;
  }
  if (auto stored = await_node(task, ref)) {
    return stored;
  }
  throw Error(ErrorKind::not_found, fmt::format("not found in {}: it did not register within {:.0f} s.{}",
                                                task.journal.endpoint(), task.deadline.elapsed(), hint));
}

}  // namespace

void write_node(Task& task, const Change& change, MissingNode missing, const Guarding& guarding) {
  const Ref& ref = change.ref;
  Batch batch = new_batch(task);
  std::optional<Stored> stored;
  try {
    stored = find_node(task, ref, missing);
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
  if (!stored) {
    report_unguarded(task, guarding);
    const Json bare = definition_of(kinds::node, ref.name);
    const Json after = apply_change(change, bare);
    report_node(task, ref,
                {comparable(*ref.kind, bare) == comparable(*ref.kind, after) ? Action::unchanged : Action::updated,
                 bare, after});
    return;
  }
  batch.add(change, std::move(stored));
  run_guarded(task, batch, guarding, [&](const Outcome& outcome) {
    if (outcome.is_done()) {
      report_node(task, ref, outcome.step);
      return;
    }
    task.result.set("attempts", outcome.step.attempts);
    task.result.suppose(outcome.step.action == Action::unknown
                            ? Json{{"changed", true}, {"action", name_of(Action::unknown)}}
                            : Json::object());
  });
}

}  // namespace tortie
