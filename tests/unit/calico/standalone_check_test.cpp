#include "calico/standalone_check.hpp"

#include <doctest/doctest.h>

#include "base/documents.hpp"

using namespace tortie;

namespace standalone_check_test {

ProblemList check(std::string_view text, int release, State state = State::present) {
  return check_standalone(
      read_definitions(parse_documents(text, {"test", ErrorKind::internal}), state, UnknownFields::refuse), release);
}

/// The name and field of each problem that is no warning.
Strings places(std::string_view text, int release = 31, State state = State::present) {
  Strings found;
  for (const Problem& problem : check(text, release, state)) {
    if (!problem.is_warning()) {
      found.push_back(problem.name + " " + problem.field);
    }
  }
  return found;
}

TEST_CASE("without a cluster, one fault of an object hides none of its others, and none is told twice") {
  CHECK(places(R"({kind: gnp, metadata: {name: a, labels: 1},
                   spec: {tier: edge, order: first, preDNAT: true, ingress: [{action: allow}]}})") ==
        Strings{"a metadata.labels", "a spec.order", "a spec.ingress[0].action", "a metadata.name", "a spec.preDNAT"});
}

TEST_CASE("without a cluster, the chosen release decides") {
  const auto* definitions = R"(
- {kind: gnp, metadata: {name: free}, spec: {tier: edge}}
- {kind: gns, metadata: {name: twice}, spec: {nets: [192.0.2.0/24, 192.0.2.0/24]}}
- {kind: BGPPeer, metadata: {name: peer}, spec: {keepaliveTime: 5s}})";
  CHECK(places(definitions, 31) == Strings{"free metadata.name", "peer spec.keepaliveTime"});
  CHECK(places(definitions, 32) == Strings{"twice spec.nets[1]"});
}

TEST_CASE("an object that is defined twice is a problem, under either spelling where they are one") {
  const auto* definitions = R"(
- {kind: gnp, metadata: {name: a}}
- {kind: gnp, metadata: {name: default.a}}
- {kind: np, metadata: {name: b}}
- {kind: np, metadata: {name: b, namespace: web}}
- {kind: np, metadata: {name: b, namespace: default}})";
  CHECK(places(definitions, 31) == Strings{"default.a metadata.name", "b metadata.name"});
  CHECK(places(definitions, 32) == Strings{"b metadata.name"});
}

TEST_CASE("defined pools must not overlap") {
  CHECK(places(R"(
- {kind: IPPool, metadata: {name: a}, spec: {cidr: 10.0.0.0/16}}
- {kind: IPPool, metadata: {name: b}, spec: {cidr: 10.0.1.0/24}})") == Strings{"b spec.cidr"});
}

TEST_CASE("what is named and not defined may be in the cluster, and so is a warning") {
  const ProblemList found = check(R"(
- {kind: gnp, metadata: {name: edge.a}, spec: {tier: edge}}
- {kind: gnp, metadata: {name: core.a}, spec: {tier: core}}
- {kind: Tier, metadata: {name: edge}})",
                                  31);
  REQUIRE(found.size() == 1);
  CHECK(found[0].is_warning());
  CHECK(found[0].msg.ends_with("must have them: Tier core."));
}

TEST_CASE("a patch need not be whole, and is still held to the release") {
  const auto* definitions = R"(
- {kind: hep, metadata: {name: a}, spec: {interfaceName: eth0}}
- {kind: gnp, metadata: {name: edge.b}, spec: {order: 1}}
- {kind: BGPPeer, metadata: {name: c}, spec: {keepaliveTime: 5s}})";
  CHECK(places(definitions, 31, State::patched) == Strings{"c spec.keepaliveTime"});
  CHECK(places(definitions) == Strings{"a spec.node", "edge.b metadata.name", "c spec.keepaliveTime"});
}

}  // namespace standalone_check_test
