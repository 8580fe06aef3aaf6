#include "policy/needs.hpp"

#include <algorithm>

#include "policy/far_ends.hpp"

namespace tortie::policy {
namespace {

/// Peers that fare alike.
struct PeerClass {
  Standing standing;
  std::vector<Address> members;
};

/// Where nothing can deny a peer that is any of these, none needs judging. A batch that writes every host's endpoint
/// makes a class of each, and so a judgement for each pair of hosts.
struct PeerGroup {
  Standing any;
  std::vector<PeerClass> classes;
};

struct Stop {
  Address peer;
  Decider by;
  std::optional<OpenPoint> open_point;
  Moment from;
  std::optional<Moment> until;
};

std::vector<PeerClass> classes_of(const Question& question, const Need& need) {
  std::map<Standing, std::vector<Address>> classes;
  std::map<const Place*, std::vector<Address>*> placed;
  for (const Network& range : need.peers) {
    if (range.address.family != question.traffic.family) {
      continue;
    }
    for (const Address& address : question.directory.samples_of(range)) {
      const Place& place = question.directory.place_of(question.in_packet(address));
      if (need.is_for_anyone && place.is_pod) {
        continue;
      }
      std::vector<Address>*& members = placed[&place];
      members = members != nullptr ? members : &classes[question.standing_of(address)];
      members->push_back(address);
    }
  }
  std::vector<PeerClass> listed;
  while (!classes.empty()) {
    auto taken = classes.extract(classes.begin());
    listed.push_back({std::move(taken.key()), std::move(taken.mapped())});
  }
  std::ranges::sort(listed, {}, &PeerClass::members);
  return listed;
}

std::vector<PeerGroup> grouped(std::vector<PeerClass> classes, Directory& directory) {
  constexpr size_t group_size = 32;
  std::vector<PeerGroup> groups;
  for (PeerClass& each : classes) {
    if (groups.empty() || groups.back().classes.size() == group_size) {
      groups.push_back({each.standing});
    }
    for (size_t packet = 0; packet < each.standing.size(); ++packet) {
      std::vector<const Odds*>& any = groups.back().any.at(packet);
      std::ranges::transform(any, each.standing.at(packet), any.begin(),
                             [&](const Odds* one, const Odds* other) { return directory.either(one, other); });
    }
    groups.back().classes.push_back(std::move(each));
  }
  return groups;
}

bool is_same_obstacle(const Decider& one, const Decider& other) {
  const auto name = [](const Decider& by) -> std::string_view {
    if (by.type == Decider::Type::end_of_tier) {
      return by.policy->tier;
    }
    return by.chain == nullptr ? std::string_view() : by.chain->name;
  };
  return one.type == other.type && name(one) == name(other) &&
         (one.endpoint == nullptr) == (other.endpoint == nullptr) &&
         (one.endpoint == nullptr || one.endpoint->name == other.endpoint->name);
}

/// When an ending counts. A flow that may have been blocked already is worse off once it surely is, or by something
/// new.
Times counting(const Ruling& ruling, const Ending& ending, Blocked which) {
  if (which == Blocked::now) {
    return ending.when;
  }
  const Times allowed = ruling.allowed();
  if (!allowed.has(0)) {
    return {};
  }
  const bool is_old = std::ranges::any_of(ruling.endings, [&](const Ending& old) {
    return !old.allowed && old.when.has(0) && is_same_obstacle(old.by, ending.by);
  });
  return is_old ? ending.when - allowed : ending.when;
}

std::optional<Stop> stop_in(const Ruling& ruling, Blocked which, Moment last) {
  Times blocked;
  const Ending* shown = nullptr;
  Moment shown_at = 0;
  for (const Ending& ending : ruling.endings) {
    const Times when = ending.allowed ? Times() : counting(ruling, ending, which);
    if (when.empty()) {
      continue;
    }
    if (blocked.empty() || (!blocked.lasts() && (when.lasts() || when.first() < shown_at))) {
      shown = &ending;
      shown_at = when.lasts() ? last : when.first();
    }
    blocked |= when;
  }
  if (shown == nullptr) {
    return std::nullopt;
  }
  const OpenPoint* point = ruling.allowed().has(shown_at) ? ruling.open_point_at(shown_at) : nullptr;
  return Stop{{},
              shown->by,
              point == nullptr ? std::nullopt : std::optional(*point),
              blocked.first(),
              blocked.lasts() ? std::nullopt : std::optional(blocked.end())};
}

std::optional<Stop> worst_stop(const Question& question, const Need& need, const Station& station,
                               const std::vector<PeerGroup>& groups, Blocked which, FarEnds& far_ends) {
  std::optional<Stop> worst;
  // The far end is asked last, as few flows get so far.
  const auto consider = [&](Gate& gate, const Standing& standing, const auto& open_peer) {
    std::optional<Stop> stop = stop_in(gate.judge(standing), which, question.rules.history.last());
    if (const auto peer = stop && (!worst || !stop->until) ? open_peer() : std::nullopt) {
      worst = std::move(stop);
      worst->peer = question.in_packet(*peer);
    }
    return worst && !worst->until;
  };
  Gate gate(question, station);
  for (const PeerGroup& group : groups) {
    if (std::ranges::all_of(gate.judge(group.any).endings, &Ending::allowed)) {
      continue;
    }
    for (const PeerClass& each : group.classes) {
      if (consider(gate, each.standing, [&] { return far_ends.open_among(each.members, station); })) {
        return worst;
      }
    }
  }
  const auto is_itself = [&](const Network& peer) { return station.address && peer == alone(*station.address); };
  if (need.with_itself && std::ranges::any_of(need.peers, is_itself)) {
    const Station inner{station.host, station.address, std::string(loopback_interface)};
    Gate loop(question, inner);
    consider(loop, question.standing_of(*station.address),
             [&] { return far_ends.is_open_to_itself(inner) ? station.address : std::nullopt; });
  }
  return worst;
}

Traffic traffic_of(const Need& need, int family) {
  return {.direction = need.direction,
          .family = family,
          .protocol = need.protocol,
          .port = need.port,
          .icmp_type = need.discovery == 0 ? echo_request(need.protocol) : need.discovery,
          .is_to_group = need.discovery == solicitation};
}

}  // namespace

void each_blockage(Ruleset& rules, const std::vector<Need>& needs, Blocked which,
                   const std::function<void(const Blockage& blockage)>& see) {
  Directory directory(rules);
  FarEnds far_ends(rules, directory);
  for (const int family : {4, 6}) {
    std::optional<Question> question;
    for (const Need& need : needs) {
      const auto is_concerned = [&](const Station& station) {
        return !station.host->endpoints.empty() && (!station.address || station.address->family == family);
      };
      if (std::ranges::none_of(need.stations, is_concerned)) {
        continue;
      }
      const Traffic traffic = traffic_of(need, family);
      if (!question || question->traffic != traffic) {
        question.emplace(rules, directory, traffic);
      }
      const std::vector<PeerGroup> groups = grouped(classes_of(*question, need), directory);
      const bool asks_far_end = which == Blocked::newly && need.discovery == 0 && !need.is_for_anyone;
      far_ends.turn_to(asks_far_end ? std::optional(traffic) : std::nullopt, need.stations);
      for (const Station& station : need.stations) {
        if (const auto stop =
                is_concerned(station) ? worst_stop(*question, need, station, groups, which, far_ends) : std::nullopt) {
          see({need, station, stop->peer, stop->by, stop->open_point ? &*stop->open_point : nullptr, stop->from,
               stop->until});
        }
      }
    }
  }
}

}  // namespace tortie::policy
