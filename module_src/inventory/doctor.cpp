#include "inventory/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inventory/peering_run.hpp"
#include "inventory/readers.hpp"
#include "inventory/wanted_settings.hpp"
#include "write/batch.hpp"

namespace tortie::doctor {
namespace {

bool has_bgp(const Inventory& inventory) { return inventory.value("network_backend").text() == "bird"; }

Entry no_bgp() { return {Level::ok, "There is no BGP: calico_network_backend is not bird."}; }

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

void apply_preflight(const Inventory& inventory, const Patient& patient, Report& report, Journal& journal) {
  ClusterFacts cluster = read_cluster_facts(inventory, patient.with_store, journal);
  cluster.type = patient.type;
  if (!cluster.calico) {
    report.version = {{Level::error, cluster.failure ? cluster.failure->what() : "It was not read."}};
  } else if (cluster.calico->is_running()) {
    report.version = {{Level::ok, fmt::format("Calico {} on {}.", cluster.calico->version, name_of(patient.type))}};
  } else {
    report.version = {{Level::error, "No calico-node has recorded a version in this datastore."}};
  }
  for (BrokenRule& rule : broken_rules(inventory, patient.located, cluster)) {
    if (rule.check == Check::version) {
      report.version = {{Level::error, std::move(rule.msg)}};
    } else {
      report.drift.push_back({rule.check == Check::advice ? Level::warning : Level::error, std::move(rule.msg)});
    }
  }
}

void compare_settings(const Inventory& inventory, const Patient& patient, Entries& drift, Journal& journal) {
  patient.with_store([&](Datastore& store) {
    Batch batch(store, patient.type, patient.deadline, journal);
    batch.add_in_order(
        read_changes({wanted_settings(inventory, &store, journal)}, State::present, UnknownFields::refuse));
    batch.run(BatchMode::check);
    for (const Outcome& outcome : batch.outcomes()) {
      if (is_write(outcome.step.action)) {
        drift.push_back(
            {Level::warning,
             fmt::format("{} {}. Run calico_config with --check --diff to see the change.", outcome.ref.label(),
                         outcome.step.action == Action::created ? "does not exist" : "differs from the inventory")});
      }
    }
  });
}

void compare_peerings(const Inventory& inventory, const topology::Resources& stored, Entries& drift, Journal& journal) {
  const PeeringGoal goal(cluster_hosts(inventory), peering_settings(inventory), journal);
  const PlannedPeerings planned = plan_peerings(goal, {.steps = {.peerings = true}, .known = &stored}, journal);
  const auto warn = [&](std::string text) { drift.push_back({Level::warning, std::move(text)}); };
  for (const Json& wanted : planned.definitions) {
    warn(fmt::format("{} {} is not as the inventory asks. Run calico_peering with --check --diff to see the change.",
                     text_at(wanted, {"kind"}), text_at(wanted, {"metadata", "name"})));
  }
  for (const std::string& lack : planned.pending) {
    warn(fmt::format("Even with those peerings, {}.", lack));
  }
  for (const std::string& name : planned.obsolete) {
    warn(fmt::format("The inventory no longer asks for BGPPeer {}. calico_peering_prune removes it.", name));
  }
  if (planned.stored_mesh != goal.settings().mesh) {
    warn(fmt::format("The mesh is {}, and the inventory says otherwise.", planned.stored_mesh ? "on" : "off"));
  }
}

void add_findings(Entries& entries, const std::string& preamble, topology::Findings findings) {
  std::ranges::stable_sort(findings, {}, &topology::Finding::severity);
  for (const topology::Finding& finding : findings) {
    entries.push_back(
        {level_of(finding.severity), fmt::format("{}{}: {}", preamble, name_of(finding.code), finding.msg)});
  }
}

Entries describe_topology(const topology::Survey& survey) {
  const Json summary = summarise(survey.topology);
  const std::string reflectors = join(summary.at("route_reflectors").get<Strings>(), ", ");
  const topology::Cluster& cluster = survey.topology.cluster;
  Entries entries = {
      {survey.findings.empty() ? Level::ok : Level::info,
       fmt::format("Nodes with BGP: {} of {}. Mesh: {}. Route reflectors: {}. Outside routers: {}. AS {}.",
                   summary.at("bgp_nodes").get<size_t>(), cluster.nodes.size(), cluster.mesh ? "on" : "off",
                   reflectors.empty() ? "none" : reflectors, summary.at("outside_routers").get<size_t>(),
                   cluster.as_number)}};
  add_findings(entries, "", survey.findings);
  return entries;
}

/// The peerings' drift and the topology, from one list of the Nodes.
void examine_bgp(const Inventory& inventory, const Patient& patient, Examination& found, Journal& journal) {
  Report& report = found.report;
  std::optional<topology::Resources> stored;
  report.topology.clear();
  attempt(report.topology, "", [&] { stored = patient.read_resources(); });
  constexpr std::string_view uncompared = "The peerings were not compared: ";
  if (stored) {
    attempt(report.drift, uncompared, [&] { compare_peerings(inventory, *stored, report.drift, journal); });
  } else {
    report.drift.push_back({Level::error, fmt::format("{}{}", uncompared, report.topology.front().text)});
  }
  if (!has_bgp(inventory)) {
    report.topology = {no_bgp()};
  } else if (stored) {
    const topology::Survey survey(std::move(*stored));
    report.topology = describe_topology(survey);
    report.diagram = draw(survey.topology);
    found.roster = bird::roster_of(survey);
  }
}

}  // namespace

Report unexamined(const Inventory& inventory, const std::string& reason) {
  const Entries unread = {{Level::warning, "Not checked: the datastore can't be read."}};
  return {.endpoints = {{Level::error, reason}},
          .version = unread,
          .certificates = unread,
          .drift = unread,
          .topology = has_bgp(inventory) ? unread : Entries{no_bgp()}};
}

Examination examine(const Inventory& inventory, const Patient& patient, Journal& journal) {
  Examination found{unexamined(inventory, "")};
  Report& report = found.report;
  const Readiness& readiness = patient.readiness;
  const bool readable =
      std::ranges::any_of(readiness.endpoints, [](const EndpointState& endpoint) { return !endpoint.failure; });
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
  attempt(report.drift,
          "Preflight's rules were not applied: ", [&] { apply_preflight(inventory, patient, report, journal); });
  attempt(report.drift,
          "The settings were not compared: ", [&] { compare_settings(inventory, patient, report.drift, journal); });
  examine_bgp(inventory, patient, found, journal);
  if (report.drift.empty()) {
    report.drift = {{Level::ok, "The settings, pools and peerings are as the inventory asks."}};
  }
  return found;
}

Entries describe_sessions(const std::string& host, const bird::Health& health, const std::string& shortfall) {
  // A large mesh would fill pages.
  constexpr size_t most = 10;
  size_t established = 0;
  Strings peers;
  for (const Json& session : health.sessions) {
    if (dig(session, {"established"}) == true && ++established <= most) {
      const std::string& node = text_at(session, {"peer_node"});
      const std::string& address = text_at(session, {"address"});
      peers.push_back(fmt::format("{}{}({}, {})", node, node.empty() ? "" : " ",
                                  address.empty() ? text_at(session, {"name"}) : address, text_at(session, {"type"})));
    }
  }
  Entries entries = {
      {health.findings.empty() ? Level::ok : Level::info,
       fmt::format("{}: {} of {} sessions are established{}{}{}.", host, established, health.sessions.size(),
                   peers.empty() ? "" : ": ", join(peers, ", "), established > most ? " and more" : "")}};
  if (!shortfall.empty()) {
    entries.push_back(
        {Level::warning, fmt::format("{}: not compared with the expected sessions: {}", host, shortfall)});
  }
  const topology::Findings listed = bird::abridged({.findings = health.findings}, most).findings;
  add_findings(entries, host + ": ", listed);
  if (const size_t more = health.findings.size() - listed.size(); more > 0) {
    entries.push_back({Level::info, fmt::format("{}: and {} of those kinds. calico_bgp_info lists them all.", host,
                                                topology::counted(more, "more finding"))});
  }
  return entries;
}

void add_hosts(Report& report, const Inventory& inventory, const Json& results, const Json& passed_over) {
  Entries described;
  for (const std::string& host : inventory.play()) {
    const Json& result = dig(results, {host});
    const bool answered = result.contains("entries");
    if (passed_over.contains(host)) {
      report.sessions.push_back({Level::error, failure_on(host, passed_over.at(host))});
    } else if (!answered && !is_bystander(inventory, host)) {
      report.sessions.push_back({Level::error, failure_on(host, result)});
    }
    std::ranges::move(entries_from(dig(result, {"entries"})), std::back_inserter(described));
  }
  for (const auto& tried : passed_over.items()) {
    if (!inventory.in_play(tried.key())) {
      report.sessions.push_back({Level::error, failure_on(tried.key(), tried.value())});
    }
  }
  std::ranges::move(described, std::back_inserter(report.sessions));
  if (!has_bgp(inventory)) {
    report.sessions.push_back(no_bgp());
  } else if (report.sessions.empty()) {
    report.sessions.push_back({Level::info, "Not checked: the play has none of the cluster's nodes."});
  }
}

bool is_fatal(const Inventory& inventory, const Report& report) {
  const std::string mildest = inventory.value("doctor_fail_on").one_of({"never", "error", "warning"});
  return (mildest != "never" && report.count(Level::error) > 0) ||
         (mildest == "warning" && report.count(Level::warning) > 0);
}

}  // namespace tortie::doctor
