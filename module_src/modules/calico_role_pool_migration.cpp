#include <fmt/format.h>

#include "inventory/briefings.hpp"
#include "inventory/pool_move.hpp"
#include "ipam/pool_removal.hpp"
#include "ipam/usage.hpp"
#include "modules/ipam_tasks.hpp"
#include "modules/resource_tasks.hpp"
#include "modules/role_guarding.hpp"
#include "write/summary.hpp"

namespace tortie {
namespace {

/// Takes a move as far as it goes without a restart.
class PoolMover {
 public:
  explicit PoolMover(RoleTask& role)
      : role_(role), task_(role.task), access_(role.task, stale_node_kubeconfig(role.inventory)) {}

  void run() {
    PoolsByName pools = read_pools();
    const PoolMove move(role_.inventory, pools);
    const Strings warnings = move.check_ranges(cluster_ranges(role_.inventory, kubeadm_configuration()));
    const Json changes = move.inventory_changes(pools);
    task_.result.set("inventory_changes", changes);
    task_.result.set("remaining", Json::array());
    auto leg = move.next_leg(pools);
    for (const std::string& warning : leg ? warnings : Strings()) {
      task_.journal.warn(warning);
    }
    // Check mode can't look past a deletion that it has not made.
    while (leg && take(*leg) && !task_.mode.check) {
      pools = read_pools();
      leg = move.next_leg(pools);
    }
    if (!leg) {
      report_.emplace_back("The move is complete.");
    }
    if (!changes.empty()) {
      report_.emplace_back("Before Kubespray runs again, set these in the inventory, or it brings the old pool back:");
      for (const auto& change : changes.items()) {
        report_.push_back(fmt::format("{}: {}", change.key(), to_text(change.value())));
      }
    }
    task_.result.set("complete", !leg);
    task_.result.set("report", report_);
  }

 private:
  PoolsByName read_pools() {
    Listing found = task_.store().list_stored(kinds::ip_pool, "", nullptr);
    if (!found.unreadable.empty()) {
      throw found.unreadable.front().cause.about(found.unreadable.front().ref.label());
    }
    PoolsByName pools;
    for (const Stored& each : found.objects) {
      pools.emplace(each.key.substr(each.key.rfind('/') + 1), each.resource);
    }
    return pools;
  }

  [[nodiscard]] std::string kubeadm_configuration() const {
    std::string text;
    if (Datastore* kubernetes = access_.cluster.kubernetes) {
      guard::unless_refused(
          [&] { text = kubernetes->core()->config_value("kube-system", "kubeadm-config", "ClusterConfiguration"); });
    }
    return text;
  }

  /// Whether it wrote.
  bool write(std::vector<Change> changes) {
    Batch batch = new_batch(task_);
    batch.add_in_order(std::move(changes));
    run_batch(task_, batch, guarding_for(role_, Passage::none));
    const bool wrote =
        std::ranges::any_of(batch.outcomes(), [](const Outcome& each) { return is_write(each.step.action); });
    if (wrote) {
      report_.push_back(summarise(batch.outcomes(), batch_mode(task_)));
    }
    return wrote;
  }

  /// Whether the old pool is gone.
  bool take(const PoolMove::Leg& leg) {
    std::vector<Change> pending = leg.changes;
    const ipam::Survey survey = survey_cluster(access_.cluster);
    const ipam::Pool* pool = survey.ledger.pool_named(leg.from);
    const auto holders = pool == nullptr ? std::vector<const ipam::Allocation*>() : holders_of(survey.ledger, *pool);
    if (holders.empty()) {
      pending.push_back({{&kinds::ip_pool, leg.from}, State::absent});
    }
    const bool wrote = write(std::move(pending));
    if (!holders.empty()) {
      describe(leg.from, holders);
    } else if (!wrote) {
      report_.push_back(fmt::format("IPPool {} waits for its finalizers. Run this again once it is gone.", leg.from));
    }
    return holders.empty() && wrote;
  }

  void describe(const std::string& pool, const std::vector<const ipam::Allocation*>& holders) {
    constexpr size_t most_printed = 50;
    constexpr size_t most_returned = 10'000;
    report_.push_back(
        fmt::format("IPPool {} still has {} allocated. Restart these pods when it suits you, and run this "
                    "again. calico-node moves a tunnel by itself.",
                    pool, ipam::addresses_counted(holders.size())));
    for (size_t index = 0; index < std::min(holders.size(), most_returned); ++index) {
      const ipam::Allocation& each = *holders[index];
      Json entry = holder_entry(each);
      entry["leaked"] = each.is_leaked;
      task_.result.append("remaining", std::move(entry));
      if (index < most_printed) {
        report_.push_back(fmt::format("{}: {}{}", each.address.text(), each.holder(),
                                      each.is_leaked ? ", leaked: free it with calico_ipam_release" : ""));
      }
    }
    if (holders.size() > most_printed) {
      report_.push_back(fmt::format("And {} more.", holders.size() - most_printed));
    }
  }

  RoleTask& role_;
  Task& task_;
  IpamAccess access_;
  Strings report_;
};

void run_role_pool_migration(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  if (role.use_cluster_credentials()) {
    PoolMover(role).run();
  }
}

}  // namespace

Module calico_role_pool_migration_module() {
  return for_roles({
      .name = "calico_role_pool_migration",
      .summary = "Take a move to another pool as far as it goes without a restart",
      .description = {"The work of the role calico_pool_migration."},
      .writes = true,
      .returns = with_guard_returns(
          {{"complete", "bool", "Whether only the new pool is left."},
           {"remaining", "list", "The first 10,000 holders of the pool that is being emptied."},
           {"inventory_changes", "dict", "The variables to set before Kubespray runs again."},
           {"report", "list", "All of that, as lines for people."},
           {"outcomes", "list", "The kind, name, action and attempts of each object of the last step."}}),
      .prepare = [](Json& arguments) { take_timeout(arguments, "move_timeout"); },
      .run = run_role_pool_migration,
  });
}

}  // namespace tortie
