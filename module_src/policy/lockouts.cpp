#include "policy/lockouts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie::policy {
namespace {

/// Blockages that one message can tell of.
struct Alike {
  Finding finding;
  /// Of the first.
  Need flow;
  std::string example;
  Decider by;
  std::set<const Need*> needs;
};

std::string text_of(const Network& network) {
  return network.address.family == 4 ? network.text() : fmt::format("'{}'", network.text());
}

/// The peers of some needs: a few as they are, and more as the least network that has them all.
std::vector<Network> peers_in_brief(const std::set<const Need*>& needs, int family) {
  constexpr size_t few = 6;
  std::set<Network> peers;
  for (const Need* need : needs) {
    std::ranges::copy_if(need->peers, std::inserter(peers, peers.end()),
                         [&](const Network& peer) { return peer.address.family == family; });
  }
  if (peers.size() <= few) {
    return {peers.begin(), peers.end()};
  }
  Network cover = *peers.begin();
  for (const Network& peer : peers) {
    while (!cover.contains(peer)) {
      cover = Network{cover.address, cover.prefix - 1}.masked();
    }
  }
  return {cover};
}

std::string allowing_rule(const Need& flow, const std::vector<Network>& peers) {
  Strings texts;
  std::ranges::transform(peers, std::back_inserter(texts), text_of);
  // Neighbour discovery also uses link-local and multicast addresses.
  const std::string nets =
      flow.is_for_anyone || flow.discovery != 0 ? "" : fmt::format("nets: [{}]", join(texts, ", "));
  Strings parts{"action: Allow", "protocol: " + protocol_name(flow.protocol)};
  Strings destination;
  if (!nets.empty()) {
    flow.direction == Direction::ingress ? parts.push_back(fmt::format("source: {{{}}}", nets))
                                         : destination.push_back(nets);
  }
  if (has_ports(flow.protocol)) {
    destination.push_back(fmt::format("ports: [{}]", flow.port));
  }
  if (!destination.empty()) {
    parts.push_back(fmt::format("destination: {{{}}}", join(destination, ", ")));
  }
  return fmt::format("{{{}}}", join(parts, ", "));
}

std::string remedy(const Alike& group) {
  const Decider& by = group.by;
  const Need& flow = group.flow;
  const std::string rule = allowing_rule(flow, peers_in_brief(group.needs, group.finding.families.front()));
  if (by.is_reply || (by.policy != nullptr && by.policy->stage == Stage::untracked)) {
    return fmt::format(
        "An untracked policy must allow both directions or neither. To keep the flow open, put {} first in the {} of "
        "an untracked policy, and the same with source and destination swapped first in its {}.",
        rule, name_of(flow.direction), name_of(opposite(flow.direction)));
  }
  if (by.policy != nullptr) {
    return fmt::format("To keep it open, put this rule first in the {} of GlobalNetworkPolicy {}: {}",
                       name_of(flow.direction), by.chain->name, rule);
  }
  if (by.chain != nullptr && by.chain->type == Chain::Type::tunnel) {
    return "To keep it open, add the source to externalNodesList in FelixConfiguration default.";
  }
  return fmt::format("To keep it open, give a GlobalNetworkPolicy that selects the endpoint this {} rule: {}",
                     name_of(flow.direction), rule);
}

std::string port_or_type(const Need& need) {
  if (need.discovery != 0) {
    return fmt::format(" of type {}", need.discovery);
  }
  return has_ports(need.protocol) ? fmt::format(" {}", need.port) : "";
}

std::string example_of(const Blockage& blockage, const Ruleset& rules, Blocked which) {
  const Need& need = blockage.need;
  std::string text = fmt::format(
      "On {}, {}{} {} {} {} by {}", blockage.station.host->name, protocol_name(need.protocol), port_or_type(need),
      need.direction == Direction::ingress ? "from" : "to",
      need.is_for_anyone ? "some addresses" : blockage.peer.text(),
      blockage.open_point != nullptr ? "may be denied" : (which == Blocked::now ? "is denied" : "would be denied"),
      describe(blockage.by));
  if (blockage.open_point != nullptr) {
    text += fmt::format(". That can't be decided, since {}", describe(*blockage.open_point, rules));
  }
  if (blockage.until) {
    text += fmt::format(". That lasts only from the write of {} to that of {}, so another order may do",
                        rules.history.write_before(blockage.from).change.ref.label(),
                        rules.history.write_before(*blockage.until).change.ref.label());
  }
  return text + ".";
}

Alike first_of(const Blockage& blockage, const Ruleset& rules, Blocked which) {
  const Need& need = blockage.need;
  const bool is_mere_doubt = which == Blocked::now && blockage.open_point != nullptr;
  Alike group{.finding = {.code = FindingCode::lockout,
                          .severity = is_mere_doubt ? Severity::warning : Severity::error,
                          .families = {blockage.peer.family}},
              .flow = {need.what,
                       need.direction,
                       need.protocol,
                       need.port,
                       {},
                       {},
                       need.is_for_anyone,
                       need.with_itself,
                       need.discovery},
              .example = example_of(blockage, rules, which),
              .by = blockage.by};
  std::vector<Ref>& objects = group.finding.objects;
  if (which == Blocked::newly) {
    objects.push_back(rules.history.write_before(blockage.from).change.ref);
  }
  if (blockage.by.policy != nullptr || blockage.by.endpoint != nullptr) {
    const Ref decides = blockage.by.policy != nullptr ? Ref{&kinds::global_network_policy, blockage.by.chain->name}
                                                      : Ref{&kinds::host_endpoint, blockage.by.endpoint->name};
    if (objects.empty() || objects.front().label() != decides.label()) {
      objects.push_back(decides);
    }
  }
  if (!objects.empty() && objects.front().kind == &kinds::node) {
    objects.erase(objects.begin());
  }
  return group;
}

Finding unreadable_policy(const Ruleset& rules, Blocked which) {
  Finding finding{.code = FindingCode::lockout,
                  .severity = which == Blocked::now ? Severity::warning : Severity::error};
  std::ranges::transform(rules.unreadable, std::back_inserter(finding.objects), &Unreadable::ref);
  finding.msg = fmt::format("What the hosts let through can't be decided, since {}. Mend or delete it.",
                            describe({.doubt = Doubt::unreadable}, rules));
  return finding;
}

}  // namespace

