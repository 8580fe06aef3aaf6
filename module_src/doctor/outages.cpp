#include "doctor/outages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tortie::doctor {
namespace {

/// An outage, and who sees it.
struct Witness {
  const Sighting* seen;
  const bird::Outage* outage;

  [[nodiscard]] const std::string& here() const { return seen->node; }
  [[nodiscard]] std::string there() const { return outage->node.empty() ? outage->address.text() : outage->node; }
};

using Witnesses = std::vector<Witness>;

/// Gives each outage to one of its two ends: to a peer that did not answer, or else to the end with more outages.
std::map<std::string, Witnesses> by_culprit(const std::vector<Sighting>& sightings) {
  std::set<std::string> answered;
  Witnesses all;
  for (const Sighting& seen : sightings) {
    answered.insert(seen.node);
    for (const bird::Outage& outage : seen.outages) {
      all.push_back({&seen, &outage});
    }
  }
  std::map<std::string, size_t> outages;
  for (const Witness& witness : all) {
    if (answered.contains(witness.there())) {
      ++outages[witness.here()];
      ++outages[witness.there()];
    }
  }
  const auto weight = [&](const std::string& end) { return std::pair(outages[end], end); };
  std::map<std::string, Witnesses> culprits;
  for (const Witness& witness : all) {
    const std::string there = witness.there();
    const bool is_here = answered.contains(there) && weight(witness.here()) > weight(there);
    culprits[is_here ? witness.here() : there].push_back(witness);
  }
  return culprits;
}

std::optional<topology::Session> session_of(const topology::Topology& topology, const std::string& node,
                                            const std::optional<Address>& address) {
  if (const auto id = topology.cluster.find(node)) {
    for (const topology::Session& session : topology.peerings.sessions(*id)) {
      if (session.address == address) {
        return session;
      }
    }
  }
  return std::nullopt;
}

std::string source_of(const topology::Session& session) {
  return session.source == nullptr ? "The mesh" : session.source->ref().label();
}

/// Which setting expects which AS number, where the datastore says. BIRD doesn't tell the one that it was offered.
std::string explain_as_numbers(const Witness& witness, const topology::Topology& topology) {
  const auto ours = session_of(topology, witness.here(), witness.outage->address);
  if (!ours) {
    return "";
  }
  std::optional<topology::Session> theirs;
  if (const auto id = topology.cluster.find(witness.here()); id && ours->peer) {
    theirs = session_of(topology, witness.there(), topology.cluster.nodes[*id].address(ours->address.family));
  }
  std::string text = fmt::format(" {} has {} speak as AS {}, and expect AS {} of {}.", source_of(*ours), witness.here(),
                                 ours->local_as_number, ours->as_number, witness.there());
  if (theirs) {
    text += fmt::format(" {} has {} speak as AS {}, and expect AS {}.", source_of(*theirs), witness.there(),
                        theirs->local_as_number, theirs->as_number);
  }
  return text;
}

Entry describe_culprit(const std::string& culprit, const Witnesses& witnesses, const TopologySource& source) {
  std::set<std::string> others;
  for (const Witness& witness : witnesses) {
    others.insert(witness.here() == culprit ? witness.there() : witness.here());
  }
  const std::string partners =
      (others.size() > 1 ? fmt::format("{} nodes, ", others.size()) : "") + listing({others.begin(), others.end()});
  // The view from outside the culprit, with the most telling error.
  const auto rank = [&](const Witness& witness) {
    return std::pair(witness.here() != culprit, cause_of(*witness.outage));
  };
  const Witness& best = *std::ranges::max_element(witnesses, {}, rank);
  const bird::Outage& outage = *best.outage;
  if (outage.stale) {
    return {Level::error, fmt::format("stale_node: {} It is still a peer of {}.", stale_advice_for(outage), partners)};
  }
  const bird::Cause cause = cause_of(outage);
  const topology::Topology* topology =
      cause == bird::Cause::their_as || cause == bird::Cause::our_as ? source() : nullptr;
  return {Level::error,
          fmt::format("peer_down: {} has no established session with {}. BIRD on {} says: {}.{} {}",
                      best.here() == culprit ? culprit : outage.peer(), partners, best.seen->host, outage.symptom(),
                      topology == nullptr ? "" : explain_as_numbers(best, *topology), advice_for(outage, best.here()))};
}

}  // namespace

Entries describe_outages(const std::vector<Sighting>& sightings, const TopologySource& source) {
  constexpr size_t most_culprits = 50;
  Entries entries;
  for (const auto& [culprit, witnesses] : by_culprit(sightings)) {
    entries.push_back(describe_culprit(culprit, witnesses, source));
  }
  abridge(entries, most_culprits, "dead peer", "calico_bgp_info gives each host's.");
  return entries;
}

}  // namespace tortie::doctor
