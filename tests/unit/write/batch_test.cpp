#include "write/batch.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <condition_variable>

#include "base/documents.hpp"
#include "support/memory_datastore.hpp"

using namespace tortie;

namespace batch_test {

using On = MemoryDatastore::On;

Json object(const char* kind, const std::string& name, const char* spec = "{}") {
  return {{"kind", kind}, {"metadata", {{"name", name}}}, {"spec", parse_documents(spec, {"test"}).at(0)}};
}

Json peers(int count, const char* spec = "{asNumber: 1}") {
  Json list = Json::array();
  for (int number = 0; number < count; ++number) {
    list.push_back(object("BGPPeer", fmt::format("peer-{}", number), spec));
  }
  return list;
}

std::vector<Change> changes(const std::vector<Json>& documents, State state = State::present) {
  return read_changes(documents, state, UnknownFields::refuse);
}

size_t count_of(const Strings& calls, std::string_view start) {
  return static_cast<size_t>(std::ranges::count_if(calls, [&](const auto& call) { return call.starts_with(start); }));
}

struct Bench {
  MemoryDatastore store;
  Journal journal;
  Deadline deadline{60};
  Batch batch{store, DatastoreType::kubernetes, deadline, journal};

  [[nodiscard]] std::string actions() const {
    Strings names;
    for (const Outcome& outcome : batch.outcomes()) {
      names.emplace_back(name_of(outcome.step.action));
    }
    return join(names, " ");
  }
};

TEST_CASE_FIXTURE(Bench, "a few objects are read one by one, each once") {
  store.put(peers(3));
  batch.add_in_order(changes({peers(3), peers(3)}));
  batch.run(BatchMode::check);
  CHECK(store.calls() == Strings{"get BGPPeer peer-0", "get BGPPeer peer-1", "get BGPPeer peer-2"});
}

TEST_CASE_FIXTURE(Bench, "many objects are read by one list, whose versions serve the writes") {
  store.put(peers(150));
  batch.add_stage(changes({peers(149), object("BGPPeer", "peer-149", "{asNumber: 2}"), object("BGPPeer", "new")}));
  batch.run(BatchMode::write);
  CHECK(count_of(store.calls(), "list BGPPeer") == 1);
  CHECK(count_of(store.calls(), "get") == 0);
  CHECK(store.writes() == Strings{"replace BGPPeer peer-149", "create BGPPeer new"});
}

TEST_CASE_FIXTURE(Bench, "many Nodes are listed in etcd, but not in Kubernetes") {
  Json nodes = peers(100, "{}");
  for (Json& node : nodes) {
    node["kind"] = "Node";
  }
  store.put(nodes);
  batch.add_stage(changes({nodes}));
  batch.run(BatchMode::write);
  CHECK(count_of(store.calls(), "get Node") == 100);
  CHECK(count_of(store.calls(), "list") == 0);

  Batch in_etcd(store, DatastoreType::etcdv3, deadline, journal);
  in_etcd.add_stage(changes({nodes}));
  in_etcd.run(BatchMode::write);
  CHECK(count_of(store.calls(), "get Node") == 100);
  CHECK(count_of(store.calls(), "list Node") == 1);
}

TEST_CASE_FIXTURE(Bench, "an identity that may not list reads each object") {
  store.put(peers(150));
  store.fail("BGPPeer", {ErrorKind::forbidden, "no"}, On::reads, 1);
  batch.add_in_order(changes({peers(150)}));
  batch.run(BatchMode::write);
  CHECK(count_of(store.calls(), "get") == 150);
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Bench, "a list that fails for another reason fails the batch") {
  store.fail("BGPPeer", {ErrorKind::auth, "no"}, On::reads, 1);
  batch.add_in_order(changes({peers(150)}, State::absent));
  CHECK_THROWS_WITH(batch.run(BatchMode::write), "BGPPeer list: no");
}

TEST_CASE_FIXTURE(Bench, "a problem in a later stage stops the first write") {
  batch.add_stage(changes({peers(20)}));
  batch.add_stage(changes({object("Node", "missing")}));
  CHECK_THROWS_WITH(batch.run(BatchMode::write), doctest::Contains("Node missing: not found"));
  CHECK(store.writes().empty());
  CHECK(batch.outcomes().empty());
}

TEST_CASE_FIXTURE(Bench, "the writes of a stage overlap, and end before the next stage") {
  std::mutex mutex;
  std::condition_variable arrived;
  int writers = 0;
  bool met = true;
  store.before_write = [&](const Ref& /*ref*/) {
    std::unique_lock lock(mutex);
    ++writers;
    arrived.notify_all();
    met = met && arrived.wait_for(lock, std::chrono::seconds(30), [&] { return writers >= 8; });
  };
  batch.add_stage(changes({peers(64)}));
  batch.add_stage(changes({object("IPReservation", "last")}));
  batch.run(BatchMode::write);
  CHECK(met);
  CHECK(store.writes().size() == 65);
  CHECK(store.writes().back() == "create IPReservation last");
  CHECK(batch.outcomes().at(63).ref.name == "peer-63");
}

TEST_CASE_FIXTURE(Bench, "within a stage, changes to one object keep their order") {
  batch.add_stage(changes({peers(40), peers(40, "{asNumber: 2}"), peers(40, "{asNumber: 3}")}));
  batch.run(BatchMode::write);
  CHECK(store.writes().size() == 120);
  for (int number = 0; number < 40; ++number) {
    CHECK(store.peek("BGPPeer", fmt::format("peer-{}", number))["spec"]["asNumber"] == 3);
  }
}

TEST_CASE_FIXTURE(Bench, "within a stage, a filter is written before the peers that name it") {
  batch.add_stage(changes({peers(40, "{filters: [f]}"), object("BGPFilter", "f")}));
  batch.run(BatchMode::write);
  CHECK(store.writes().front() == "create BGPFilter f");
}

TEST_CASE_FIXTURE(Bench, "within a stage, a filter is deleted after the peers that name it") {
  store.put(peers(40, "{filters: [f]}"));
  store.put(object("BGPFilter", "f"));
  batch.add_stage(changes({object("BGPFilter", "f"), peers(40)}, State::absent));
  SUBCASE("when they go") {
    batch.run(BatchMode::write);
    CHECK(store.writes().back() == "remove BGPFilter f");
  }
  SUBCASE("and stays when one of them does") {
    store.fail("BGPPeer", {ErrorKind::rejected, "no"}, On::writes, 1);
    CHECK_THROWS_AS(batch.run(BatchMode::write), Error);
    CHECK(count_of(store.writes(), "remove BGPFilter") == 0);
  }
}

TEST_CASE_FIXTURE(Bench, "a failed write holds back only what depends on it, and later stages") {
  store.fail("BGPFilter", {ErrorKind::forbidden, "no."}, On::writes);
  batch.add_stage(changes({object("BGPPeer", "a", "{filters: [f]}"), object("BGPFilter", "f"), object("BGPFilter", "g"),
                           object("BGPFilter", "g"), object("BGPPeer", "b")}));
  batch.add_stage(changes({object("BGPPeer", "c")}));
  CHECK_THROWS_WITH(batch.run(BatchMode::write), "BGPFilter f: no. In all, 2 of 6 objects failed: see outcomes.");
  CHECK(actions() == "untried failed failed untried created untried");
  CHECK(batch.outcomes().at(2).error.value().kind() == ErrorKind::forbidden);
}

TEST_CASE_FIXTURE(Bench, "each write in doubt is settled by itself") {
  store.fail("BGPPeer", {ErrorKind::connect, "reset"}, On::lost_replies);
  batch.add_stage(changes({peers(32)}));
  std::set<std::string> doubted;
  batch.run(BatchMode::write, [&](const Outcome& outcome) {
    if (outcome.step.action == Action::unknown) {
      doubted.insert(outcome.ref.name);
    }
  });
  CHECK(doubted.size() == 32);
  CHECK(actions() == join(Strings(32, "created"), " "));
  CHECK(store.writes().size() == 32);
}

TEST_CASE_FIXTURE(Bench, "when time runs out, the error says how far the batch got") {
  store.before_write = [&](const Ref& ref) {
    if (ref.name == "peer-2") {
      deadline.cancel();
    }
  };
  batch.add_in_order(changes({peers(5)}));
  SUBCASE("between two writes") {
    CHECK_THROWS_WITH(batch.run(BatchMode::write), doctest::Contains("`timeout` ran out after 3 of 5 objects"));
    CHECK(actions() == "created created created untried untried");
  }
  SUBCASE("during one") {
    const auto listener = [&](const Outcome& outcome) {
      if (outcome.ref.name == "peer-1" && outcome.is_done()) {
        store.fail("BGPPeer", Error::out_of_time({ErrorKind::timeout, "cut short"}), On::lost_requests);
      }
    };
    CHECK_THROWS_WITH(batch.run(BatchMode::write, listener),
                      doctest::Contains("`timeout` ran out after 2 of 5 objects"));
    CHECK(actions() == "created created unknown untried untried");
  }
}

TEST_CASE_FIXTURE(Bench, "check mode gives the outcomes, and writes nothing") {
  store.put(peers(2));
  batch.add_stage(changes({peers(1), object("BGPPeer", "peer-1", "{asNumber: 2}"), object("BGPPeer", "new")}));
  batch.add_stage(changes({object("BGPPeer", "new")}, State::absent));
  batch.run(BatchMode::check);
  CHECK(actions() == "unchanged updated created deleted");
  CHECK(store.writes().empty());
}

}  // namespace batch_test