Findings lockouts(Ruleset& rules, const std::vector<Need>& needs, Blocked which) {
  std::vector<Alike> groups;
  std::map<std::string, size_t> places;
  each_blockage(rules, needs, which, [&](const Blockage& blockage) {
    const Need& need = blockage.need;
    const Decider& by = blockage.by;
    const std::string key =
        fmt::format("{} {} {} {} {} {} {} {} {} {}", need.what, name_of(need.direction), need.protocol, need.port,
                    blockage.peer.family, static_cast<int>(by.type), fmt::ptr(by.chain), by.index,
                    blockage.until.has_value(), blockage.open_point != nullptr);
    const auto [place, is_new] = places.try_emplace(key, groups.size());
    if (is_new) {
      groups.push_back(first_of(blockage, rules, which));
    }
    groups[place->second].finding.nodes.push_back(blockage.station.host->name);
    groups[place->second].needs.insert(&need);
  });
  Findings findings;
  if (!rules.unreadable.empty()) {
    findings.push_back(unreadable_policy(rules, which));
  }
  for (Alike& group : groups) {
    Strings& nodes = group.finding.nodes;
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    group.finding.msg = fmt::format("Host policy {} {} on {}. {} {}", which == Blocked::now ? "blocks" : "would block",
                                    group.flow.what, listing(nodes), group.example, remedy(group));
    findings.push_back(std::move(group.finding));
  }
  return findings;
}

}  // namespace tortie::policy
