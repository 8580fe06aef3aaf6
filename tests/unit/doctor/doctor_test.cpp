#include "bgp/designs.hpp"
#include "doctor/examination.hpp"
#include "doctor/told.hpp"
#include "inventory/wanted_settings.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

namespace {

/// A cluster that is as its inventory asks.
struct Surgery : TestInventory {
  Surgery() {
    set("{calico_network_backend: bird, calico_vxlan_mode: Never}");
    store.put(Json(designs::node("cp1", 1)));
    store.put(Json(designs::node("w1", 2)));
    install("v3.31.5");
    for (const Change& change :
         read_changes({wanted_settings(read(), nullptr, journal)}, State::present, UnknownFields::refuse)) {
      store.put(apply_change(change, std::nullopt));
    }
  }

  void install(const std::string& version) {
    store.put(
        Json(designs::object("ClusterInformation", "default", "datastoreReady: true, calicoVersion: " + version)));
  }

  doctor::Examination examine() {
    return doctor::examine(read(),
                           {.readiness = readiness,
                            .with_store = [&](const auto& one_read) { one_read(store); },
                            .read_resources = [&] { return topology::read_resources(store, journal); },
                            .deadline = Deadline(60)},
                           journal);
  }

  /// The report of a play in which no host was asked.
  doctor::Report report_from_afar() {
    doctor::Examination found = examine();
    const Json none = Json::object();
    const Json results = from_yaml("{localhost: {skipped: true}}");
    doctor::add_hosts(found.report, read(), {found.has_bgp, results, none}, nullptr);
    return found.report;
  }

  MemoryDatastore store;
  Readiness readiness{.endpoints = {{"https://a", std::nullopt}}};
};

}  // namespace

