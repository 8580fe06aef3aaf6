#include "policy/ruling.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie::policy {
namespace {

std::string_view kind_behind(const Chain& chain) {
  switch (chain.type) {
    case Chain::Type::policy:
      return kinds::global_network_policy.name;
    case Chain::Type::profile:
      return "Profile";
    default:
      return kinds::felix_configuration.name;
  }
}

std::string_view type_word_of(const Decider& decider) {
  constexpr auto of_chains = std::to_array<std::string_view>({"policy", "profile", "failsafe", "tunnel", "nftables"});
  constexpr auto others = std::to_array<std::string_view>(
      {"no_endpoint", "", "end_of_tier", "missing_profile", "default_deny", "half_tracked"});
  return decider.type == Decider::Type::rule ? of_chains.at(static_cast<size_t>(decider.chain->type))
                                             : others.at(static_cast<size_t>(decider.type));
}

std::string describe_rule(const Decider& decider) {
  const Chain& chain = *decider.chain;
  if (chain.type == Chain::Type::tunnel) {
    return "Felix's own rule for the cluster's tunnels";
  }
  if (chain.type == Chain::Type::nftables) {
    return "Felix's nftables rules, which apply no policy to an outgoing packet that the kernel doesn't track";
  }
  if (chain.type == Chain::Type::failsafe) {
    return chain.name.empty() ? "Felix's default failsafe ports"
                              : fmt::format("{}[{}] of FelixConfiguration {}", failsafe_field(decider.direction),
                                            decider.index, chain.name);
  }
  constexpr auto stages = std::to_array<std::string_view>({"the untracked ", "the pre-DNAT ", ""});
  return fmt::format("{}[{}] of {}{} {}", name_of(decider.direction), decider.index,
                     decider.policy == nullptr ? "" : stages.at(static_cast<size_t>(decider.policy->stage)),
                     kind_behind(chain), chain.name);
}

std::string describe_plainly(const Decider& decider) {
  switch (decider.type) {
    case Decider::Type::unprotected:
      return "no HostEndpoint being on that interface";
    case Decider::Type::rule:
      return describe_rule(decider);
    case Decider::Type::end_of_tier:
      return fmt::format("the end of tier {}, whose policies select HostEndpoint {} and have no {} rule for it",
                         decider.policy->tier, decider.endpoint->name, name_of(decider.direction));
    case Decider::Type::missing_profile:
      return fmt::format("Profile {}, which HostEndpoint {} names and which does not exist",
                         decider.endpoint->profiles.at(decider.index), decider.endpoint->name);
    case Decider::Type::default_deny:
      return fmt::format("the default of HostEndpoint {}, which denies what no policy or profile allows",
                         decider.endpoint->name);
    case Decider::Type::half_tracked:
      return fmt::format("{}, which leaves only one direction of the connection untracked", describe_rule(decider));
  }
  return "";
}

}  // namespace

Times Ruling::allowed() const {
  Times times;
  for (const Ending& ending : endings) {
    if (ending.allowed) {
      times |= ending.when;
    }
  }
  return times;
}

const Ending* Ruling::ending_at(Moment moment, bool is_allowed) const {
  const auto found = std::ranges::find_if(
      endings, [&](const Ending& ending) { return ending.allowed == is_allowed && ending.when.has(moment); });
  return found == endings.end() ? nullptr : &*found;
}

const OpenPoint* Ruling::open_point_at(Moment moment) const {
  const auto found = std::ranges::find_if(open_points, [&](const OpenPoint& point) { return point.when.has(moment); });
  return found == open_points.end() ? nullptr : &*found;
}

std::string describe(const Decider& decider) {
  const bool is_of_reply = decider.is_reply && decider.type != Decider::Type::half_tracked;
  return describe_plainly(decider) + (is_of_reply ? ", on the replies" : "");
}

Json to_json(const Decider& decider) {
  Json shown = {{"type", type_word_of(decider)}, {"msg", describe(decider)}};
  if (decider.endpoint != nullptr) {
    shown["endpoint"] = decider.endpoint->name;
  }
  if (decider.policy != nullptr) {
    constexpr auto stages = std::to_array<std::string_view>({"untracked", "pre_dnat", "normal"});
    shown["tier"] = decider.policy->tier;
    shown["stage"] = stages.at(static_cast<size_t>(decider.policy->stage));
  }
  if (decider.type == Decider::Type::end_of_tier) {
    shown.update({{"kind", kinds::tier.name}, {"name", decider.policy->tier}});
  } else if (decider.type == Decider::Type::missing_profile) {
    shown.update({{"kind", "Profile"}, {"name", decider.endpoint->profiles.at(decider.index)}});
  } else if (decider.chain != nullptr && !decider.chain->name.empty()) {
    const bool is_failsafe = decider.chain->type == Chain::Type::failsafe;
    const std::string_view list = is_failsafe ? failsafe_field(decider.direction) : name_of(decider.direction);
    shown.update({{"kind", kind_behind(*decider.chain)},
                  {"name", decider.chain->name},
                  {"rule", fmt::format("{}[{}]", list, decider.index)}});
  }
  return shown;
}

std::string describe(const OpenPoint& point, const Ruleset& rules) {
  switch (point.doubt) {
    case Doubt::service:
      return describe_rule(point.at) + " matches a Service, whose addresses are not read";
    case Doubt::http:
      return describe_rule(point.at) + " matches HTTP requests";
    case Doubt::source_port:
      return describe_rule(point.at) + " matches only some of the ports 32768 to 60999, of which the client picks one";
    case Doubt::pod:
      return describe_rule(point.at) + " selects by label or port name, and the peer may be a pod";
    case Doubt::address:
      return describe_rule(point.at) + " matches the host's own address, which is not known";
    case Doubt::interface:
      return fmt::format("nothing tells whether the flow uses the interface of HostEndpoint {}",
                         point.at.endpoint->name);
    case Doubt::unreadable:
      return fmt::format("{} can't be read ({})", rules.unreadable.front().ref.label(),
                         rules.unreadable.front().cause.what());
    case Doubt::none:
      break;
  }
  return "";
}

}  // namespace tortie::policy
