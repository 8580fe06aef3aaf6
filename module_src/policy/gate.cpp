#include "policy/gate.hpp"

#include <algorithm>

namespace tortie::policy {
namespace {

Decider decider_at(const Packet& packet, Decider::Type type, const Endpoint* endpoint) {
  return {.type = type, .endpoint = endpoint, .direction = packet.direction, .is_reply = packet.is_reply};
}

void end_with(Ruling& ruling, bool allowed, Times when, const Decider& by) {
  if (!when.empty()) {
    ruling.endings.push_back({allowed, std::move(when), by});
  }
}

void end_half_tracked(Ruling& ruling, const Times& when, Decider by) {
  by.type = Decider::Type::half_tracked;
  end_with(ruling, false, when, by);
}

bool is_answered(const Traffic& traffic) {
  const bool is_icmp = traffic.protocol == icmp || traffic.protocol == icmpv6;
  return has_ports(traffic.protocol) || (is_icmp && traffic.icmp_type == echo_request(traffic.protocol));
}

std::optional<Address> own_address(const Traffic& traffic, const Station& station) {
  const bool is_group = traffic.is_to_group && traffic.direction == Direction::ingress && station.address;
  return is_group ? solicited_group(*station.address) : station.address;
}

}  // namespace

Question::Question(Ruleset& ruleset, Directory& addresses, const Traffic& asked)
    : rules(ruleset),
      directory(addresses),
      traffic(asked),
      request(ruleset, asked, false),
      reply(ruleset, asked, true) {}

Address Question::in_packet(const Address& peer) const {
  return traffic.is_to_group && traffic.direction == Direction::egress ? solicited_group(peer) : peer;
}

Standing Question::standing_of(const Address& peer) const {
  Place& place = directory.place_of(in_packet(peer));
  // Only untracked policy makes a reply meet any rule.
  return {request.match_remote(directory, place),
          rules.has_untracked ? reply.match_remote(directory, place) : std::vector<const Odds*>()};
}

Gate::Gate(const Question& question, const Station& station)
    : question_(question),
      station_(station),
      host_(*station.host),
      place_(question.directory.place_of(own_address(question.traffic, station))),
      tunnels_(station.interface == loopback_interface ? question.rules.felix.inner_tunnels()
                                                       : question.rules.felix.tunnels()),
      drops_invalid_(question.rules.has_untracked ? question.rules.felix.drops_invalid(host_) : Times()),
      uses_nftables_(question.rules.felix.uses_nftables(host_)) {
  for (Claim& claim : claims_on(station)) {
    Passage& passage = passages_.emplace_back(Passage{.claim = std::move(claim)});
    // Strangers' tunnels are dropped whatever else allows them. The nodes' own must yet pass the early policies.
    add_chain(question.request, {&tunnels_, Times::always()}, passage.claim.endpoint, passage.failsafes);
    for (Stretch& tunnels : passage.failsafes) {
      for (Test& test : tunnels.tests) {
        test.action = test.action == RuleAction::allow ? RuleAction::pass : test.action;
      }
    }
    if (passage.claim.endpoint != nullptr) {
      for (const TimedChain& ports : question.rules.felix.failsafes(host_, question.request.direction)) {
        add_chain(question.request, ports, passage.claim.endpoint, passage.failsafes);
      }
    }
  }
}

void Gate::add_tests(const Packet& packet, const Chain& chain, const Times& when, Decider by, Stretch& stretch) const {
  by.chain = &chain;
  for (const Candidate& candidate : packet.candidates(chain)) {
    const Odds& own = *packet.match_local(question_.directory, place_, candidate);
    Odds odds = own & Odds{candidate.doubt == Doubt::none ? when : Times(), when};
    if (!odds.possible.empty()) {
      by.index = candidate.index;
      const Doubt doubt = own.sure == own.possible ? Doubt::pod : Doubt::address;
      stretch.tests.push_back({std::move(odds), candidate.remote, candidate.rule->action,
                               candidate.doubt == Doubt::none ? doubt : candidate.doubt, by});
    }
  }
}

void Gate::add_chain(const Packet& packet, const TimedChain& timed, const Endpoint* endpoint, Course& course) const {
  Stretch stretch{.when = timed.when};
  add_tests(packet, *timed.chain, timed.when, decider_at(packet, Decider::Type::rule, endpoint), stretch);
  if (!stretch.tests.empty()) {
    course.push_back(std::move(stretch));
  }
}

// Gives the moments at which the endpoint has any such policy.
Times Gate::add_tiers(const Packet& packet, const Endpoint& endpoint, Stage stage, const Times& when,
                      Course& course) const {
  Times any;
  for (const Tier& tier : question_.rules.tiers) {
    Stretch stretch{.clears_mark = stage == Stage::normal};
    const Times active = tier.when & when;
    for (const Policy* policy : question_.rules.policies_of(endpoint)) {
      if (policy->stage != stage || !policy->governs[packet.direction] || policy->tier != tier.name) {
        continue;
      }
      Decider by = decider_at(packet, Decider::Type::rule, &endpoint);
      by.policy = policy;
      const Times applies = policy->when & active;
      add_tests(packet, *policy->chain, applies, by, stretch);
      if (Times alone = applies - stretch.when; !alone.empty()) {
        stretch.when |= alone;
        by.type = Decider::Type::end_of_tier;
        by.chain = policy->chain;
        if (stage == Stage::normal && !tier.passes) {
          stretch.last_words.push_back({false, std::move(alone), by});
        }
      }
    }
    any |= stretch.when;
    if (!stretch.when.empty()) {
      course.push_back(std::move(stretch));
    }
  }
  return any;
}

void Gate::add_profile(const Packet& packet, const Chain& profile, const Endpoint& endpoint, Course& course) const {
  const std::vector<Rule>& rules = profile.rules[packet.direction];
  const auto is_pass = [&](const Rule& rule) { return rule.action == RuleAction::pass && packet.is_rendered(rule); };
  const auto first_pass = static_cast<size_t>(std::ranges::find_if(rules, is_pass) - rules.begin());
  Stretch head{.when = Times::always()};
  add_tests(packet, profile, head.when, decider_at(packet, Decider::Type::rule, &endpoint), head);
  const auto rest = std::ranges::find_if(head.tests, [&](const Test& test) { return test.by.index >= first_pass; });
  Stretch tail{.when = head.when, .tests = {rest, head.tests.end()}, .is_skipped_if_marked = true};
  head.tests.erase(rest, head.tests.end());
  course.push_back(std::move(head));
  course.push_back(std::move(tail));
}

void Gate::add_profiles(const Packet& packet, const Endpoint& endpoint, Course& course) const {
  Decider last = decider_at(packet, Decider::Type::default_deny, &endpoint);
  for (size_t index = 0; index < endpoint.profiles.size(); ++index) {
    const Chain* profile = question_.rules.profile(endpoint.profiles[index]);
    if (profile == nullptr) {
      last.type = Decider::Type::missing_profile;
      last.index = index;
      break;
    }
    add_profile(packet, *profile, endpoint, course);
  }
  course.push_back({.when = Times::always(), .last_words = {{false, Times::always(), last}}});
}

Gate::Way Gate::way_of(const Packet& packet, const Endpoint* endpoint) const {
  Way way;
  if (endpoint != nullptr) {
    const Times has_own = add_tiers(packet, *endpoint, Stage::pre_dnat, Times::always(), way.tracked);
    if (!endpoint->is_wildcard()) {
      // Felix has no untracked policy on `*`. Its pre-DNAT policy covers the interfaces that have none of their own.
      add_tiers(packet, *endpoint, Stage::untracked, Times::always(), way.untracked);
      for (const Claim& wildcard : wildcards_of(host_, Times::always() - has_own)) {
        if (wildcard.endpoint != nullptr) {
          add_tiers(packet, *wildcard.endpoint, Stage::pre_dnat, wildcard.when, way.tracked);
        }
      }
    }
  }
  add_chain(packet, {&tunnels_, Times::always()}, endpoint, way.tracked);
  if (endpoint == nullptr) {
    const Ending free{true, Times::always(), decider_at(packet, Decider::Type::unprotected, nullptr)};
    way.tracked.push_back({.when = Times::always(), .last_words = {free}});
  } else {
    add_chain(packet, {&question_.rules.felix.never_tracked(), uses_nftables_}, endpoint, way.tracked);
    add_tiers(packet, *endpoint, Stage::normal, Times::always(), way.tracked);
    add_profiles(packet, *endpoint, way.tracked);
  }
  return way;
}

Times Gate::walk(const Course& course, Times open, const std::vector<const Odds*>& peer, Ruling& ruling) {
  Odds marked;
  for (auto stretch = course.begin(); stretch != course.end() && !open.empty(); ++stretch) {
    Times here = open & stretch->when;
    open -= here;
    if (stretch->is_skipped_if_marked) {
      open |= here & marked.possible;
      here -= marked.sure;
    } else if (stretch->clears_mark && !marked.possible.empty()) {
      marked = marked & !Odds::at(here);
    }
    for (auto test = stretch->tests.begin(); test != stretch->tests.end() && !here.empty(); ++test) {
      const Odds& remote = *peer[test->remote];
      if (remote.possible.empty()) {
        continue;
      }
      const Times hit = here & test->odds.possible & remote.possible;
      const Times sure = hit & test->odds.sure & remote.sure;
      if (sure != hit) {
        ruling.open_points.push_back({test->doubt, hit - sure, test->by});
      }
      if (test->action == RuleAction::pass) {
        open |= hit;
        marked = stretch->clears_mark || stretch->is_skipped_if_marked ? marked | Odds{sure, hit} : marked;
      } else {
        end_with(ruling, test->action == RuleAction::allow, hit, test->by);
      }
      here -= sure;
    }
    for (const Ending& last : stretch->last_words) {
      end_with(ruling, last.allowed, here & last.when, last.by);
    }
    if (stretch->last_words.empty()) {
      open |= here;
    }
  }
  return open;
}

// The kernel follows a TCP connection only if it sees both directions, or neither. It takes a UDP reply to an untracked
// request for a new flow.
void Gate::judge_reply(const Way& way, const Ending& request, bool is_tracked, const Standing& peer,
                       Ruling& ruling) const {
  const int protocol = question_.traffic.protocol;
  // The invalid packets are those of the tracked direction.
  const Direction invalid_way = (is_tracked ? question_.request : question_.reply).direction;
  const Times unchecked = invalid_way == Direction::egress ? uses_nftables_ : Times();
  const Times strict = protocol == udp ? Times() : drops_invalid_ - unchecked;
  Ruling back;
  const Times tracked = walk(way.untracked, request.when, peer[1], back);
  const size_t untracked_endings = back.endings.size();
  if (is_tracked) {
    end_with(ruling, true, tracked, request.by);
  } else {
    end_half_tracked(ruling, tracked & strict, request.by);
    // The kernel picks a connection up from its later packets, but an echo reply has none.
    const Times slips_out = has_ports(protocol) ? Times() : tracked & unchecked;
    end_with(ruling, true, slips_out, request.by);
    walk(way.tracked, tracked - strict - slips_out, peer[1], back);
  }
  for (size_t index = 0; index < back.endings.size(); ++index) {
    const Ending& ending = back.endings[index];
    const bool is_one_way = ending.allowed && index < untracked_endings && is_tracked && has_ports(protocol);
    const Times invalid = is_one_way ? ending.when & strict : Times();
    end_half_tracked(ruling, invalid, ending.by);
    end_with(ruling, ending.allowed, ending.when - invalid, ending.allowed ? request.by : ending.by);
  }
  std::ranges::move(back.open_points, std::back_inserter(ruling.open_points));
}

// The kernel decides on tracking as a packet leaves, so one end decides for the request and the other for the reply.
Times Gate::tracked_at_other_end(const Passage& passage, const Times& when) const {
  if (station_.interface != loopback_interface || !station_.address || question_.traffic.protocol != tcp) {
    return {};
  }
  Traffic seen = question_.traffic;
  seen.direction = opposite(seen.direction);
  const Question mirrored(question_.rules, question_.directory, seen);
  const Gate other(mirrored, station_);
  const Standing itself = mirrored.standing_of(*station_.address);
  const Times strict = (when & drops_invalid_) - uses_nftables_;
  Ruling unused;
  const auto place = static_cast<size_t>(&passage - passages_.data());
  const Times open = walk(other.passages_.at(place).failsafes, strict, itself[0], unused);
  const Course untracked = other.way_of(mirrored.request, passage.claim.endpoint).untracked;
  return (strict - open) | walk(untracked, open, itself[0], unused);
}

Ruling Gate::judge(const Standing& peer) {
  Ruling ruling;
  // A tunnel's way back is a flow of its own.
  const bool has_reply =
      question_.rules.has_untracked && is_answered(question_.traffic) && question_.request.candidates(tunnels_).empty();
  for (Passage& passage : passages_) {
    const Claim& claim = passage.claim;
    const Times open = walk(passage.failsafes, claim.when, peer[0], ruling);
    if (open.empty()) {
      continue;
    }
    if (!claim.is_sure) {
      ruling.open_points.push_back({Doubt::interface, open, {.endpoint = claim.endpoint}});
    }
    if (!passage.ways) {
      passage.ways = {way_of(question_.request, claim.endpoint),
                      has_reply ? way_of(question_.reply, claim.endpoint) : Way()};
    }
    const auto& [there, back] = *passage.ways;
    Ruling first;
    Ruling& request = has_reply ? first : ruling;
    const Times tracked = walk(there.untracked, open, peer[0], request);
    const size_t untracked_endings = first.endings.size();
    walk(there.tracked, tracked, peer[0], request);
    std::ranges::move(first.open_points, std::back_inserter(ruling.open_points));
    for (size_t index = 0; index < first.endings.size(); ++index) {
      Ending& ending = first.endings[index];
      if (!ending.allowed) {
        ruling.endings.push_back(ending);
        continue;
      }
      const bool is_tracked = index >= untracked_endings;
      const Times lopsided = is_tracked ? Times() : tracked_at_other_end(passage, ending.when);
      end_half_tracked(ruling, lopsided, ending.by);
      ending.when -= lopsided;
      judge_reply(back, ending, is_tracked, peer, ruling);
    }
  }
  return ruling;
}

}  // namespace tortie::policy
