#pragma once

#include "ansible/options.hpp"
#include "guard/guard.hpp"
#include "task/task.hpp"

namespace tortie {

/// How a task's writes are judged.
struct Guarding {
  guard::Terms terms;
  /// Tells the guard what the task knows beyond the datastore.
  std::function<void(guard::Sight& sight)> brief;
  /// With etcd, where to look for Kubernetes when the task's own options don't say.
  std::string kubeconfig;
  guard::Access access;
  bool returns_previous = false;
  bool returns_created = false;
};

Option on_harm_option();
/// For a module with that option.
Guarding guarding_by_option(const Task& task);
/// Adds `findings` and `unchecked`.
std::vector<Returned> with_guard_returns(std::vector<Returned> returns);

/// Runs a batch behind the guard. Sets those returns, also when it throws.
void run_guarded(Task& task, Batch& batch, const Guarding& guarding, const Batch::Listener& listener);

/// Sets them for a task that has no batch to run.
void report_unguarded(Task& task, const Guarding& guarding);

/// Every finding of a cluster whose BGP resources were just read. `assumed` count as made.
guard::Verdict examine_cluster(Task& task, topology::Resources resources, std::vector<Change> assumed);

/// For a task on etcd, by its own options or else by `kubeconfig`. Null without either. The deadline is short, so that
/// an API server that is down leaves the time to write to etcd.
std::unique_ptr<Datastore> open_kubernetes_beside(Task& task, const std::string& kubeconfig = "");

}  // namespace tortie
