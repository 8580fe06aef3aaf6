#include "modules/ipam_tasks.hpp"

#include <filesystem>

#include "modules/resource_tasks.hpp"

namespace tortie {
namespace {

/// A large cluster's blocks and pods take longer to list than the usual timeout.
constexpr double survey_seconds = 300;

std::unique_ptr<Datastore> open_for_pods(Task& task, const std::string& kubeconfig) {
  task.allow(survey_seconds);
  std::optional<Connection> connection = task.kubernetes_beside_etcd();
  if (std::error_code ignored;
      !connection && task.connection().type == DatastoreType::etcdv3 && std::filesystem::exists(kubeconfig, ignored)) {
    connection = task.resolve({{"datastore_type", name_of(DatastoreType::kubernetes)}, {"kubeconfig", kubeconfig}});
  }
  return connection ? open_datastore(*connection, task.deadline, task.journal) : nullptr;
}

void note_removed(Task& task, const Ref& ref) {
  task.result.append("removed", {{"kind", ref.kind->name}, {"name", ref.name}});
}

void show_gone(Task& task, std::string_view header, const std::string& lines) {
  if (task.mode.diff && !lines.empty()) {
    task.result.append("diff", {{"before_header", header}, {"after_header", header}, {"before", lines}, {"after", ""}});
  }
}

}  // namespace

IpamAccess::IpamAccess(Task& task, const std::string& kubeconfig)
    : beside_(open_for_pods(task, kubeconfig)),
      cluster{task.store(), task.connection().type, task.deadline,
              task.store().core() != nullptr ? &task.store() : beside_.get()} {}

std::string_view owners_source(const ipam::Cluster& cluster) {
  return cluster.kubernetes != nullptr ? "pods" : "workload_endpoints";
}

Returned owners_return() {
  return {"owners_from", "str", "What shows who is alive: pods, or on etcd without a kubeconfig, workload_endpoints."};
}

ipam::Witness witness_for(Task& task) {
  return {.doubt =
              [&task](const Ref& ref, bool may_have_written) {
                task.result.suppose(may_have_written ? Json{{"changed", true}} : Json::object(), ref.label());
              },
          .wrote = [&task](const Ref& /*ref*/, Action /*action*/) { task.result.set("changed", true); }};
}

void with_releases(Task& task, const ipam::Cluster& cluster, ipam::Witness witness,
                   const std::function<void(ipam::Writer& writer)>& work) {
  std::mutex mutex;
  std::set<Address> freed;
  witness.freed = [&](const Address& address) {
    const std::scoped_lock lock(mutex);
    freed.insert(address);
    task.result.append("released", address.text());
  };
  // The blocks are written in any order.
  const auto report = [&] {
    Json texts = Json::array();
    std::string lines;
    for (const Address& address : freed) {
      texts.push_back(address.text());
      lines += address.text() + "\n";
    }
    task.result.set("released", std::move(texts));
    show_gone(task, "allocated addresses", lines);
  };
  ipam::Writer writer(cluster, batch_mode(task), std::move(witness));
  try {
    work(writer);
  } catch (const Error&) {
    report();
    throw;
  }
  report();
}

Json holder_entry(const ipam::Allocation& allocation) {
  const std::string& owner = allocation.owner;
  const size_t slash = owner.find('/');
  const bool has_pod = !owner.empty() && allocation.use != ipam::Use::load_balancer;
  return {{"address", allocation.address.text()}, {"use", name_of(allocation.use)},
          {"handle", allocation.handle},          {"node", allocation.node},
          {"namespace", owner.substr(0, slash)},  {"pod", has_pod ? owner.substr(slash + 1) : ""}};
}

void remove_node(Task& task, const ipam::Cluster& cluster, const ipam::Leaver& leaver, const Guarding& guarding) {
  task.result.set("removed", Json::array());
  task.result.set("released", Json::array());
  const ipam::NodeRemoval removal(cluster, leaver);
  Batch batch = new_batch(task);
  for (std::vector<Change>& stage : removal.deletions()) {
    batch.add_stage(std::move(stage));
  }
  ipam::Witness witness = witness_for(task);
  run_guarded(task, batch, guarding, [&](const Outcome& outcome) {
    if (outcome.step.action == Action::deleted) {
      task.result.set("changed", true);
      note_removed(task, outcome.ref);
      if (task.mode.diff) {
        task.result.append("diff", diff_of(outcome.ref, outcome.step));
      }
    }
    witness.doubt(outcome.ref, outcome.step.action == Action::unknown);
  });
  std::mutex mutex;
  std::set<std::string> lines;
  witness.wrote = [&](const Ref& ref, Action action) {
    task.result.set("changed", true);
    if (action == Action::deleted && ref.kind != &kinds::ipam_handle) {
      const std::scoped_lock lock(mutex);
      note_removed(task, ref);
      lines.insert(ref.label() + "\n");
    }
  };
  with_releases(task, cluster, witness, [&](ipam::Writer& writer) { removal.free_addresses(writer, task.journal); });
  show_gone(task, "blocks and affinities", join({lines.begin(), lines.end()}, ""));
}

}  // namespace tortie
