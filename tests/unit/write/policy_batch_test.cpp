#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/memory_datastore.hpp"
#include "write/batch.hpp"

using namespace tortie;

namespace policy_batch_test {

Json tier(const char* name = "edge") { return definition_of(kinds::tier, name); }

Json policy(const Kind& kind = kinds::global_network_policy, const std::string& name = "edge.web") {
  Json definition = definition_of(kind, name, {{"tier", "edge"}});
  if (kind.namespaced) {
    definition["metadata"]["namespace"] = "web";
  }
  return definition;
}

struct Cluster {
  MemoryDatastore store{definition_of(kinds::cluster_information, "default", {{"calicoVersion", "v3.31.5"}})};

  /// In one stage. Gives the kind of error and its message, or "".
  std::string run(const std::vector<Json>& documents, State state = State::present) {
    Journal journal;
    Batch batch(store, DatastoreType::etcdv3, Deadline(60), journal);
    batch.add_stage(read_changes(documents, state, UnknownFields::refuse));
    try {
      batch.run(BatchMode::write);
    } catch (const Error& error) {
      return fmt::format("{}: {}", name_of(error.kind()), error.what());
    }
    return "";
  }
};

TEST_CASE_FIXTURE(Cluster, "a missing tier stops a batch before its first write") {
  CHECK(run({tier("other"), policy()}) ==
        "not_found: GlobalNetworkPolicy edge.web: spec.tier: 'edge' names a Tier that does not exist. Create it before "
        "the policy. Nothing was written.");
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Cluster, "a built-in tier may be missing only until calico-node has run") {
  const Json admin =
      definition_of(kinds::global_network_policy, "adminnetworkpolicy.a", {{"tier", "adminnetworkpolicy"}});
  CHECK(run({admin}).starts_with("not_found"));
  store.erase("ClusterInformation", "default");
  CHECK(run({admin}) == "");
}

TEST_CASE_FIXTURE(Cluster, "within a stage a tier is written before its policies, and deleted after them") {
  CHECK(run({policy(), tier()}) == "");
  CHECK(run({tier(), policy()}, State::absent) == "");
  CHECK(store.writes() == Strings{"create Tier edge", "create GlobalNetworkPolicy edge.web",
                                  "remove GlobalNetworkPolicy edge.web", "remove Tier edge"});
}

TEST_CASE_FIXTURE(Cluster, "a tier stays when its policy's deletion fails") {
  store.put(Json::array({tier(), policy()}));
  store.fail("GlobalNetworkPolicy", {ErrorKind::forbidden, "no."}, MemoryDatastore::On::writes);
  CHECK(run({tier(), policy()}, State::absent).starts_with("forbidden"));
  CHECK_FALSE(store.peek("Tier", "edge").is_null());
}

TEST_CASE("a tier with a policy of any kind is in use") {
  for (const Kind* kind : {&kinds::global_network_policy, &kinds::network_policy, &kinds::staged_network_policy,
                           &kinds::staged_global_network_policy}) {
    Cluster cluster;
    cluster.store.put(Json::array({tier(), policy(*kind)}));
    CHECK(cluster.run({tier()}, State::absent)
              .starts_with(fmt::format("in_use: Tier edge: it still has policies: {} ", kind->name)));
    CHECK(cluster.store.writes().empty());
  }
}

TEST_CASE_FIXTURE(Cluster, "a tier is in use while some policies can't be read") {
  store.put(Json::array({tier(), definition_of(kinds::global_network_policy, "other")}));
  SUBCASE("one is damaged") { store.damaged.insert("GlobalNetworkPolicy other"); }
  SUBCASE("a list is forbidden") { store.fail("NetworkPolicy", {ErrorKind::forbidden, "no."}); }
  CHECK(run({tier()}, State::absent).starts_with("in_use: Tier edge: it still has policies: perhaps "));
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Cluster, "the built-in tiers of the cluster's release can't be deleted") {
  store.put(Json::array({tier("default"), tier("adminnetworkpolicy"), tier("kube-admin")}));
  CHECK(run({tier("default")}, State::absent).starts_with("unsupported"));
  CHECK(run({tier("adminnetworkpolicy")}, State::absent).starts_with("unsupported"));
  CHECK(run({tier("kube-admin")}, State::absent) == "");
}

TEST_CASE_FIXTURE(Cluster, "many unchanged policies cost one list") {
  std::vector<Json> policies{tier()};
  for (int number = 0; number < 100; ++number) {
    policies.push_back(policy(kinds::global_network_policy, fmt::format("edge.web-{}", number)));
  }
  REQUIRE(run(policies) == "");
  const auto before = static_cast<std::ptrdiff_t>(store.calls().size());
  CHECK(run(policies) == "");
  const Strings calls = store.calls();
  CHECK(Strings(calls.begin() + before, calls.end()) ==
        Strings{"list GlobalNetworkPolicy", "get Tier edge", "get ClusterInformation default"});
}

}  // namespace policy_batch_test
