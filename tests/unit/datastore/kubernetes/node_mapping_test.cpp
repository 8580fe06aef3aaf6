#include "datastore/kubernetes/node_mapping.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "calico/change.hpp"
#include "calico/resource.hpp"

namespace tortie {
namespace {

Json kubernetes_node(const Json& annotations) {
  Json node = Json::parse(
      R"({"metadata": {"name": "n", "labels": {"zone": "a"}}, "spec": {"podCIDR": "198.51.100.0/24", "future": 1},
      "status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.1"}, {"type": "Hostname", "address": "n"}]}})");
  node["metadata"]["annotations"] = annotations;
  return node;
}

Json calico_view(const Json& raw, TunnelAddress tunnel = TunnelAddress::annotation) {
  Journal journal;
  return node_from_kubernetes(raw, tunnel, journal);
}

Change random_node_change(std::mt19937& random) {
  const auto pick = [&](const Json& value) { return random() % 3 == 0 ? Json() : value; };
  const Json all = {{"ipv4Address", pick(fmt::format("192.0.2.{}/24", random() % 256))},
                    {"ipv6Address", pick(fmt::format("2001:db8::{:x}/64", 1 + random() % 999))},
                    {"asNumber", pick(1 + random() % 4294967294U)},
                    {"routeReflectorClusterID", pick(fmt::format("1.0.0.{}", random() % 256))}};
  Json node = {{"kind", "Node"}, {"metadata", {{"name", "n"}}}};
  for (auto field = all.begin(); field != all.end(); ++field) {
    if (random() % 2 == 0) {
      node["spec"]["bgp"][field.key()] = *field;
    }
  }
  node["metadata"]["labels"][fmt::format("l{}", random() % 4)] =
      pick(random() % 4 == 0 ? "" : fmt::format("v{}", random() % 3));
  node["metadata"]["annotations"][fmt::format("a{}", random() % 3)] = pick("\"quoted\" <\xc3\xa9>\n");
  return read_changes({node}, State::present, UnknownFields::refuse).front();
}

}  // namespace

TEST_CASE("Kubernetes labels win, and are listed") {
  const Json node = calico_view(kubernetes_node({{"projectcalico.org/labels", R"({"zone":"b","own":"x"})"}}));
  CHECK(to_text(node["metadata"]["labels"]) == R"({"own":"x","zone":"a"})");
  CHECK(node["metadata"]["annotations"]["projectcalico.org/kube-labels"] == R"({"zone":"a"})");
  CHECK(to_text(node["spec"]["addresses"]) == R"([{"address":"192.0.2.1","type":"InternalIP"}])");
}

TEST_CASE("a bad annotation reads as unset, with a warning, and survives an unrelated write") {
  const Json raw = kubernetes_node(
      {{"projectcalico.org/RouteReflectorClusterID", "banana"}, {"projectcalico.org/IPv4Address", "::1"}});
  Journal journal;
  const Json before = node_from_kubernetes(raw, TunnelAddress::annotation, journal);
  CHECK_FALSE(before["spec"].contains("bgp"));
  CHECK(journal.warnings().size() == 2);
  Json after = before;
  after["spec"]["bgp"]["asNumber"] = 65000;
  Json expected = raw;
  expected["metadata"]["annotations"]["projectcalico.org/ASNumber"] = "65000";
  CHECK(node_to_kubernetes(raw, before, after) == expected);
}

TEST_CASE("with usePodCIDR the tunnel address is the first of the pod range") {
  const Json raw = kubernetes_node({{"projectcalico.org/IPv4IPIPTunnelAddr", "203.0.113.9"}});
  CHECK(calico_view(raw, TunnelAddress::pod_cidr)["spec"]["bgp"]["ipv4IPIPTunnelAddr"] == "198.51.100.1");
}

TEST_CASE("property: a Node survives the round trip through annotations, and nothing else is touched") {
  std::mt19937 random(6504);
  const Json original =
      kubernetes_node({{"example.com/other", "kept"}, {"projectcalico.org/IPv4VXLANTunnelAddr", "203.0.113.9"}});
  Json raw = original;
  for (int round = 0; round < 500; ++round) {
    const Json before = calico_view(raw);
    const Change change = random_node_change(random);
    Json wanted = apply_change(change, before);
    raw = node_to_kubernetes(raw, before, wanted);
    const Json after = calico_view(raw);
    // The list of addresses is derived from the others.
    wanted["spec"]["addresses"] = after["spec"]["addresses"];
    REQUIRE(comparable(*change.ref.kind, after) == comparable(*change.ref.kind, wanted));
    REQUIRE(node_to_kubernetes(raw, after, apply_change(change, after)) == raw);

    Json untouched = raw;
    for (const char* ours :
         {"IPv4Address", "IPv6Address", "ASNumber", "RouteReflectorClusterID", "labels", "annotations"}) {
      untouched["metadata"]["annotations"].erase(std::string("projectcalico.org/") + ours);
    }
    REQUIRE(untouched == original);
  }
}

}  // namespace tortie
