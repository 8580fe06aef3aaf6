#include "bgp/designs.hpp"

namespace tortie::designs::pools_test {

constexpr std::string_view cut_off = "error isolated_node IPv4 w1 w2";

std::string without_bgp(const Design& design) { return verdict(workers(2) + mesh_off() + design); }
Design other_pool(std::string_view spec) {
  return object("IPPool", "other", fmt::format("cidr: 198.19.0.0/16, {}", spec));
}
Design felix(std::string_view value, std::string_view name = "default") {
  return object("FelixConfiguration", name, fmt::format("programClusterRoutes: {}", value));
}

TEST_CASE("a pool that holds no pods needs no BGP") {
  CHECK(without_bgp(vxlan() + other_pool("")) == cut_off);
  CHECK(without_bgp(vxlan() + other_pool("allowedUses: [LoadBalancer]")) == "");
  CHECK(without_bgp(vxlan() + other_pool("allowedUses: [LoadBalancer, Workload]")) == cut_off);

  const Design disabled = vxlan() + other_pool("disabled: true");
  CHECK(without_bgp(disabled + object("IPAMBlock", "block", "cidr: 198.18.0.0/26")) == "");
  CHECK(without_bgp(disabled + object("IPAMBlock", "block", "cidr: 198.19.0.0/26")) == cut_off);
  CHECK(without_bgp(disabled + object("IPAMBlock", "block", "cidr: damaged")) == cut_off);
}

TEST_CASE("routes that Felix programs need no BGP, as far as its release can") {
  const Design ipip = pool("ipipMode: Always");
  CHECK(without_bgp(ipip + release("v3.30.7") + felix("Enabled")) == cut_off);
  CHECK(without_bgp(ipip + release("v3.31.5")) == cut_off);
  CHECK(without_bgp(ipip + release("v3.31.5") + felix("Enabled")) == "");
  CHECK(without_bgp(ipip + release("v3.31.5") + felix("Enabled") + felix("Disabled", "node.w1")) == cut_off);
  CHECK(without_bgp(pool() + release("v3.32.1") + felix("Enabled")) == "");
  CHECK(without_bgp(ipip + other_pool("") + release("v3.32.1") + felix("Enabled")) == cut_off);
  CHECK(without_bgp(ipip + release("v3.32.1") + felix("EnabledIPIPOnly")) == cut_off);

  CHECK(without_bgp(ipip + release("v3.33.0")) == "");
  CHECK(without_bgp(pool() + release("v3.33.0")) == cut_off);
  CHECK(without_bgp(pool() + release("v3.33.0") + felix("EnabledNoEncapOnly")) == "");
  CHECK(without_bgp(ipip + release("v3.33.0") + felix("EnabledNoEncapOnly")) == cut_off);
}

TEST_CASE("what may not be read gets a warning and excuses no fault") {
  const Json all = workers(2) + mesh_off() + pool("ipipMode: Always") + other_pool("disabled: true") +
                   release("v3.31.5") + felix("Enabled");
  for (const std::string_view kind : {"FelixConfiguration", "IPAMBlock"}) {
    MemoryDatastore store(all);
    Journal journal;
    store.fail(kind, {ErrorKind::forbidden, "no"}, MemoryDatastore::On::reads, 1);
    CHECK(brief(topology::Survey(topology::read_resources(store, journal)).findings) == cut_off);
    CHECK(journal.warnings().size() == 1);
    CHECK(brief(topology::Survey(topology::read_resources(store, journal)).findings) == "");
    store.fail(kind, {ErrorKind::timeout, "late"});
    CHECK_THROWS_WITH(topology::read_resources(store, journal), "late");
  }
}

TEST_CASE("the Nodes are listed once, and the blocks only for a disabled pool") {
  const Json all = workers() + vxlan();
  MemoryDatastore store(all);
  Journal journal;
  CHECK(topology::read_resources(store, journal).nodes.size() == 3);
  CHECK(std::ranges::count(store.calls(), "list Node") == 1);
  CHECK(std::ranges::count(store.calls(), "list IPAMBlock") == 0);
}

}  // namespace tortie::designs::pools_test
