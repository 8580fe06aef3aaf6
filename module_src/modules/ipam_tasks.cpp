#include "modules/ipam_tasks.hpp"

#include <filesystem>

#include "modules/reporting.hpp"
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

Json removed_entry(const Ref& ref) { return {{"kind", ref.kind->name}, {"name", ref.name}}; }

void show_gone(Task& task, std::string_view header, const std::string& lines) {
  if (task.mode.diff && !lines.empty()) {
    task.result.append("diff", {{"before_header", header}, {"after_header", header}, {"before", lines}, {"after", ""}});
  }
}

// The watchdog may print the result at any moment, so the next two note each deletion as it lands. At their end they
// set `removed` again, in an order that check mode can foretell.

void delete_objects(Task& task, Batch& batch, const Guarding& guarding, Json& removed) {
  const ipam::Witness witness = witness_for(task);
  const auto listener = [&](const Outcome& outcome) {
    if (outcome.step.action == Action::deleted) {
      task.result.set("changed", true);
      task.result.append("removed", removed_entry(outcome.ref));
    }
    witness.doubt(outcome.ref, outcome.step.action == Action::unknown);
  };
  const auto report = [&] {
    for (const Outcome& outcome : batch.outcomes()) {
      if (outcome.step.action == Action::deleted) {
        removed.push_back(removed_entry(outcome.ref));
        if (task.mode.diff) {
          task.result.append("diff", diff_of(outcome.ref, outcome.step));
        }
      }
    }
    task.result.set("removed", removed);
  };
  work_and_report([&] { run_guarded(task, batch, guarding, listener); }, report);
}

void give_up_addresses(Task& task, const ipam::Cluster& cluster, const ipam::NodeRemoval& removal, Json& removed) {
  std::mutex mutex;
  std::map<std::string, Json> gone;
  ipam::Witness witness = witness_for(task);
  witness.wrote = [&](const Ref& ref, Action action) {
    task.result.set("changed", true);
    if (action == Action::deleted && ref.kind != &kinds::ipam_handle) {
      const std::scoped_lock lock(mutex);
      task.result.append("removed", removed_entry(ref));
      gone.emplace(ref.label(), removed_entry(ref));
    }
  };
  const auto report = [&] {
    std::string lines;
    for (const auto& [label, entry] : gone) {
      removed.push_back(entry);
      lines += label + "\n";
    }
    task.result.set("removed", removed);
    show_gone(task, "blocks and affinities", lines);
  };
  const auto free_all = [&](ipam::Writer& writer) { removal.free_addresses(writer, task.journal); };
  work_and_report([&] { with_releases(task, cluster, witness, free_all); }, report);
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
  work_and_report([&] { work(writer); }, report);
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
  Json removed = Json::array();
  delete_objects(task, batch, guarding, removed);
  give_up_addresses(task, cluster, removal, removed);
}

}  // namespace tortie
