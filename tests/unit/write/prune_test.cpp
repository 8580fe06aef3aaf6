#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/documents.hpp"
#include "calico/ownership.hpp"
#include "support/memory_datastore.hpp"
#include "write/order.hpp"

using namespace tortie;

namespace prune_test {

using On = MemoryDatastore::On;

/// "KIND NAME" or "KIND NAMESPACE/NAME".
Json object(std::string_view label, const char* owner = "", const char* spec = "{}") {
  const Strings words = split(label, ' ');
  const Strings place = split(words.at(1), '/');
  Json made = definition_of(kind_named(words.at(0)), place.back(), parse_documents(spec, {"test"}).at(0));
  if (place.size() == 2) {
    made["metadata"]["namespace"] = place.front();
  }
  if (*owner != '\0') {
    made["metadata"]["labels"][std::string(owner_label)] = owner;
  }
  return made;
}

std::vector<Json> mixed() {
  return {object("HostEndpoint h", "", "{node: n1, interfaceName: eth0}"),
          object("IPReservation r"),
          object("GlobalNetworkPolicy t.b", "", "{tier: t}"),
          object("GlobalNetworkPolicy t.a", "", "{tier: t}"),
          object("BGPFilter f"),
          object("Tier t", "", "{order: 5}")};
}

struct Cluster {
  MemoryDatastore store{object("ClusterInformation default", "", "{calicoVersion: v3.31.5}")};
  Journal journal;
  Deadline deadline{60};
  Batch batch{store, DatastoreType::etcdv3, deadline, journal};

  void put(const std::vector<Json>& objects) { store.put(objects); }

  void add(const std::vector<Json>& documents, Sorting sorting, Overlap overlap, State state = State::present) {
    add_by_rank(batch, read_changes(documents, state, UnknownFields::refuse), sorting, overlap);
  }

  void apply(const std::vector<Json>& documents, Pruning pruning = {"git"}, const Batch::Judge& judge = nullptr) {
    std::vector<Change> changes = read_changes(documents, State::present, UnknownFields::refuse);
    claim(changes, {"git"});
    add_by_rank(batch, std::move(changes), Sorting::every_kind, Overlap::no);
    batch.prune(std::move(pruning));
    batch.run(BatchMode::write, nullptr, judge);
  }

