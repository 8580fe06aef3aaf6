#include <doctest/doctest.h>

#include "base/encoding.hpp"
#include "datastore/etcd/codec.hpp"
#include "datastore/kubernetes/store.hpp"
#include "support/memory_datastore.hpp"

namespace tortie {
namespace {

Listing decoded(const Kind& kind, const std::string& key, const std::string& value) {
  Listing listing;
  etcd::decode_pair(kind, {{"key", to_base64(key)}, {"value", to_base64(value)}, {"mod_revision", "7"}}, listing);
  return listing;
}

StoredName name_in_release(const std::string& release, const std::string& name) {
  MemoryDatastore store(Json{
      {"kind", "ClusterInformation"}, {"metadata", {{"name", "default"}}}, {"spec", {{"calicoVersion", release}}}});
  return name_to_create(store, {&kinds::global_network_policy, name}, Json::object());
}

}  // namespace

TEST_CASE("IPAM's objects go back to the etcd keys, and in the form, that they came from") {
  for (const auto& [kind, rest, value] : std::vector<std::tuple<const Kind*, std::string, std::string>>{
           {&kinds::ipam_block, "assignment/ipv6/block/2001:db8::-122",
            R"({"allocations":[0,null],"cidr":"2001:db8::/122"})"},
           {&kinds::block_affinity, "host/node-1/ipv4/block/198.51.100.64-26", R"({"state":"confirmed"})"},
           {&kinds::ipam_handle, "handle/k8s-pod-network.AB", R"({"block":{"198.51.100.64/26":1}})"},
           {&kinds::ipam_configuration, "config", R"({"auto_allocate_blocks":true})"}}) {
    const std::string key = "/calico/ipam/v2/" + rest;
    const Stored stored = decoded(*kind, key, value).objects.at(0);
    for (const etcd::Entry& entry : {etcd::entry_replacing(*kind, stored, stored.resource),
                                     etcd::new_entry({kind, "any"}, {"any"}, stored.resource)}) {
      CHECK(entry.key == key);
      CHECK(entry.value == value);
    }
  }
}

TEST_CASE("a damaged IPAM block is unreadable, and keeps its CIDR") {
  for (const char* value : {"", "{\"allocations\": [0", "null", "{}", R"({"allocations": "x"})",
                            R"({"allocations": ["0"]})", R"({"allocations": [], "attributes": 1})"}) {
    CAPTURE(value);
    const Listing listing = decoded(kinds::ipam_block, "/calico/ipam/v2/assignment/ipv4/block/198.51.100.0-26", value);
    CHECK(listing.objects.empty());
    CHECK(text_at(listing.unreadable.at(0).spec, {"cidr"}) == "198.51.100.0/26");
  }
}

TEST_CASE("a new policy is named as the cluster's release names it") {
  const auto names = [](const char* release, const char* name) {
    const StoredName stored = name_in_release(release, name);
    return stored.name + " " + stored.recorded;
  };
  CHECK(names("v3.29.3", "web") == "default.web ");
  CHECK(names("v3.29.4", "web") == "default.web web");
  CHECK(names("v3.31.5", "security.web") == "security.web security.web");
  CHECK(names("v3.32.0", "web") == "web web");
  CHECK(names("v3.32.0", "default.web") == "default.web default.web");
  CHECK(names("", "web") == "default.web web");
}

TEST_CASE("a policy keeps its stored name through a create, a read and a replace") {
  const Ref ref{&kinds::global_network_policy, "web"};
  const StoredName name = name_in_release("v3.31.5", "web");
  const Json policy = Json::parse(R"({"apiVersion": "projectcalico.org/v3", "kind": "GlobalNetworkPolicy",
                                      "metadata": {"name": "web"}, "spec": {"order": 1}})");

  const etcd::Entry created = etcd::new_entry(ref, name, policy);
  CHECK(created.key == "/calico/resources/v3/projectcalico.org/globalnetworkpolicies/default.web");
  CHECK(text_at(Json::parse(created.value), {"metadata", "name"}) == "default.web");
  const Stored read = decoded(*ref.kind, created.key, created.value).objects.at(0);
  CHECK(text_at(read.resource, {"metadata", "name"}) == "web");
  const etcd::Entry replaced = etcd::entry_replacing(*ref.kind, read, read.resource);
  CHECK(replaced.key == created.key);
  CHECK(replaced.value == created.value);

  const Json raw = resource_to_crd(ref, std::nullopt, policy, CrdGroup::v1, name);
  CHECK(text_at(raw, {"metadata", "name"}) == "default.web");
  const Stored shown{resource_from_crd(*ref.kind, raw, CrdGroup::v1), raw};
  CHECK(text_at(shown.resource, {"metadata", "name"}) == "web");
  CHECK(to_text(resource_to_crd(ref, shown, shown.resource, CrdGroup::v1)) == to_text(raw));
}

TEST_CASE("removing a Node through Kubernetes is refused without a request") {
  Journal journal;
  // With no time left, even a store that tried would dial nothing.
  KubernetesStore store({.endpoints = {{"http", "127.0.0.1", "1", ""}}}, Deadline(0), journal);
  CHECK_THROWS_WITH(store.remove({&kinds::node, "a"}, {.key = "a"}),
                    doctest::Contains("is the Kubernetes Node itself"));
  CHECK(journal.traced().empty());
}

}  // namespace tortie
