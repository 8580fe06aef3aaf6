#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "calico/kinds/ipam.hpp"
#include "ipam/node_removal.hpp"
#include "ipam/pool_removal.hpp"
#include "ipam/release.hpp"
#include "ipam/usage.hpp"
#include "support/inventory_document.hpp"
#include "support/memory_datastore.hpp"

using namespace tortie;

namespace ipam_test {

constexpr int64_t noon = 1736942400;
constexpr uint64_t first_sequence = 1798207604564284811;

class StoreWithPods : public MemoryDatastore, public KubernetesCore {
 public:
  KubernetesCore* core() override { return this; }
  std::optional<Strings> secret_keys(const std::string& /*in*/, const std::string& /*name*/) override { return {}; }
  bool may_list_secret(const std::string& /*in*/, const std::string& /*by*/, const std::string& /*name*/) override {
    return false;
  }
  std::string config_value(const std::string& /*in*/, const std::string& /*name*/, std::string_view /*key*/) override {
    return "";
  }
  void each_pod(const std::function<void(const Json& pod)>& see) override {
    while_listing();
    std::ranges::for_each(pods, see);
  }
  Strings service_names() override { return {}; }
  std::vector<std::pair<std::string, uint16_t>> service_backends(const std::string& /*in*/,
                                                                 const std::string& /*name*/) override {
    return {};
  }
  std::optional<Json> namespace_labels(const std::string& /*name*/) override { return std::nullopt; }

  std::vector<Json> pods;
  std::function<void()> while_listing = [] {};
};

/// The node w1, and the pool 10.0.0.0/27 with blocks of eight.
struct Site {
  Site() {
    store.put(definition_of(kinds::node, "w1"));
    store.put(definition_of(kinds::ip_pool, "pool", {{"cidr", "10.0.0.0/27"}, {"blockSize", 29}}));
  }

  /// The first allocation claims its block for its node.
  void allocate(const std::string& address, const std::string& handle, const std::string& notes) {
    const Network network = Network{*parse_address(address), 29}.masked();
    const std::string name = block_ref(network).name;
    const Json attribute = {{"handle_id", handle}, {"secondary", from_yaml(notes)}};
    Json spec = dig(store.peek("IPAMBlock", name), {"spec"});
    if (spec.is_null()) {
      const std::string& node = text_at(attribute, {"secondary", "node"});
      spec = {{"cidr", network.text()},
              {"affinity", "host:" + node},
              {"allocations", std::vector<Json>(8)},
              {"unallocated", {0, 1, 2, 3, 4, 5, 6, 7}},
              {"sequenceNumber", first_sequence}};
      store.put(definition_of(kinds::block_affinity, node + "-" + name,
                              {{"node", node}, {"cidr", network.text()}, {"state", "confirmed"}}));
    }
    const size_t ordinal = parse_address(address)->bytes[3] % 8U;
    spec["allocations"][ordinal] = spec["attributes"].size();
    spec["attributes"].push_back(attribute);
    std::erase(spec["unallocated"].get_ref<Json::array_t&>(), Json(ordinal));
    spec["sequenceNumberForAllocation"][std::to_string(ordinal)] = spec["sequenceNumber"];
    spec["sequenceNumber"] = spec["sequenceNumber"].get<uint64_t>() + 1;
    store.put(definition_of(kinds::ipam_block, name, spec));
    Json counts = dig(store.peek("IPAMHandle", handle), {"spec", "block"});
    counts[network.text()] = counts.is_null() ? 1 : counts.value(network.text(), 0) + 1;
    store.put(definition_of(kinds::ipam_handle, handle, {{"handleID", handle}, {"block", counts}}));
  }
  void allocate_pod(const std::string& address, const std::string& pod, const std::string& node = "w1") {
    allocate(address, pod, fmt::format("{{node: {}, namespace: a, pod: {}}}", node, pod));
  }
  void run_pod(const std::string& name, const std::string& status, const std::string& node = "w1") {
    store.pods.push_back({{"metadata", {{"namespace", "a"}, {"name", name}}},
                          {"spec", {{"nodeName", node}}},
                          {"status", from_yaml(status)}});
  }

