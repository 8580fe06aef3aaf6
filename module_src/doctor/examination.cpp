#include "doctor/examination.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "doctor/addresses.hpp"
#include "doctor/drift.hpp"
#include "guard/guard.hpp"
#include "inventory/readers.hpp"

namespace tortie::doctor {
namespace {

std::optional<bool> stated_bgp(const Inventory& inventory) {
  const Value backend = inventory.value("network_backend");
  return backend.is_set ? std::make_optional(backend.text() == "bird") : std::nullopt;
}

Entry no_bgp(const Inventory& inventory) {
  return {Level::ok, stated_bgp(inventory) ? "There is no BGP: calico_network_backend is not bird."
                                           : "There is no BGP, to judge by the cluster. If there is, set "
                                             "calico_network_backend to bird."};
}

void append(Entries& entries, Entries more) { std::ranges::move(more, std::back_inserter(entries)); }

/// Runs one part of the examination, whose failure becomes an entry and spares the others.
void attempt(Entries& entries, std::string_view preamble, const std::function<void()>& part) {
  try {
    part();
  } catch (const Error& error) {
    entries.push_back({Level::error, fmt::format("{}{}", preamble, error.what())});
  }
}

Entries describe_endpoints(const Readiness& readiness) {
  Entries entries;
  for (const auto& [url, failure] : readiness.endpoints) {
    entries.push_back(failure ? Entry{Level::error, fmt::format("{} is not ready ({}): {}", url,
                                                                name_of(failure->kind()), failure->what())}
                              : Entry{Level::ok, url + " is ready."});
  }
  return entries;
}

Entry describe_certificate(const Json& certificate, size_t warning_days) {
  const auto days = certificate.at("days_left").get<int64_t>();
  const std::string& end = text_at(certificate, {"not_after"});
  const std::string which = fmt::format("The {} certificate {} ({})", text_at(certificate, {"role"}),
                                        text_at(certificate, {"subject"}), text_at(certificate, {"source"}));
  if (days < 0) {
    return {Level::error, fmt::format("{} expired at {}.", which, end)};
  }
  return {std::cmp_less(days, warning_days) ? Level::warning : Level::ok,
          fmt::format("{} expires in {} days, at {}.", which, days, end)};
}

void examine_version(const ClusterFacts& cluster, DatastoreType type, Examination& found) {
  Report& report = found.report;
  if (!cluster.calico) {
    report.version = {{Level::error, cluster.failure ? cluster.failure->what() : "It was not read."}};
  } else if (cluster.calico->is_running()) {
    report.version = {{Level::ok, fmt::format("Calico {} on {}.", cluster.calico->version, name_of(type))}};
  } else {
    report.version = {{Level::error, "No calico-node has recorded a version in this datastore."}};
  }
}

/// Which parts of a cluster an inventory describes. Elsewhere our defaults would pass for its wishes.
struct Described {
  explicit Described(const Inventory& inventory)
      : hosts(!inventory.hosts_of(groups::members).empty()), settings(hosts || inventory.sets_any(Scope::cluster)) {}

