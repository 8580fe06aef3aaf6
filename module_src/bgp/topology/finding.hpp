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

/// The tasks that deal with the Node of a machine that is gone, as a sentence without its full stop.
inline std::string repair_for(const std::string& node) {
  return "the role calico_remove_node with calico_remove_node_name: " + node +
         " removes it and frees its addresses, and calico_node with name: " + node +
         " and unset: [ipv4_address, ipv6_address] takes it out of every peering without touching IPAM";
}

}  // namespace tortie::topology
