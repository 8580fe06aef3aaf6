#include "support/memory_datastore.hpp"

#include <doctest/doctest.h>

namespace tortie {

TEST_CASE("the datastore in memory writes only over the version that was read") {
  const Json node = Json::parse(R"({"kind": "Node", "metadata": {"name": "a"}})");
  MemoryDatastore store(node);
  const Ref ref{&kind_named("Node"), "a"};
  const Stored stale = store.get(ref).value_or(Stored{});
  store.put(node);
  CHECK(store.create(ref, node).status == Written::Status::conflict);
  CHECK(store.remove(ref, stale).status == Written::Status::conflict);
  store.fail("Node", {ErrorKind::connect, "lost"}, MemoryDatastore::On::lost_replies, 1);
  CHECK(store.remove(ref, store.get(ref).value_or(Stored{})).status == Written::Status::uncertain);
  CHECK(store.peek("Node", "a").is_null());
  CHECK(store.writes() == Strings{"create Node a", "remove Node a", "remove Node a"});
}

TEST_CASE("the datastore in memory lists by namespace, and fails only the kind that it was told to") {
  MemoryDatastore store(Json::parse(R"([{"kind": "NetworkSet", "metadata": {"name": "x", "namespace": "web"}},
                                        {"kind": "NetworkSet", "metadata": {"name": "x", "namespace": "db"}}])"));
  store.fail("Node", {ErrorKind::forbidden, "no"});
  CHECK(store.list_all(kind_named("NetworkSet")).size() == 2);
  CHECK(store.list(kind_named("NetworkSet"), "web", nullptr).size() == 1);
  CHECK_THROWS_WITH(store.list_all(kind_named("Node")), "no");
  CHECK(store.calls() == Strings{"list NetworkSet", "list NetworkSet web", "list Node"});
}

}  // namespace tortie
