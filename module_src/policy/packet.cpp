#include "policy/packet.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

bool names_ports(const RuleEnd& end) { return !end.ports.names.empty() || !end.not_ports.names.empty(); }

/// Felix leaves a rule out for a family that one of its lists has nothing of, be it a list of exceptions.
bool suits_family(const Party& party, int family) {
  const auto has_family = [&](const std::vector<Network>& nets) {
    return nets.empty() || std::ranges::any_of(nets, [&](const Network& net) { return net.address.family == family; });
  };
  return has_family(party.nets) && has_family(party.not_nets);
}

/// What the numbers say. A name may yet match.
Odds by_numbers(const RuleEnd& end, PortInPacket port) {
  const bool is_open = end.ports.empty() || (port && !end.ports.names.empty());
  return (is_open ? Odds::at(Times::always()) : in_ranges(end.ports.ranges, port)) &
         !in_ranges(end.not_ports.ranges, port);
}

}  // namespace

Packet::Packet(const Ruleset& rules, const Traffic& traffic, bool reply)
    : direction(reply ? opposite(traffic.direction) : traffic.direction), is_reply(reply), traffic_(traffic) {
  (traffic.direction == Direction::ingress ? local_ : remote_).port = traffic.port;
  if (reply) {
    traffic_.icmp_type = traffic.protocol == icmp ? 0 : 129;
  }
  for (const Chain& chain : rules.chains) {
    std::vector<Candidate>& found = candidates_[&chain];
    for (size_t index = 0; index < chain.rules[direction].size(); ++index) {
      consider(chain.rules[direction][index], index, found);
    }
  }
}

size_t Packet::Side::add(const RuleEnd& end) {
  const auto [found, is_new] = places.try_emplace({end.party, names_ports(end) ? &end : nullptr}, checks.size());
  if (is_new) {
    checks.push_back(found->first);
  }
  return found->second;
}

bool Packet::is_rendered(const Rule& rule) const {
  const int family = traffic_.family;
  return (rule.family == 0 || rule.family == family) && suits_family(*rule.source.party, family) &&
         suits_family(*rule.destination.party, family);
}

bool Packet::fits_headers(const Rule& rule) const {
  const bool is_icmp = traffic_.protocol == (traffic_.family == 4 ? icmp : icmpv6);
  const auto is_that = [&](const IcmpMatch& match) {
    return is_icmp && match.type == traffic_.icmp_type && match.code.value_or(0) == 0;
  };
  const auto has_any_ports = [](const RuleEnd& end) { return !end.ports.empty() || !end.not_ports.empty(); };
  return rule.action != RuleAction::log && is_rendered(rule) &&
         rule.protocol.value_or(traffic_.protocol) == traffic_.protocol && rule.not_protocol != traffic_.protocol &&
         (!rule.icmp.type || is_that(rule.icmp)) && !is_that(rule.not_icmp) &&
         (has_ports(traffic_.protocol) || (!has_any_ports(rule.source) && !has_any_ports(rule.destination)));
}

void Packet::consider(const Rule& rule, size_t index, std::vector<Candidate>& candidates) {
  if (!fits_headers(rule)) {
    return;
  }
  const RuleEnd& own = direction == Direction::ingress ? rule.destination : rule.source;
  const RuleEnd& other = direction == Direction::ingress ? rule.source : rule.destination;
  const Odds ports = by_numbers(own, local_.port) & by_numbers(other, remote_.port);
  if (ports.possible.empty()) {
    return;
  }
  Doubt doubt = ports.sure.empty() ? Doubt::source_port : Doubt::none;
  if (own.has_service || other.has_service) {
    doubt = Doubt::service;
  } else if (rule.has_http) {
    doubt = Doubt::http;
  }
  candidates.push_back({&rule, index, doubt, local_.add(own), remote_.add(other)});
}

const Odds* Packet::match(Directory& directory, Place& place, const Side& side, const Check& check) const {
  return check.second == nullptr ? directory.match(*check.first, place)
                                 : directory.match(*check.second, traffic_.protocol, side.port, place);
}

std::vector<const Odds*> Packet::match_remote(Directory& directory, Place& place) const {
  std::vector<const Odds*> all;
  all.reserve(remote_.checks.size());
  for (const Check& check : remote_.checks) {
    all.push_back(match(directory, place, remote_, check));
  }
  return all;
}

const Odds* Packet::match_local(Directory& directory, Place& place, const Candidate& candidate) const {
  return match(directory, place, local_, local_.checks[candidate.local]);
}

Address solicited_group(const Address& address) {
  const auto& own = address.bytes;
  return {6, {0xff, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0xff, own[13], own[14], own[15]}};
}

}  // namespace tortie::policy