  bool hosts;
  bool settings;
};

void apply_preflight(const Inventory& inventory, const Patient& patient, Examination& found, Journal& journal) {
  ClusterFacts cluster = read_cluster_facts(inventory, patient.with_store, journal);
  cluster.type = patient.type;
  examine_version(cluster, patient.type, found);
  for (BrokenRule& rule : broken_rules(inventory, patient.located, cluster)) {
    if (rule.check == Check::version) {
      found.report.version = {{Level::error, std::move(rule.msg)}};
    } else if (Described(inventory).settings) {
      found.report.drift.push_back({rule.check == Check::advice ? Level::warning : Level::error, std::move(rule.msg)});
    }
  }
}

Entry describe_topology(const topology::Topology& topology) {
  const Json summary = summarise(topology);
  const std::string reflectors = join(summary.at("route_reflectors").get<Strings>(), ", ");
  const topology::Cluster& cluster = topology.cluster;
  return {Level::ok,
          fmt::format("Nodes with BGP: {} of {}. Mesh: {}. Route reflectors: {}. Outside routers: {}. AS {}.",
                      summary.at("bgp_nodes").get<size_t>(), cluster.nodes.size(), cluster.mesh ? "on" : "off",
                      reflectors.empty() ? "none" : reflectors, summary.at("outside_routers").get<size_t>(),
                      cluster.as_number)};
}

void add_findings(const Inventory& inventory, const Patient& patient, topology::Resources stored, Examination& found) {
  guard::Verdict verdict;
  patient.with_store([&](Datastore& store) {
    guard::Sight sight(store, patient.open_kubernetes);
    sight.know(std::move(stored));
    if (const Value backend = inventory.value("network_backend"); backend.is_set) {
      sight.expect_backend(backend.text());
    }
    verdict =
        guard::all_findings(sight, found.has_bgp == false ? guard::subjects_without_bgp() : guard::all_subjects());
    guard::Verdict hosts = guard::all_findings(sight, std::array{&guard::subjects::blocked_flows});
    // Some of those flows are guesses, and the cluster evidently runs.
    for (Finding& finding : hosts.findings) {
      finding.severity = Severity::warning;
      verdict.findings.push_back(std::move(finding));
    }
    std::ranges::move(hosts.unchecked, std::back_inserter(verdict.unchecked));
  });
  Entries& entries = found.report.topology;
  if (!verdict.findings.empty()) {
    entries.front().level = Level::info;
  }
  std::ranges::stable_sort(verdict.findings, {}, &Finding::severity);
  for (const Finding& finding : verdict.findings) {
    entries.push_back({level_of(finding.severity), fmt::format("{}: {}", name_of(finding.code), finding.msg)});
  }
  for (const auto& [subject, cause] : verdict.unchecked) {
    found.report.unchecked.emplace_back(subject);
    entries.push_back({Level::info, fmt::format("Not checked: {}. {}", subject, cause)});
  }
}

/// For an inventory that doesn't say. Where the backend can't be read, BIRD is taken to run if it would have work.
bool runs_bird(const Patient& patient, const topology::Resources& stored) {
  std::string backend;
  patient.with_store([&](Datastore& store) { backend = guard::Sight(store, patient.open_kubernetes).backend(); });
  if (!backend.empty()) {
    return backend == "bird";
  }
  return !stored.peers.empty() || std::max(routing_of(stored, 4), routing_of(stored, 6)) != topology::Routing::felix;
}

/// The peerings' drift, the topology and the addresses, from one list of the Nodes.
void examine_bgp(const Inventory& inventory, const Patient& patient, Examination& found) {
  Report& report = found.report;
  std::optional<topology::Resources> stored;
  report.topology.clear();
  attempt(report.topology, "", [&] {
    stored = patient.read_resources();
    if (!found.has_bgp) {
      found.has_bgp = runs_bird(patient, *stored);
    }
  });
  if (stored) {
    examine_addresses(patient, *stored, report);
  }
  constexpr std::string_view uncompared = "The peerings were not compared: ";
  if (Described(inventory).hosts && stored) {
    attempt(report.drift, uncompared, [&] { append(report.drift, peering_drift(inventory, *stored)); });
  } else if (Described(inventory).hosts) {
    report.drift.push_back({Level::error, fmt::format("{}{}", uncompared, report.topology.front().text)});
  }
  if (found.has_bgp == false) {
    report.topology = {no_bgp(inventory)};
  } else if (stored) {
    const topology::Survey survey(*stored);
    report.topology = {describe_topology(survey.topology)};
    report.diagram = draw(survey.topology);
    found.roster = bird::roster_of(survey);
  }
  if (stored) {
    attempt(report.topology, "", [&] { add_findings(inventory, patient, std::move(*stored), found); });
  }
}

void conclude_drift(const Described& described, Report& report) {
  if (described.settings && report.drift.empty()) {
    report.drift = {{Level::ok, described.hosts ? "The settings, pools and peerings are as the inventory asks."
                                                : "The settings and pools are as the play's variables ask."}};
  }
  if (!described.hosts) {
    report.unchecked.emplace_back(described.settings ? "drift of the peerings" : "drift");
    report.drift.push_back(
        {Level::info, fmt::format("Not checked{}: the inventory has no host in kube_control_plane or kube_node. Give "
                                  "Ansible the cluster's inventory.",
                                  described.settings ? " for the peerings" : "")});
  }
}

/// With no ssh to any of them, a line for each host would bury the rest.
Entries describe_failures(const std::vector<std::pair<std::string, const Json*>>& failures) {
  constexpr size_t most_apart = 3;
  constexpr size_t most = 10;
  Entries unreachable;
  Entries entries;
  Strings hosts;
  for (const auto& [host, result] : failures) {
    const bool is_unreachable = dig(*result, {"unreachable"}) == true;
    (is_unreachable ? unreachable : entries).push_back({Level::error, failure_on(host, *result)});
    if (is_unreachable) {
      hosts.push_back(host);
    }
  }
  if (hosts.size() > most_apart) {
    unreachable = {{Level::error, fmt::format("Ansible can't reach {} hosts: {}. For one, {}", hosts.size(),
                                              listing(hosts), unreachable.front().text)}};
  }
  abridge(entries, most, "failed host", "Ansible's output above has each failure.");
  append(unreachable, std::move(entries));
  return unreachable;
}

std::string title_of(const Inventory& inventory, const Readiness& readiness) {
  const Value name = inventory.value("cluster_name");
  const std::string place =
      readiness.endpoints.empty() ? "the cluster of " + inventory.first : readiness.endpoints.front().url;
  return name.is_set ? fmt::format("{} ({})", name.text(), place) : place;
}

}  // namespace

Examination unexamined(const Inventory& inventory, const std::string& reason) {
  const Entries unread = {{Level::warning, "Not checked: the datastore can't be read."}};
  const std::optional<bool> has_bgp = stated_bgp(inventory);
  return {.report = {.cluster = title_of(inventory, {}),
                     .endpoints = {{Level::error, reason}},
                     .version = unread,
                     .certificates = unread,
                     .drift = unread,
                     .topology = has_bgp == false ? Entries{no_bgp(inventory)} : unread,
                     .addresses = unread,
                     .unchecked = {"the datastore's content"}},
          .has_bgp = has_bgp};
}

Examination examine(const Inventory& inventory, const Patient& patient, Journal& journal) {
  Examination found = unexamined(inventory, "");
  Report& report = found.report;
  const Readiness& readiness = patient.readiness;
  const bool readable =
      std::ranges::any_of(readiness.endpoints, [](const EndpointState& endpoint) { return !endpoint.failure; });
  report.cluster = title_of(inventory, readiness);
  report.endpoints = describe_endpoints(readiness);
  if (!readiness.certificates.empty()) {
    report.certificates.clear();
    for (const Json& certificate : readiness.certificates) {
      report.certificates.push_back(
          describe_certificate(certificate, inventory.value("doctor_certificate_days").count()));
    }
  } else if (readable) {
    report.certificates = {{Level::ok, "None is in use."}};
  }
  if (!readable) {
    return found;
  }
  report.drift.clear();
  report.unchecked.clear();
  const Described described(inventory);
  attempt(report.drift,
          "Preflight's rules were not applied: ", [&] { apply_preflight(inventory, patient, found, journal); });
  if (described.settings) {
    attempt(report.drift,
            "The settings were not compared: ", [&] { append(report.drift, settings_drift(inventory, patient)); });
  }
  examine_bgp(inventory, patient, found);
  conclude_drift(described, report);
  return found;
}

void add_hosts(Report& report, const Inventory& inventory, const Rounds& rounds, const TopologySource& source) {
  std::vector<Sighting> sightings;
  std::vector<std::pair<std::string, const Json*>> failures;
  for (const auto& tried : rounds.passed_over.items()) {
    failures.emplace_back(tried.key(), &tried.value());
  }
  for (const std::string& host : inventory.play()) {
    const Json& result = dig(rounds.results, {host});
    if (const std::string& seen = text_at(result, {"sighting"}); !seen.empty()) {
      sightings.push_back(read_sighting(seen));
    } else if (!result.contains("sighting") && !result.contains("skipped") && !rounds.passed_over.contains(host)) {
      failures.emplace_back(host, &result);
    }
  }
  report.sessions = describe_failures(failures);
  append(report.sessions, describe_sessions(sightings, source));
  const size_t nodes = std::max(inventory.hosts_of(groups::members).size(), sightings.size());
  if (rounds.has_bgp == false) {
    report.sessions.push_back(no_bgp(inventory));
  } else if (sightings.empty()) {
    report.unchecked.emplace_back("live sessions");
    report.sessions.push_back(
        {Level::info, rounds.has_bgp ? "Not checked: that takes a play on the cluster's nodes, and ssh to them."
                                     : "Not checked: set calico_network_backend to bird if the nodes run BGP."});
  } else if (sightings.size() < nodes) {
    report.unchecked.push_back(fmt::format("the live sessions of {} of {} hosts", nodes - sightings.size(), nodes));
  }
}

bool is_fatal(const Inventory& inventory, const Report& report) {
  const std::string mildest = inventory.value("doctor_fail_on").one_of({"never", "error", "warning"});
  return (mildest != "never" && report.count(Level::error) > 0) ||
         (mildest == "warning" && report.count(Level::warning) > 0);
}

}  // namespace tortie::doctor