  Strings addresses(bool only_leaked = false) {
    const ipam::Survey survey = survey_cluster(cluster);
    Strings texts;
    for (const ipam::Allocation* each : allocations_in(survey.ledger, {})) {
      if (each->is_leaked || !only_leaked) {
        texts.push_back(each->address.text());
      }
    }
    return texts;
  }
  Strings leaks() { return addresses(true); }
  Strings codes() {
    Strings names;
    for (const Finding& finding : findings_of(survey_cluster(cluster), {})) {
      names.emplace_back(name_of(finding.code));
    }
    return names;
  }
  /// Gives the reasons for what it kept.
  Strings release(const ipam::ReleaseRequest& request = {}) {
    ipam::Writer writer(cluster, BatchMode::write, {});
    Strings kept;
    release_addresses(cluster, request, writer, [&](const Address&, const std::string& why) { kept.push_back(why); });
    return kept;
  }
  void remove_node(const std::string& name) {
    ipam::Writer writer(cluster, BatchMode::write, {});
    ipam::NodeRemoval(cluster, {name}).free_addresses(writer, journal);
  }
  void delete_pool(const std::string& name = "pool") {
    Batch batch(store, cluster.type, cluster.deadline, journal, ipam::pool_clearance(cluster, {}, false));
    batch.add_in_order({Change{{&kinds::ip_pool, name}, State::absent}});
    batch.run(BatchMode::write);
  }
  Json everything() {
    return {store.list_all(kinds::ipam_block), store.list_all(kinds::ipam_handle),
            store.list_all(kinds::block_affinity), store.list_all(kinds::ip_pool)};
  }

