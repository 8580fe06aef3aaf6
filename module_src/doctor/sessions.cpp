#include "doctor/sessions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ansible/parcel.hpp"
#include "doctor/outages.hpp"

namespace tortie::doctor {
namespace {

/// A large mesh would fill pages.
constexpr size_t most_listed = 10;
/// The controller keeps every host's result, and a mesh has hosts squared sessions.
constexpr size_t most_outages = 100;

size_t count_at(const Json& object, std::string_view key) {
  const Json& value = dig(object, {key});
  return value.is_number_unsigned() ? value.get<size_t>() : 0;
}

Entry summary_of(const Sighting& seen) {
  return {seen.established == seen.sessions && seen.findings.empty() ? Level::ok : Level::info,
          fmt::format("{}: {} of {} sessions are established{}{}{}.", seen.host, seen.established, seen.sessions,
                      seen.peers.empty() ? "" : ": ", join(seen.peers, ", "),
                      seen.established > seen.peers.size() ? " and more" : "")};
}

Entries summaries_of(const std::vector<Sighting>& sightings) {
  Entries entries;
  std::ranges::transform(sightings, std::back_inserter(entries), summary_of);
  if (entries.size() <= most_listed) {
    return entries;
  }
  size_t sessions = 0;
  size_t established = 0;
  for (const Sighting& seen : sightings) {
    sessions += seen.sessions;
    established += seen.established;
  }
  return {{std::ranges::max(entries, {}, &Entry::level).level,
           fmt::format("{} hosts answered: {} of their {} sessions are established.", sightings.size(), established,
                       sessions)}};
}

/// Hosts that say the very same share an entry.
Entries other_faults(const std::vector<Sighting>& sightings) {
  using Fault = std::pair<Level, std::string>;
  std::map<std::string_view, std::map<Fault, Strings>> by_code;
  for (const Sighting& seen : sightings) {
    if (!seen.shortfall.empty()) {
      by_code["not compared with the expected sessions"][{Level::warning, seen.shortfall}].push_back(seen.host);
    }
    for (const Finding& finding : seen.findings) {
      by_code[name_of(finding.code)][{level_of(finding.severity), finding.msg}].push_back(seen.host);
    }
  }
  Entries entries;
  for (const auto& [code, faults] : by_code) {
    Entries alike;
    for (const auto& [fault, hosts] : faults) {
      alike.push_back({fault.first, fmt::format("{}: {}: {}", listing(hosts), code, fault.second)});
    }
    abridge(alike, most_listed, "finding", fmt::format("calico_bgp_info gives each host's {}.", code));
    std::ranges::move(alike, std::back_inserter(entries));
  }
  return entries;
}

}  // namespace

Sighting sighting_of(std::string host, std::string node, const bird::Health& health, std::string shortfall) {
  Sighting seen{.host = std::move(host),
                .node = std::move(node),
                .sessions = health.sessions.size(),
                .shortfall = std::move(shortfall),
                .outages = health.outages};
  seen.outages.resize(std::min(seen.outages.size(), most_outages));
  for (const Json& session : health.sessions) {
    if (dig(session, {"established"}) == true && ++seen.established <= most_listed) {
      const std::string& peer = text_at(session, {"peer_node"});
      const std::string& address = text_at(session, {"address"});
      seen.peers.push_back(fmt::format("{}{}({}, {})", peer, peer.empty() ? "" : " ",
                                       address.empty() ? text_at(session, {"name"}) : address,
                                       text_at(session, {"type"})));
    }
  }
  seen.findings = bird::abridged({.findings = health.findings}, most_listed).findings;
  std::erase_if(seen.findings, [](const Finding& finding) {
    return finding.code == FindingCode::peer_down || finding.code == FindingCode::stale_node;
  });
  return seen;
}

std::string write_sighting(const Sighting& sighting) {
  Json outages = Json::array();
  for (const auto& [address, node, stale, state, error] : sighting.outages) {
    outages.push_back(
        {{"address", address.text()}, {"node", node}, {"stale", stale}, {"state", state}, {"error", error}});
  }
  return as_parcel({{"host", sighting.host},
                    {"node", sighting.node},
                    {"sessions", sighting.sessions},
                    {"established", sighting.established},
                    {"peers", sighting.peers},
                    {"shortfall", sighting.shortfall},
                    {"outages", std::move(outages)},
                    {"findings", tortie::to_json(sighting.findings)}});
}

Sighting read_sighting(std::string_view text) {
  const Json given = open_parcel(text, "sighting");
  Sighting seen{.host = text_at(given, {"host"}),
                .node = text_at(given, {"node"}),
                .sessions = count_at(given, "sessions"),
                .established = count_at(given, "established"),
                .shortfall = text_at(given, {"shortfall"}),
                .findings = findings_from(dig(given, {"findings"}))};
  for (const Json& peer : dig(given, {"peers"})) {
    seen.peers.push_back(text_at(peer, {}));
  }
  for (const Json& outage : dig(given, {"outages"})) {
    if (const auto address = parse_address(text_at(outage, {"address"}))) {
      seen.outages.push_back({*address, text_at(outage, {"node"}), dig(outage, {"stale"}) == true,
                              text_at(outage, {"state"}), text_at(outage, {"error"})});
    }
  }
  return seen;
}

Entries describe_sessions(const std::vector<Sighting>& sightings, const TopologySource& source) {
  Entries entries = describe_outages(sightings, source);
  std::ranges::move(other_faults(sightings), std::back_inserter(entries));
  std::ranges::move(summaries_of(sightings), std::back_inserter(entries));
  return entries;
}

}  // namespace tortie::doctor
