#include "bgp/topology/harm.hpp"

#include "bgp/designs.hpp"

namespace tortie::designs::harm_test {

using topology::Survey;

std::string lost(const Design& before, const Design& after) {
  const Survey end(stored(after));
  return brief(felt_by_pods(newly_lost_routes(Survey(stored(before)), end), end.topology.cluster));
}

topology::ReflectorRemoval removing(const Design& design, const Strings& names) {
  Design leaving;
  for (const std::string& name : names) {
    leaving = std::move(leaving) +
              object("Node", name, "bgp: {routeReflectorClusterID: null}", "i-am-a-route-reflector: null");
  }
  return assess_reflector_removal(stored(design), read_changes(leaving, State::present, UnknownFields::refuse));
}

TEST_CASE("only nodes that had routes lose them") {
  const Design one_cut_off = workers() + reflector(1);
  CHECK(lost(one_cut_off, one_cut_off) == "");
  CHECK(lost(one_cut_off, one_cut_off + reflector(2)) == "error isolated_node IPv4 rr2");
  CHECK(lost(one_cut_off, one_cut_off + mesh_off()) == "error isolated_node IPv4 w1 w2 w3");
}

TEST_CASE("from isolated to partitioned is no loss") {
  const Design nodes = workers() + node("hub", 9, "", reflector_label);
  const Design partitioned = nodes + mesh_off() + to_reflectors();
  CHECK(lost(nodes + mesh_off(), partitioned) == "");
  CHECK(lost(nodes, partitioned) == "error partitioned IPv4 w1 w2 w3");
  CHECK(lost(partitioned, nodes + mesh_off()) == "error isolated_node IPv4 hub w1 w2 w3");
}

TEST_CASE("a fault in one family hides no loss in the other") {
  const Design base = workers(2, dual_node) + pool() + ipv6_pool() + mesh_off() + router("own", "node: w1") +
                      peer("own6", "node: w1, peerIP: '2001:db8:f::1', asNumber: 65500");
  CHECK(lost(base + router("second", "node: w2"), base) == "error isolated_node IPv4 w2");
}

TEST_CASE("a family's loss counts only where pods depend on it") {
  const Design nodes = workers(2, dual_node) + pool() + router();
  CHECK(lost(nodes, nodes + mesh_off()) == "");
  CHECK(lost(nodes + ipv6_pool(), nodes + ipv6_pool() + mesh_off()) == "warning isolated_node IPv6 w1 w2");
  const Design border = workers() + router("border", "node: w1");
  CHECK(lost(border + vxlan(), border + vxlan() + mesh_off()) == "");
}

TEST_CASE("a pool that leaves VXLAN loses its routes where BGP is off") {
  CHECK(lost(workers(2) + mesh_off() + vxlan(), workers(2) + mesh_off() + pool()) == "error isolated_node IPv4 w1 w2");
}

TEST_CASE("findings that were there before are not new") {
  const Design before = workers() + peer("old", "");
  CHECK(brief(new_findings(Survey(stored(before)), Survey(stored(before + peer("new", ""))))) ==
        "error invalid_peer BGPPeer new");
}

TEST_CASE("a reflector can leave while another serves its clients") {
  const Design design = workers(2) + reflector(1) + reflector(2) + to_reflectors() + between_reflectors() + mesh_off();
  const auto one = removing(design, {"rr1", "w1", "unknown"});
  CHECK((one.cut_off.empty() && one.stranded.empty() && one.mesh_or_reflector_remains));
  const auto both = removing(design, {"rr1", "rr2"});
  CHECK(both.cut_off == Strings{"w1", "w2"});
  CHECK(both.stranded == Strings{"rr1", "rr2"});
  CHECK_FALSE(both.mesh_or_reflector_remains);
}

}  // namespace tortie::designs::harm_test