  StoreWithPods store;
  Journal journal;
  ipam::Cluster cluster{store, DatastoreType::kubernetes, Deadline(60), &store};
};

TEST_CASE_FIXTURE(Site, "a pod keeps its address while it starts, runs or has finished, but not an old sandbox's") {
  allocate_pod("10.0.0.0", "starting");
  run_pod("starting", "{phase: Pending}");
  allocate_pod("10.0.0.1", "finished");
  run_pod("finished", "{phase: Succeeded, podIP: 10.0.0.1}");
  allocate_pod("10.0.0.2", "two");
  allocate_pod("10.0.0.3", "two");
  allocate("10.0.0.4", "old-sandbox", "{node: w1, namespace: a, pod: two}");
  run_pod("two", "{podIP: 10.0.0.2}");
  allocate_pod("10.0.0.5", "gone");
  run_pod("squatter", "{podIP: 10.0.0.5}");
  allocate_pod("10.0.0.6", "also-gone");
  run_pod("had-it-once", "{phase: Failed, podIP: 10.0.0.6}");
  CHECK(leaks() == Strings{"10.0.0.4", "10.0.0.6"});

  store.pods[2]["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"] = "second";
  CHECK(leaks() == Strings{"10.0.0.6"});
}

TEST_CASE_FIXTURE(Site, "what is not a pod's is leaked only when its owner is known to be gone") {
  allocate("10.0.0.0", "t1", "{node: w1, type: vxlanV6TunnelAddress}");
  allocate("10.0.0.1", "t2", "{node: w2, type: wireguardTunnelAddress}");
  allocate("10.0.0.2", "t3", "{node: w3, type: ipipTunnelAddress}");
  allocate_pod("10.0.0.3", "still-running", "w3");
  run_pod("still-running", "{podIP: 10.0.0.3}", "w3");
  allocate("10.0.0.4", "windows-reserved-ipam-handle", "{note: reserved}");
  allocate("10.0.0.5", "by-hand", "{}");
  allocate("10.0.0.6", "vm", "{node: w2, namespace: a, pod: launcher, vmi-name: vm}");
  CHECK(leaks() == Strings{"10.0.0.1"});
}

TEST_CASE_FIXTURE(Site, "a Node that can't be read is not gone") {
  allocate("10.0.0.0", "t", "{node: w1, type: ipipTunnelAddress}");
  store.damaged = {"Node w1"};
  CHECK_THROWS_WITH(release(), doctest::Contains("Node w1"));
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Site, "an address in use that IPAM lacks is found, unless it was allocated during the survey") {
  allocate_pod("10.0.0.0", "old");
  run_pod("old", "{podIP: 10.0.0.0}");
  run_pod("on-host", "{podIP: 10.0.0.9, hostIP: 10.0.0.9}");
  run_pod("new", "{podIP: 10.0.0.1}");
  CHECK(codes() == Strings{"unallocated_address"});
  store.while_listing = [&] { allocate_pod("10.0.0.1", "new"); };
  CHECK(codes().empty());
}

TEST_CASE_FIXTURE(Site, "a pool runs out of blocks before it runs out of addresses") {
  for (int host = 0; host < 32; ++host) {
    allocate(fmt::format("10.0.0.{}", (host * 8 + host / 4) % 32), "by-hand", "{node: w1}");
    CHECK(codes() == (host < 3     ? Strings()
                      : host < 28  ? Strings{"pool_out_of_blocks"}
                      : host == 31 ? Strings{"pool_nearly_full"}
                                   : Strings{"pool_nearly_full", "pool_out_of_blocks"}));
  }
}

TEST_CASE_FIXTURE(Site, "a young address is kept, and force counts only where it is named") {
  allocate("10.0.0.0", "h0", "{node: w1, namespace: a, pod: p, timestamp: '2025-01-15 11:45:01.5 +0000 UTC'}");
  allocate("10.0.0.1", "h1", "{node: w1, namespace: a, pod: p, timestamp: '2025-01-15 11:45:00 +0000 UTC'}");
  allocate("10.0.0.2", "h2", "{node: w1, namespace: a, pod: p, timestamp: yesterday}");
  const Strings kept = release({.min_age = 900, .force = true, .now = noon});
  CHECK(kept == Strings{"It was allocated 899 s ago, and min_age is 900 s.",
                        "Its timestamp can't be read, so it may be younger than min_age."});
  CHECK(release({std::vector{*parse_address("10.0.0.0")}, 900, true, noon}).empty());
  CHECK(addresses() == Strings{"10.0.0.2"});
}

TEST_CASE_FIXTURE(Site, "a release edits the block as Calico does") {
  allocate_pod("10.0.0.0", "gone");
  allocate_pod("10.0.0.1", "live");
  run_pod("live", "{podIP: 10.0.0.1}");
  release();
  CHECK(to_text(store.peek("IPAMBlock", "10-0-0-0-29")["spec"]) == to_text(Json::parse(R"({
    "cidr": "10.0.0.0/29", "affinity": "host:w1", "allocations": [null, 0, null, null, null, null, null, null],
    "unallocated": [2, 3, 4, 5, 6, 7, 0], "sequenceNumber": 1798207604564284814,
    "attributes": [{"handle_id": "live", "secondary": {"node": "w1", "namespace": "a", "pod": "live"}}],
    "sequenceNumberForAllocation": {"1": 1798207604564284812}})")));
  CHECK(store.peek("IPAMHandle", "gone").is_null());
}

TEST_CASE_FIXTURE(Site, "a node loses an emptied block of a pool that no longer selects it") {
  allocate_pod("10.0.0.0", "gone");
  store.put(definition_of(kinds::ip_pool, "pool", from_yaml("{cidr: 10.0.0.0/27, nodeSelector: has(rack)}")));
  release();
  CHECK(store.list_all(kinds::ipam_block).empty());
  CHECK(store.list_all(kinds::block_affinity).empty());
}

TEST_CASE_FIXTURE(Site, "a removal spares what another node has, and deletes a block that is marked") {
  allocate_pod("10.0.0.0", "moved", "w2");
  run_pod("moved", "{podIP: 10.0.0.0}");
  allocate_pod("10.0.0.8", "marked", "w2");
  Json marked = store.peek("IPAMBlock", "10-0-0-8-29");
  marked["spec"]["deleted"] = true;
  store.put(marked);
  remove_node("w2");
  CHECK(addresses() == Strings{"10.0.0.0"});
  CHECK(store.peek("IPAMBlock", "10-0-0-8-29").is_null());
  CHECK(count_holding(journal.warnings(), {"Not freed", "10.0.0.0"}) == 1);
}

TEST_CASE("whichever write a run is killed at, or loses the reply to, a second run reaches the same end") {
  const auto prepare = [](Site& site) {
    site.allocate("10.0.0.0", "tunnel", "{node: w2, type: ipipTunnelAddress}");
    site.allocate_pod("10.0.0.1", "borrower");
    site.run_pod("borrower", "{podIP: 10.0.0.1}");
    site.allocate_pod("10.0.0.8", "wide", "w2");
    site.allocate_pod("10.0.0.16", "lost");
    site.allocate_pod("10.0.0.17", "wide", "w2");
    site.allocate("10.0.0.18", "wide", "{node: w1}");
  };
  const auto work = [](Site& site) {
    site.remove_node("w2");
    site.release();
  };
  Site whole;
  prepare(whole);
  work(whole);
  CHECK(whole.addresses() == Strings{"10.0.0.1", "10.0.0.18"});
  CHECK(whole.store.peek("IPAMHandle", "wide")["spec"]["block"] == Json{{"10.0.0.16/29", 1}});
  struct Killed : std::exception {};
  for (size_t done = 0; done < whole.store.writes().size(); ++done) {
    CAPTURE(done);
    Site site;
    prepare(site);
    site.store.before_write = [&](const Ref&) {
      if (site.store.writes().size() == done) {
        throw Killed();
      }
    };
    CHECK_THROWS_AS(work(site), Killed);
    site.store.before_write = nullptr;
    site.store.fail("", {ErrorKind::conflict, "lost"}, MemoryDatastore::On::lost_replies, 1);
    work(site);
    CHECK(site.everything() == whole.everything());
  }
}

TEST_CASE_FIXTURE(Site, "an allocation that gets in while a pool is deleted keeps its pool, block and route") {
  allocate_pod("10.0.0.0", "gone");
  release();
  const Json pool = store.peek("IPPool", "pool");
  store.before_write = [&](const Ref& ref) {
    if (ref.kind == &kinds::ipam_block && store.peek("IPAMHandle", "late").is_null()) {
      allocate_pod("10.0.0.1", "late");
    }
  };
  CHECK_THROWS_WITH(delete_pool(), doctest::Contains("10.0.0.1 (pod a/late on w1)"));
  CHECK(store.peek("IPPool", "pool") == pool);
  CHECK(store.peek("BlockAffinity", "w1-10-0-0-0-29")["spec"]["state"] == "confirmed");
}

TEST_CASE_FIXTURE(Site, "a damaged block keeps its pool") {
  allocate_pod("10.0.0.0", "gone");
  store.damaged = {"IPAMBlock 10-0-0-0-29"};
  CHECK_THROWS_WITH(delete_pool(), doctest::Contains("counts as in use"));
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Site, "of two overlapping pools one can go, and leaves the blocks to the other") {
  allocate_pod("10.0.0.0", "web");
  store.put(definition_of(kinds::ip_pool, "twin", {{"cidr", "10.0.0.0/28"}, {"blockSize", 29}}));
  delete_pool("twin");
  CHECK(store.writes() == Strings{"replace IPPool twin", "remove IPPool twin"});
}

TEST_CASE_FIXTURE(Site, "any block is refused as damaged, or can be edited without disturbing what stays") {
  for (int host = 0; host < 5; ++host) {
    allocate_pod(fmt::format("10.0.0.{}", host), fmt::format("p{}", host));
  }
  const Json sound = store.peek("IPAMBlock", "10-0-0-0-29")["spec"];
  const Json leaves = sound.flatten();
  const Json values = Json::parse(R"([null, -1, 0, 1, 4, 7, 8, 0.5, "x", true, [], {}, "10.0.0.0/30", "::/0"])");
  std::mt19937 chance(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run.
  size_t refused = 0;
  for (int round = 0; round < 500; ++round) {
    Json spec = sound;
    const auto place = std::next(leaves.begin(), static_cast<std::ptrdiff_t>(chance() % leaves.size()));
    spec[Json::json_pointer(place.key())] = values[chance() % values.size()];
    std::optional<ipam::Block> before;
    try {
      before = ipam::parse_block(spec);
    } catch (const Error& error) {
      refused += error.kind() == ErrorKind::protocol ? 1U : 0U;
      continue;
    }
    ipam::free_ordinals(spec, std::array{before->allocations.front().ordinal});
    CHECK(std::ranges::equal(ipam::parse_block(spec).allocations, std::span(before->allocations).subspan(1),
                             &ipam::Allocation::is_same));
  }
  CHECK(refused > 100);
  CHECK(refused < 400);
}

}  // namespace ipam_test
