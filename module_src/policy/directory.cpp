#include "policy/directory.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

Odds certainly(bool holds) { return Odds::at(holds ? Times::always() : Times()); }

/// The first address past a network, which wraps round for the last one.
Address address_after(const Network& network) {
  Address next = network.address;
  for (int bit = network.prefix - 1; bit >= 0; --bit) {
    uint8_t& byte = next.bytes.at(static_cast<size_t>(bit / 8));
    const auto mask = static_cast<uint8_t>(0x80U >> static_cast<unsigned>(bit % 8));
    byte ^= mask;
    if ((byte & mask) != 0) {
      break;
    }
  }
  return next;
}

Odds by_nets(const Party& party, const Place& place) {
  if (place.family == 0) {
    return party.nets.empty() && party.not_nets.empty() ? certainly(true) : Odds::unknown();
  }
  return certainly((party.nets.empty() || place.lists.contains(&party.nets)) && !place.lists.contains(&party.not_nets));
}

bool may_be_unread(const Party& party, const Place& place) {
  return place.family == 0 || (place.is_pod && !party.scope.is_global);
}

}  // namespace

Odds in_ranges(const std::vector<PortRange>& ranges, PortInPacket port) {
  // Sets of moments serve for ports too. The range is Linux's ip_local_port_range.
  const Times wanted = port ? Times::from(*port) - Times::from(*port + 1U) : Times::from(32768) - Times::from(61000);
  Times left = wanted;
  for (const PortRange& range : ranges) {
    left -= Times::from(range.first) - Times::from(range.last + 1U);
  }
  return left.empty() || left == wanted ? certainly(left.empty()) : Odds::unknown();
}

Directory::Directory(const Ruleset& rules) : rules_(rules) {
  const auto add = [&](const Member& member) {
    for (const Network& network : member.nets) {
      at(network).members.push_back(&member);
    }
  };
  std::ranges::for_each(rules.sets, add);
  for (const auto& [name, host] : rules.hosts) {
    std::ranges::for_each(host.endpoints, add);
    for (const Address& address : host.addresses) {
      at(alone(address)).is_host = true;
    }
  }
  for (const auto& [text, party] : rules.reader.parties()) {
    for (const std::vector<Network>* list : {&party.nets, &party.not_nets}) {
      for (const Network& network : *list) {
        at(network).lists.push_back(list);
      }
    }
  }
  for (const Network& pool : rules.pools) {
    at(pool).is_pool = true;
  }
}

Directory::Holders& Directory::at(const Network& network) {
  lengths_.emplace(network.address.family, network.prefix);
  return holders_[network];
}

Place& Directory::place_of(const std::optional<Address>& address) {
  if (!address) {
    return unknown_;
  }
  Place*& known = placed_[*address];
  if (known != nullptr) {
    return *known;
  }
  Place place{.family = address->family};
  bool is_host = false;
  for (const auto& [family, prefix] : lengths_) {
    const auto found = family == address->family ? holders_.find(Network{*address, prefix}.masked()) : holders_.end();
    if (found != holders_.end()) {
      std::ranges::copy(found->second.members, std::back_inserter(place.members));
      place.lists.insert(found->second.lists.begin(), found->second.lists.end());
      place.is_pod = place.is_pod || found->second.is_pool;
      is_host = is_host || found->second.is_host;
    }
  }
  place.is_pod = place.is_pod && !is_host;
  known = &places_.try_emplace({place.family, place.is_pod, place.members, place.lists}, place).first->second;
  return *known;
}

std::vector<Address> Directory::samples_of(const Network& range) const {
  std::vector<Address> samples{range.address};
  for (auto each = holders_.lower_bound(range); each != holders_.end() && range.contains(each->first); ++each) {
    for (const Address& edge : {each->first.address, address_after(each->first)}) {
      if (edge != samples.back() && range.contains(alone(edge))) {
        samples.push_back(edge);
      }
    }
  }
  return samples;
}

const Json& Directory::labels_of(const Member& member, const Scope& scope) {
  if (member.in_namespace.empty() || !scope.asks_namespace) {
    return member.labels;
  }
  if (!full_labels_.contains(&member)) {
    Json labels = member.labels;
    for (const auto& [key, value] :
         dig(rules_.history.stock.profile("kns." + member.in_namespace), {"labelsToApply"}).items()) {
      labels.emplace(key, value);
    }
    full_labels_[&member] = std::move(labels);
  }
  return full_labels_.at(&member);
}

bool Directory::selects(const Party& party, const Member& member) {
  if (!party.scope.is_set()) {
    return true;
  }
  const Json& labels = labels_of(member, party.scope);
  return party.scope.holds(labels) && !(party.not_selector && party.not_selector->matches(labels));
}

// Beside a selector, notSelector narrows it. Alone, it admits every address that is not selected, strangers' too.
Odds Directory::by_selectors(const Party& party, const Place& place) {
  const bool is_positive = party.scope.is_set();
  if (!is_positive && !party.not_selector) {
    return certainly(true);
  }
  Odds selected = may_be_unread(party, place) ? Odds::unknown() : Odds();
  for (const Member* member : place.members) {
    if (is_positive ? selects(party, *member) : party.not_selector->matches(labels_of(*member, party.scope))) {
      selected = selected | Odds::at(member->when);
    }
  }
  return is_positive ? selected : !selected;
}

Odds Directory::by_names(const Party& party, const Strings& names, int protocol, PortInPacket port,
                         const Place& place) {
  if (names.empty() || !port) {
    return {};
  }
  Odds named = may_be_unread(party, place) ? Odds::unknown() : Odds();
  const auto fits = [&](const NamedPort& each) {
    return each.port == *port && each.protocol == protocol && std::ranges::count(names, each.name) > 0;
  };
  for (const Member* member : place.members) {
    if (std::ranges::any_of(member->ports, fits) && selects(party, *member)) {
      named = named | Odds::at(member->when);
    }
  }
  return named;
}

const Odds* Directory::match(const Party& party, Place& place) {
  place.odds.resize(rules_.reader.parties().size());
  const Odds*& odds = place.odds[party.number];
  if (odds == nullptr) {
    const Odds within = by_nets(party, place);
    odds = kept(within.possible.empty() ? within : within & by_selectors(party, place));
  }
  return odds;
}

const Odds* Directory::either(const Odds* one, const Odds* other) {
  return one == other ? one : kept({one->sure & other->sure, one->possible | other->possible});
}

const Odds* Directory::match(const RuleEnd& end, int protocol, PortInPacket port, Place& place) {
  const auto among = [&](const Ports& ports) {
    return in_ranges(ports.ranges, port) | by_names(*end.party, ports.names, protocol, port, place);
  };
  return kept(*match(*end.party, place) & (end.ports.empty() ? certainly(true) : among(end.ports)) &
              !among(end.not_ports));
}

}  // namespace tortie::policy
