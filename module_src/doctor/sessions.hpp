#pragma once

#include <functional>

#include "bgp/bird/health.hpp"
#include "doctor/report.hpp"

namespace tortie::doctor {

/// What one host's BIRD says.
struct Sighting {
  std::string host;
  std::string node;
  size_t sessions = 0;
  size_t established = 0;
  /// The first few that are established.
  Strings peers;
  /// Why its sessions were not compared with the expected ones, or "".
  std::string shortfall;
  std::vector<bird::Outage> outages;
  /// Those that no outage tells.
  Findings findings;
};

Sighting sighting_of(std::string host, std::string node, const bird::Health& health, std::string shortfall);

/// As a parcel.
std::string write_sighting(const Sighting& sighting);
/// The reverse. Throws `invalid_argument` for any other text.
Sighting read_sighting(std::string_view text);

/// Gives the cluster's topology, or null when it can't be read.
using TopologySource = std::function<const topology::Topology*()>;

/// One entry for each fault, however many hosts see it. The topology is asked for only to explain an AS number.
Entries describe_sessions(const std::vector<Sighting>& sightings, const TopologySource& source);

}  // namespace tortie::doctor
