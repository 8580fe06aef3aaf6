#include "inventory/doctor.hpp"

#include "bgp/designs.hpp"
#include "inventory/wanted_settings.hpp"
#include "support/inventory_document.hpp"

using namespace tortie;

namespace {

Strings told(const doctor::Entries& entries) {
  Strings lines;
  for (const Json& entry : doctor::to_json(entries)) {
    lines.push_back(join(entry.get<Strings>(), " "));
  }
  return lines;
}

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

  MemoryDatastore store;
  Readiness readiness{.endpoints = {{"https://a", std::nullopt}}};
};

}  // namespace

TEST_CASE_FIXTURE(Surgery, "a healthy cluster's report takes one list of the Nodes, and no write") {
  const doctor::Examination found = examine();
  CHECK(doctor::lines_of(found.report) ==
        Strings{"Endpoints", "  ok      https://a is ready.", "Version", "  ok      Calico v3.31.5 on etcdv3.",
                "Certificates", "  ok      None is in use.", "Drift",
                "  ok      The settings, pools and peerings are as the inventory asks.", "Topology",
                "  ok      Nodes with BGP: 2 of 2. Mesh: on. Route reflectors: none. Outside routers: 0. AS 64512.",
                "Sessions", "Errors: 0. Warnings: 0."});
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
  CHECK(count_holding(drift, {"warning BGPConfiguration default differs"}) == 1);
  CHECK(count_holding(drift, {"warning BGPPeer peer-to-rrs is not as the inventory asks"}) == 1);
  CHECK(count_holding(drift, {"warning The mesh is on"}) == 1);
  CHECK(store.writes().empty());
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
  CHECK(report.verdict() == "Errors: 2. Warnings: 4.");
  CHECK(store.calls().empty());
}

TEST_CASE_FIXTURE(Surgery, "hosts that could not be asked come first, each once") {
  add("etcd", "etcd1").add("kube_node", "w2").add("kube_node", "w3");
  doctor::Report report;
  doctor::add_hosts(report, read(),
                    from_yaml("{cp1: {failed: true, msg: Again.}, w1: {entries: [[ok, 'w1: fine.']]},"
                              " w2: {unreachable: true, msg: Refused.}, etcd1: {skipped: true}}"),
                    from_yaml("{cp1: {msg: No sudo., module_stderr: denied}, cp0: {unreachable: true, msg: Gone.}}"));
  CHECK(told(report.sessions) == Strings{"error cp1: No sudo. denied", "error w2 is unreachable: Refused.",
                                         "error w3: A task failed.", "error cp0 is unreachable: Gone.",
                                         "ok w1: fine."});
}

TEST_CASE("a node's entries name ten peers, and ten findings of a code") {
  bird::Health health;
  for (int number = 0; number < 24; ++number) {
    health.sessions.push_back({{"address", std::to_string(number)}, {"type", "mesh"}, {"established", number < 12}});
  }
  health.findings.resize(12, {.code = topology::Code::peer_down, .msg = "Down."});
  const Strings lines = told(doctor::describe_sessions("w1", health, "Why."));
  REQUIRE(lines.size() == 13);
  CHECK(lines[0].starts_with("info w1: 12 of 24 sessions are established: (0, mesh), "));
  CHECK(lines[0].ends_with("(9, mesh) and more."));
  CHECK(lines[1] == "warning w1: not compared with the expected sessions: Why.");
  CHECK(lines[2] == "error w1: peer_down: Down.");
  CHECK(contains(lines.back(), "2 more findings"));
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

TEST_CASE("foreign text stays text in the Markdown, and the sections read back") {
  const doctor::Report report{.topology = {{doctor::Level::error, "_a_b_ <i>*[x]`\n\t# y\\"}}, .diagram = "graph\n"};
  CHECK(
      contains(doctor::markdown_of(report),
               "## Topology\n\n- **error**: \\_a_b\\_ \\<i\\>\\*\\[x\\]\\` # y\\\\\n\n```mermaid\ngraph\n```\n\n## "));
  CHECK(doctor::lines_of(doctor::report_from(doctor::sections_of(report))) == doctor::lines_of(report));
  CHECK_THROWS_AS(doctor::entries_from(from_yaml("[[fine, a]]")), Error);
}
