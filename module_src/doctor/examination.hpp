#pragma once

#include "doctor/sessions.hpp"
#include "guard/sight.hpp"
#include "inventory/preflight.hpp"

namespace tortie::doctor {

/// The ways to a cluster whose endpoints have been probed.
struct Patient {
  DatastoreType type = DatastoreType::etcdv3;
  Located located;
  Readiness readiness;
  WithStore with_store;
  /// Called at most once.
  std::function<topology::Resources()> read_resources;
  guard::Sight::OpenKubernetes open_kubernetes;
  Deadline deadline;
};

struct Examination {
  /// It lacks the hosts' sessions.
  Report report;
  /// Whether the nodes run BIRD. Nothing when neither the inventory nor the cluster says.
  std::optional<bool> has_bgp;
  /// The expected sessions, when there is BGP and they could be read.
  std::optional<bird::Roster> roster;
};

/// Only reads. What fails becomes an entry.
Examination examine(const Inventory& inventory, const Patient& patient, Journal& journal);
/// The report on a cluster whose endpoints could not even be probed.
Examination unexamined(const Inventory& inventory, const std::string& reason);

/// What the play's hosts said of their BIRD.
struct Rounds {
  std::optional<bool> has_bgp;
  /// Ansible's result, by host.
  const Json& results;
  /// Those of the hosts that could not read the datastore.
  const Json& passed_over;
};

void add_hosts(Report& report, const Inventory& inventory, const Rounds& rounds, const TopologySource& source);

/// Whether calico_doctor_fail_on makes the report a failure.
bool is_fatal(const Inventory& inventory, const Report& report);

}  // namespace tortie::doctor