  /// The names alone.
  [[nodiscard]] std::string written() const {
    Strings names;
    for (const std::string& write : store.writes()) {
      names.push_back(split(write, ' ').back());
    }
    return join(names, " ");
  }
  [[nodiscard]] bool warned(std::string_view text) const { return contains(join(journal.warnings(), "\n"), text); }
};

TEST_CASE_FIXTURE(Cluster, "a definition's policy kinds change places, and the others keep theirs") {
  add(mixed(), Sorting::policy_kinds, Overlap::no);
  batch.run(BatchMode::write);
  CHECK(written() == "t r t.b t.a f h");
}

TEST_CASE_FIXTURE(Cluster, "a definition's policy kinds are deleted in the reverse order") {
  std::vector<Json> backwards = mixed();
  std::ranges::reverse(backwards);
  put(backwards);
  add(backwards, Sorting::policy_kinds, Overlap::no, State::absent);
  batch.run(BatchMode::write);
  CHECK(written() == "h f t.a t.b r t");
}

TEST_CASE_FIXTURE(Cluster, "sorting every kind puts a filter before its peer") {
  add({object("BGPPeer p", "", "{filters: [f]}"), object("BGPFilter f")}, Sorting::every_kind, Overlap::no);
  batch.run(BatchMode::write);
  CHECK(written() == "f p");
}

TEST_CASE_FIXTURE(Cluster, "sorting every kind deletes in the exact reverse of writing") {
  put(mixed());
  add(mixed(), Sorting::every_kind, Overlap::no, State::absent);
  batch.run(BatchMode::write);
  CHECK(written() == "h t.a t.b r t f");
}

TEST_CASE_FIXTURE(Cluster, "overlapping writes reach no endpoint after a policy has failed") {
  store.fail("GlobalNetworkPolicy", {ErrorKind::forbidden, "no."}, On::writes, 1);
  add(mixed(), Sorting::policy_kinds, Overlap::yes);
  CHECK_THROWS_AS(batch.run(BatchMode::write), Error);
  CHECK(written() == "r f t t.b t.a");
}

TEST_CASE_FIXTURE(Cluster, "pruning follows the writes in reverse rank, and the judge sees it first") {
  put({object("Tier t", "git"), object("GlobalNetworkPolicy t.p", "git", "{tier: t}"), object("HostEndpoint h", "git"),
       object("BGPPeer others", "hand"), object("BGPPeer unowned"), object("Node n1", "git"),
       object("HostEndpoint auto", "git")});
  Json automatic = store.peek("HostEndpoint", "auto");
  automatic["metadata"]["labels"]["projectcalico.org/created-by"] = "calico-kube-controllers";
  store.put(automatic);
  size_t judged = 0;
  apply({object("IPReservation r")}, {"git"}, [&](std::span<const PlannedWrite> writes) {
    CHECK(store.writes().empty());
    judged = writes.size();
  });
  CHECK(judged == 4);
  CHECK(written() == "r h t.p t");
  CHECK(owner_of(store.peek("IPReservation", "r")) == "git");
}

TEST_CASE_FIXTURE(Cluster, "nothing is pruned after a failed write") {
  put({object("BGPPeer old", "git")});
  store.fail("IPReservation", {ErrorKind::forbidden, "no."}, On::writes);
  CHECK_THROWS_AS(apply({object("IPReservation r")}, {.owner = "git", .overlaps = true}), Error);
  CHECK(written() == "r");
}

TEST_CASE_FIXTURE(Cluster, "a kind that can't be listed stops a pruning batch before its first write") {
  store.fail("NetworkSet", {ErrorKind::forbidden, "no."});
  CHECK_THROWS_WITH(apply({object("IPReservation r")}), "NetworkSet list, to prune: no. Nothing was written.");
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Cluster, "what stays keeps the filter or tier that it names from being pruned") {
  put({object("BGPFilter by-other", "git"), object("BGPFilter by-defined", "git"), object("BGPFilter let-go", "git"),
       object("BGPPeer other", "", "{filters: [by-other]}"), object("BGPPeer a", "git", "{filters: [by-defined]}"),
       object("BGPPeer b", "git", "{filters: [let-go]}"), object("Tier t", "git"),
       object("StagedNetworkPolicy web/t.p", "hand", "{tier: t}")});
  apply({object("BGPPeer a"), object("BGPPeer b", "", "{filters: []}")});
  CHECK(written() == "b let-go");
  CHECK(warned("BGPFilter by-other is not pruned: BGPPeer other still names it."));
  CHECK(warned("BGPFilter by-defined is not pruned: BGPPeer a still names it."));
  CHECK(warned("Tier t is not pruned: it still has policies: StagedNetworkPolicy web/t.p."));
}

TEST_CASE_FIXTURE(Cluster, "a built-in tier is not pruned, also when it was changed") {
  put({object("Tier default", "git", "{order: 1000000, defaultAction: Pass}"), object("Tier kube-admin", "git")});
  apply({});
  CHECK(store.writes().empty());
  CHECK(warned("Tier default is not pruned: this tier is built into Calico"));
}

TEST_CASE_FIXTURE(Cluster, "an object that can't be read is not pruned, nor what it may name") {
  put({object("BGPFilter f", "git"), object("BGPPeer broken", "git"), object("IPReservation r", "git")});
  store.damaged = {"BGPPeer broken"};
  apply({});
  CHECK(written() == "r");
  CHECK(warned("BGPPeer broken is not pruned"));
  CHECK(warned("BGPFilter f is not pruned: BGPPeer broken can't be read"));
}

TEST_CASE_FIXTURE(Cluster, "an endpoint that changes its owner after the list stays, and so do its policies") {
  put({object("GlobalNetworkPolicy ssh", "git"), object("HostEndpoint h", "git")});
  store.before_write = [&](const Ref&) { store.put(object("HostEndpoint h", "hand")); };
  SUBCASE("the delete meets a conflict") {}
  SUBCASE("the delete is lost") { store.fail("HostEndpoint", {ErrorKind::connect, "lost."}, On::lost_requests, 1); }
  apply({});
  CHECK(owner_of(store.peek("HostEndpoint", "h")) == "hand");
  CHECK(!store.peek("GlobalNetworkPolicy", "ssh").is_null());
  CHECK(batch.outcomes().at(0).step.action == Action::skipped);
  CHECK(warned("HostEndpoint h is not pruned: its owner's label was changed"));
}

TEST_CASE_FIXTURE(Cluster, "pruning can be held to a namespace, or to some kinds") {
  put({object("NetworkSet web/a", "git"), object("NetworkSet db/b", "git"), object("BGPPeer p", "git")});
  SUBCASE("a namespace") {
    apply({}, {.owner = "git", .in_namespace = "web"});
    CHECK(written() == "web/a");
  }
  SUBCASE("kinds") {
    apply({}, {.owner = "git", .kinds = {&kinds::bgp_peer}});
    CHECK(written() == "p");
  }
}

TEST_CASE_FIXTURE(Cluster, "an object that gets another owner while it is written is not taken over") {
  put({object("BGPPeer p")});
  store.before_write = [&](const Ref&) { store.put(object("BGPPeer p", "hand")); };
  CHECK_THROWS_WITH(apply({object("BGPPeer p")}), doctest::Contains("belongs to the owner 'hand'"));
  CHECK(owner_of(store.peek("BGPPeer", "p")) == "hand");
}

}  // namespace prune_test
