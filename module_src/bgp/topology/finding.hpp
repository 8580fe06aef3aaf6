#pragma once

#include "findings/finding.hpp"

namespace tortie::topology {

using Code = FindingCode;
using tortie::counted;
using tortie::Finding;
using tortie::Findings;
using tortie::findings_from;
using tortie::listing;
using tortie::name_of;
using tortie::Severity;
using tortie::to_json;

/// The task that takes a Node out of every peering, as a sentence without its subject or full stop.
inline std::string repair_for(const std::string& node) {
  return "calico_node with name: " + node +
         " and unset: [ipv4_address, ipv6_address] takes it out of every peering without touching IPAM";
}

}  // namespace tortie::topology
