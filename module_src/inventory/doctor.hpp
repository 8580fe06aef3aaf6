#pragma once

#include "bgp/bird/health.hpp"
#include "inventory/preflight.hpp"
#include "inventory/report.hpp"

namespace tortie::doctor {

/// The ways to a cluster whose endpoints have been probed.
struct Patient {
  DatastoreType type = DatastoreType::etcdv3;
  Located located;
  Readiness readiness;
  WithStore with_store;
  /// Called at most once.
  std::function<topology::Resources()> read_resources;
  Deadline deadline;
};

struct Examination {
  /// It lacks the hosts' sessions.
  Report report;
  /// The expected sessions, when there is BGP and they could be read.
  std::optional<bird::Roster> roster;
};

/// Only reads. What fails becomes an entry.
Examination examine(const Inventory& inventory, const Patient& patient, Journal& journal);
/// The report on a cluster whose endpoints could not even be probed.
Report unexamined(const Inventory& inventory, const std::string& reason);

/// One host's entries. `shortfall` says why its sessions were not compared, or is empty.
Entries describe_sessions(const std::string& host, const bird::Health& health, const std::string& shortfall);

/// Adds what each host of the play said. `results` has Ansible's result by host, and `passed_over` those of the hosts
/// that could not read the datastore.
void add_hosts(Report& report, const Inventory& inventory, const Json& results, const Json& passed_over);

/// Whether calico_doctor_fail_on makes the report a failure.
bool is_fatal(const Inventory& inventory, const Report& report);

}  // namespace tortie::doctor
