#include "policy/far_ends.hpp"

#include <algorithm>

namespace tortie::policy {

FarEnds::FarEnds(Ruleset& rules, Directory& directory) : rules_(rules), directory_(directory) {
  for (const auto& [name, host] : rules.hosts) {
    for (const Address& address : host.addresses) {
      if (const auto [owner, is_new] = owners_.emplace(address, &host); !is_new) {
        owner->second = nullptr;
      }
    }
  }
}

void FarEnds::turn_to(const std::optional<Traffic>& traffic, std::span<const Station> stations) {
  traffic_ = traffic;
  if (traffic_) {
    traffic_->direction = opposite(traffic_->direction);
  }
  stations_ = stations;
  standings_.clear();
  numbers_.clear();
  open_.clear();
}

const Question& FarEnds::question() {
  if (!question_ || question_->traffic != *traffic_) {
    question_.emplace(rules_, directory_, *traffic_);
  }
  return *question_;
}

void FarEnds::sort_stations() {
  for (const Station& station : stations_) {
    if (station.address && station.address->family == traffic_->family) {
      const auto known = standings_.try_emplace(question().standing_of(*station.address), standings_.size()).first;
      numbers_[*station.address] = known->second;
    }
  }
}

FarEnds::Open FarEnds::search(const std::vector<Address>& peers) {
  Open open(standings_.size());
  size_t lacking = 2 * open.size();
  for (auto peer = peers.begin(); peer != peers.end() && lacking > 0; ++peer) {
    std::optional<Gate> gate;
    if (const auto owner = owners_.find(*peer); owner != owners_.end() && owner->second != nullptr) {
      gate.emplace(question(), Station{owner->second, *peer});
    }
    for (const auto& [standing, number] : standings_) {
      std::vector<Address>& found = open[number];
      if (found.size() < 2 && std::ranges::count(found, *peer) == 0 &&
          (!gate || gate->judge(standing).allowed().has(0))) {
        found.push_back(*peer);
        --lacking;
      }
    }
  }
  return open;
}

std::optional<Address> FarEnds::open_among(const std::vector<Address>& peers, const Station& station) {
  const auto other_in = [&](const std::vector<Address>& addresses) {
    const auto found = std::ranges::find_if(addresses, [&](const Address& one) { return one != station.address; });
    return found == addresses.end() ? std::nullopt : std::optional(*found);
  };
  if (station.interface == loopback_interface) {
    return is_open_to_itself(station) ? std::optional(peers.front()) : std::nullopt;
  }
  if (!traffic_ || !station.address) {
    return other_in(peers);
  }
  if (numbers_.empty()) {
    sort_stations();
  }
  const auto [open, is_new] = open_.try_emplace(&peers);
  if (is_new) {
    open->second = search(peers);
  }
  return other_in(open->second.at(numbers_.at(*station.address)));
}

bool FarEnds::is_open_to_itself(const Station& station) {
  return !traffic_ || !station.address ||
         Gate(question(), station).judge(question().standing_of(*station.address)).allowed().has(0);
}

}  // namespace tortie::policy
