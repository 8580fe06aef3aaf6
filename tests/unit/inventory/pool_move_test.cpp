#include "inventory/pool_move.hpp"

#include <doctest/doctest.h>

#include "support/inventory_document.hpp"

using namespace tortie;

namespace pool_move_test {

/// From the lower half of Kubespray's default pod range to the upper.
struct Move : TestInventory {
  Move() {
    set("{calico_pool_migration_from: default-pool, calico_pool_migration_name: next, "
        "calico_pool_migration_cidr: 10.233.96.0/19}");
    put("default-pool", "{cidr: 10.233.64.0/19, blockSize: 26, ipipMode: Always, disabled: true}");
  }
  void put(const std::string& name, const std::string& spec) {
    pools[name] = definition_of(kinds::ip_pool, name, from_yaml(spec));
  }
  Strings warnings(const std::string& kubeadm = "") {
    const Inventory inventory = read();
    return PoolMove(inventory, pools).check_ranges(cluster_ranges(inventory, kubeadm));
  }
  std::optional<PoolMove::Leg> leg() { return PoolMove(read(), pools).next_leg(pools); }
  Json changes() { return PoolMove(read(), pools).inventory_changes(pools); }

  PoolsByName pools;
};

TEST_CASE_FIXTURE(Move, "the new pool has the old one's settings, and the move ends when the old one is gone") {
  CHECK(warnings().empty());
  CHECK(leg()->changes.front().patch["spec"] == from_yaml("{cidr: 10.233.96.0/19, blockSize: 26, ipipMode: Always}"));
  put("next", "{cidr: 10.233.96.0/19}");
  pools.erase("default-pool");
  CHECK_FALSE(leg());
}

TEST_CASE_FIXTURE(Move, "a move that can't be made is refused with its cause") {
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"from: default-poll", "Did you mean 'default-pool'"},
      {"name: default-pool", "to a new name"},
      {"name: other", "IPPool other exists"},
      {"cidr: 10.233.64.0/18", "Go through a temporary pool"},
      {"cidr: 10.5.0.0/24", "overlaps IPPool other"},
      {"cidr: 10.233.0.0/24", "service range"},
      {"cidr: 10.6.0.0/16", "outside the cluster's pod range"},
      {"cidr: 10.233.96.1/19", "must be a network"},
      {"cidr: 'fd00::/64'", "one family"},
      {"block_size: 33", "blockSize"},
      {"temporary_cidr: 10.233.96.0/24", "The temporary pool needs"},
      {"temporary_cidr: 10.233.64.0/24", "overlaps IPPool default-pool"}};
  for (const auto& each : cases) {
    Move move;
    move.put("other", "{cidr: 10.5.0.0/16}");
    move.set("{calico_pool_migration_" + each.first + "}");
    CHECK_THROWS_WITH(move.warnings(), doctest::Contains(each.second));
  }
}

TEST_CASE_FIXTURE(Move, "the cluster's own pod range counts before the inventory's") {
  const std::string kubeadm = "networking: {podSubnet: '10.233.64.0/19,fd00::/64'}";
  CHECK_THROWS_WITH(warnings(kubeadm), doctest::Contains("(10.233.64.0/19, fd00::/64)"));
  set("{calico_pool_migration_outside_pod_range: true}");
  CHECK(warnings(kubeadm).size() == 1);
}

TEST_CASE_FIXTURE(Move, "the inventory's changes are those that it still lacks") {
  const Json wanted = from_yaml("{calico_pool_name: next, calico_pool_cidr: 10.233.96.0/19}");
  CHECK(changes() == wanted);
  SUBCASE("none once they are made") {
    set(to_text(wanted));
    CHECK(changes().empty());
  }
  SUBCASE("a list where a new name would rename the other family's pool too") {
    set("{ipv6_stack: true}");
    put("default-pool-ipv6", "{cidr: 'fd00::/64'}");
    const Json listed = changes();
    CHECK(listed == from_yaml(R"({calico_config_pools: [{name: default-pool-ipv6, cidr: 'fd00::/64'},
                                 {name: next, cidr: 10.233.96.0/19, blockSize: 26, ipipMode: Always}]})"));
    set(to_text(listed));
    CHECK(changes().empty());
  }
}

}  // namespace pool_move_test