TEST_CASE_FIXTURE(Surgery, "a pool's bar shows its use, and IPAM's findings take no second list of the Nodes") {
  store.put(definition_of(kinds::ip_pool, "small", {{"cidr", "10.9.0.0/30"}, {"blockSize", 30}}));
  store.put(definition_of(kinds::ipam_block, "10-9-0-0-30", from_yaml(R"(
    {cidr: 10.9.0.0/30, affinity: "host:w9", allocations: [0, null, null, null], unallocated: [1, 2, 3],
     attributes: [{secondary: {node: w9, namespace: a, pod: b}}]})")));
  const std::string text = doctor::text_of(examine().report);
  CHECK(contains(text, "[#####...............] 25% IPPool small (10.9.0.0/30): 1 of 4 addresses, 1 of 1 blocks."));
  for (const char* code : {"leaked_address", "orphaned_block", "pool_out_of_blocks"}) {
    CHECK(contains(text, std::string("Addresses: ") + code));
  }
  CHECK(std::ranges::count(store.calls(), "list Node") == 1);
}

TEST_CASE_FIXTURE(Surgery, "a healthy cluster's report takes one list of the Nodes, and no write") {
  set("{cluster_name: prod}");
  doctor::Examination found = examine();
  found.report.time = 1798230000;
  CHECK(doctor::text_of(found.report) == R"(Calico report on prod (https://a)
2026-12-25 20:20:00 UTC
Healthy. Errors: 0. Warnings: 0.

Endpoints
  - https://a is ready.

Version
  - Calico v3.31.5 on etcdv3.

Certificates
  - None is in use.

Drift
  - The settings, pools and peerings are as the inventory asks.

Topology
  - Nodes with BGP: 2 of 2. Mesh: on. Route reflectors: none. Outside routers: 0. AS 64512.

Addresses
  - [....................] 0% IPPool default-pool (10.233.64.0/18): 0 of 16384 addresses, 0 of 256 blocks.
)");
  CHECK(found.roster.value_or(bird::Roster()).names() == Strings{"cp1", "w1"});
  CHECK(count_holding(store.calls(), {"list Node"}) == 1);
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Surgery, "drift names the settings, the pool, the peerings and the mesh") {
  set("{global_as_num: 65000, calico_pool_blocksize: 24}").add("calico_rr", "w1", "{cluster_id: 1.0.0.1}");
  store.erase("FelixConfiguration", "default");
  const Strings drift = told(examine().report.drift);
  CHECK(count_holding(drift, {"error ", "Set calico_pool_blocksize to 26"}) == 1);
  CHECK(count_holding(drift, {"warning FelixConfiguration default does not exist"}) == 1);
  CHECK(count_holding(
            drift, {"warning BGPConfiguration default differs", ": spec.asNumber is 64512 and should be 65000."}) == 1);
  CHECK(count_holding(drift, {"warning BGPPeer peer-to-rrs does not exist"}) == 1);
  CHECK(count_holding(drift, {"warning The mesh is on"}) == 1);
  CHECK(store.writes().empty());
}

TEST_CASE_FIXTURE(Surgery, "drift gives each field of a peer and of a Node, and no more than fits a page") {
  set("w1", "{peer_with_router: true, local_as: 65002, peers: [{router_id: 203.0.113.1, as: 65500, scope: node}]}");
  store.put(Json(designs::peer("w1-203.0.113.1", "node: w1, peerIP: 203.0.113.9, asNumber: 65501, filters: [f]")));
  Strings drift = told(examine().report.drift);
  CHECK(count_holding(drift, {"Node w1 differs", "spec.bgp.asNumber is unset and should be 65002"}) == 1);
  CHECK(count_holding(drift, {"BGPPeer w1-203.0.113.1 differs", "spec.asNumber is 65501 and should be 65500; ",
                              R"(spec.filters is ["f"] and should be unset; )",
                              R"(spec.peerIP is "203.0.113.9" and should be "203.0.113.1")"}) == 1);

  for (int number = 2; number <= 40; ++number) {
    const std::string host = fmt::format("w{}", number);
    store.put(Json(designs::node(host, number + 1)));
    add("kube_node", host, "{peer_with_router: true, peers: [{router_id: 203.0.113.1, as: 65500, scope: node}]}");
  }
  drift = told(examine().report.drift);
  CHECK(drift.size() == 21);
  CHECK(drift.back().starts_with("warning And 21 more differences."));
}

TEST_CASE_FIXTURE(Surgery, "without the cluster's inventory, the cluster says whether it has BGP") {
  document = from_yaml("{current: localhost, runs_on: localhost, whole: true, play: [localhost], batch: [localhost]}");
  store.put(Json(designs::mesh_off()));
  document["groups"] = Json::object();
  doctor::Report report = examine().report;
  CHECK(count_holding(told(report.topology), {"error isolated_node"}) == 1);
  CHECK(count_holding(told(report.drift), {"info Not checked: the inventory has no host"}) == report.drift.size());
  CHECK(report.verdict() == "Faulty. Errors: 1. Warnings: 0. Not checked: drift.");

  document["hosts"]["localhost"]["values"]["global_as_num"] = 65000;
  report = examine().report;
  CHECK(count_holding(told(report.drift), {"spec.asNumber is unset and should be 65000"}) == 1);
  CHECK(report.unchecked == Strings{"drift of the peerings"});

  store.erase("IPPool", "default-pool");
  store.put(Json(designs::vxlan()));
  CHECK(examine().has_bgp == false);
  store.put(Json(designs::router()));
  CHECK(examine().has_bgp == true);
}

TEST_CASE_FIXTURE(Surgery, "from the controller, live sessions are not checked, and the verdict says so") {
  document["current"] = document["runs_on"] = "localhost";
  document["play"] = document["batch"] = Json::array({"localhost"});
  const doctor::Report report = report_from_afar();
  CHECK(report.verdict() == "No fault in what was checked. Errors: 0. Warnings: 0. Not checked: live sessions.");
  CHECK(count_holding(told(report.sessions), {"info Not checked: that takes a play on the cluster's nodes"}) == 1);
}

TEST_CASE_FIXTURE(Surgery, "what can't be read is an entry, and spares the rest") {
  store.fail("Node", {ErrorKind::forbidden, "Denied."});
  install("v3.20.0");
  const doctor::Examination found = examine();
  CHECK(told(found.report.topology) == Strings{"error Denied."});
  CHECK(told(found.report.drift) == Strings{"error The peerings were not compared: Denied."});
  CHECK(count_holding(told(found.report.version), {"error ", "3.27.0"}) == 1);
  CHECK_FALSE(found.roster);
}

TEST_CASE_FIXTURE(Surgery, "a dead datastore is not read, but its certificates are judged") {
  readiness.endpoints[0].failure = Error(ErrorKind::tls, "Expired.");
  readiness.certificates = from_yaml(R"([{role: server, subject: a, source: s, not_after: then, days_left: -1},
      {role: client, subject: b, source: s, not_after: soon, days_left: 29},
      {role: CA, subject: c, source: s, not_after: later, days_left: 30}])");
  const doctor::Report report = examine().report;
  CHECK(told(report.endpoints) == Strings{"error https://a is not ready (tls): Expired."});
  CHECK(told(report.certificates) == Strings{"error The server certificate a (s) expired at then.",
                                             "warning The client certificate b (s) expires in 29 days, at soon.",
                                             "ok The CA certificate c (s) expires in 30 days, at later."});
  CHECK(report.verdict() == "Faulty. Errors: 2. Warnings: 5. Not checked: the datastore's content.");
  CHECK(store.calls().empty());
}

TEST_CASE_FIXTURE(Surgery, "hosts that could not be asked come first, each once") {
  add("etcd", "etcd1").add("kube_node", "w2").add("kube_node", "w3");
  Json results =
      from_yaml("{cp1: {failed: true, msg: Again.}, w2: {unreachable: true, msg: Refused.}, etcd1: {skipped: true}}");
  results["w1"]["sighting"] = write_sighting(doctor::Sighting{.host = "w1"});
  const Json tried = from_yaml("{cp1: {msg: No sudo., module_stderr: denied}, cp0: {unreachable: true, msg: Gone.}}");
  doctor::Report report;
  doctor::add_hosts(report, read(), {true, results, tried}, nullptr);
  CHECK(told(report.sessions) == Strings{"error cp0 is unreachable: Gone.", "error w2 is unreachable: Refused.",
                                         "error cp1: No sudo. denied", "error w3: A task failed.",
                                         "ok w1: 0 of 0 sessions are established."});
  CHECK(report.unchecked == Strings{"the live sessions of 3 of 4 hosts"});

  results["w1"] = results["w3"] = results["w2"];
  doctor::add_hosts(report, read(), {true, results, tried}, nullptr);
  CHECK(told(report.sessions).front() ==
        "error Ansible can't reach 4 hosts: cp0, w1, w2 and w3. For one, cp0 is unreachable: Gone.");
}

TEST_CASE_FIXTURE(Surgery, "calico_doctor_fail_on names the mildest entry that fails") {
  const doctor::Report warned{.drift = {{doctor::Level::warning, "a"}}};
  const doctor::Report broken{.drift = {{doctor::Level::error, "a"}}};
  CHECK_FALSE(is_fatal(read(), broken));
  set("{calico_doctor_fail_on: error}");
  CHECK_FALSE(is_fatal(read(), warned));
  CHECK(is_fatal(read(), broken));
  set("{calico_doctor_fail_on: warning}");
  CHECK(is_fatal(read(), warned));
  CHECK(is_fatal(read(), broken));
}

TEST_CASE("errors come first, and then warnings, whatever their section") {
  using doctor::Level;
  const doctor::Report report{
      .cluster = "c", .endpoints = {{Level::ok, "a"}, {Level::warning, "b"}}, .sessions = {{Level::error, "d"}}};
  CHECK(doctor::text_of(report) ==
        "Calico report on c\n1970-01-01 00:00:00 UTC\nFaulty. Errors: 1. Warnings: 1.\n"
        "\nErrors\n  - Sessions: d\n\nWarnings\n  - Endpoints: b\n\nEndpoints\n  - a\n");
}

TEST_CASE("foreign text stays text on a terminal and in the Markdown, and the report reads back") {
  const doctor::Report report{.cluster = "<c>",
                              .topology = {{doctor::Level::error, "_a_b_ <i>*[x]`\n\t\x1b# y\\"}},
                              .diagram = "graph\n",
                              .unchecked = {"drift"}};
  const std::string page = doctor::markdown_of(report);
  CHECK(page.starts_with("# Calico report on \\<c\\>\n"));
  CHECK(
      page.ends_with("## Errors\n\n- Topology: \\_a_b\\_ \\<i\\>\\*\\[x\\]\\` # y\\\\\n\n"
                     "## Diagram\n\n```mermaid\ngraph\n```\n"));
  CHECK_FALSE(contains(doctor::text_of(report), "\x1b"));
  CHECK(doctor::markdown_of(doctor::report_from(to_json(report))) == page);
  CHECK_THROWS_AS(doctor::report_from(from_yaml("{sections: [{title: Drift, entries: [[fine, a]]}]}")), Error);
}
