#include "policy/discovery.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

/// By their link, which is not known without an address.
using Links = std::map<std::optional<Network>, std::vector<Station>>;

Links links_of(const Need& need) {
  constexpr int usual_prefix = 64;
  Links links;
  for (const Station& station : need.stations) {
    if (station.interface == loopback_interface || station.host->endpoints.empty()) {
      continue;
    }
    if (station.address && station.address->family == 6) {
      const Network usual = Network{*station.address, usual_prefix}.masked();
      links[station.host->subnet_of(*station.address).value_or(usual)].push_back(station);
    } else if (!station.address && !need.is_for_anyone) {
      links[std::nullopt].push_back(station);
    }
  }
  return links;
}

/// The peers that are on the link. For any other a router stands in, which speaks from a link-local address.
std::vector<Network> neighbours_among(const std::set<Network>& peers, const std::optional<Network>& link) {
  std::vector<Network> neighbours;
  for (auto peer = link ? peers.lower_bound(*link) : peers.end(); peer != peers.end() && link->contains(*peer);
       ++peer) {
    neighbours.push_back(*peer);
  }
  if (neighbours.size() < peers.size()) {
    if (link && peers.begin()->contains(*link)) {
      neighbours.push_back(*link);
    }
    neighbours.push_back(*parse_network("fe80::/64"));
  }
  return neighbours;
}

}  // namespace

std::vector<Need> discovery_for(const std::vector<Need>& needs) {
  // Many needs are between the same hosts.
  std::map<std::vector<Network>, std::set<Station>> by_neighbours;
  for (const Need& need : needs) {
    std::set<Network> peers;
    std::ranges::copy_if(need.peers, std::inserter(peers, peers.end()),
                         [](const Network& peer) { return peer.address.family == 6; });
    for (const auto& [link, stations] : peers.empty() ? Links() : links_of(need)) {
      by_neighbours[neighbours_among(peers, link)].insert(stations.begin(), stations.end());
    }
  }
  std::vector<Need> found;
  for (const Direction way : directions) {
    for (const int message : {solicitation, advertisement}) {
      for (const auto& [neighbours, stations] : by_neighbours) {
        found.push_back({.what = "IPv6 neighbour discovery",
                         .direction = way,
                         .protocol = icmpv6,
                         .stations = {stations.begin(), stations.end()},
                         .peers = neighbours,
                         .with_itself = false,
                         .discovery = message});
      }
    }
  }
  return found;
}

}  // namespace tortie::policy
