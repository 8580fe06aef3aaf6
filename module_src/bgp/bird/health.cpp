#include "bgp/bird/health.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace tortie::bird {
namespace {

using topology::Code;
using topology::Finding;
using topology::listing;
using topology::Severity;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

bool is_established(const Json& session) { return dig(session, {"established"}) == true; }

/// Pods' sessions come and go, and those of a custom template can't be expected.
bool is_calicos(const Protocol& protocol) { return protocol.address && protocol.type != "local_workload"; }

/// Peers, for one finding about them all.
struct Peers {
  Strings nodes;
  Strings labels;
  bool any_counts = false;
};

/// The assessment of one daemon.
class Assessor {
 public:
  Assessor(const Daemon& daemon, const Expectation& expectation, const Demand& demand, Health& health)
      : daemon_(daemon), expectation_(expectation), demand_(demand), health_(health) {
    std::ranges::copy_if(expectation.sessions, std::inserter(expected_, expected_.end()),
                         [&](const auto& session) { return session.address.family == daemon.family; });
    for (const Protocol& protocol : daemon.protocols) {
      if (protocol.address && protocol.established()) {
        established_.insert(*protocol.address);
      }
    }
  }

  void run() {
    if (daemon_.failure) {
      check_silence();
      return;
    }
    list_sessions();
    const bool none_up = std::ranges::none_of(daemon_.protocols, [&](const Protocol& protocol) {
      return counts(protocol) && established_.contains(*protocol.address);
    });
    const bool each_matters = demand_.level != Demand::Level::any || none_up;
    const bool withheld = is_withholding();
    check_stale_peers(each_matters, withheld);
    if (withheld) {
      report_restart();
    }
    check_states(each_matters);
    check_missing(each_matters);
    check_unknown();
  }

 private:
  [[nodiscard]] const Expectation::Holder& holder(const std::optional<Address>& address) const {
    static const Expectation::Holder nobody;
    const auto found = address ? expectation_.holders.find(*address) : expectation_.holders.end();
    return found == expectation_.holders.end() ? nobody : found->second;
  }

  [[nodiscard]] std::string label(const Address& address) const {
    const std::string& name = holder(address).name;
    return name.empty() ? address.text() : fmt::format("{} ({})", name, address.text());
  }

  [[nodiscard]] Outage outage_of(const Protocol& protocol) const {
    const auto& [name, stale] = holder(protocol.address);
    return {*protocol.address, name, stale, protocol.state, protocol.error};
  }

  [[nodiscard]] Strings nodes_at(const Address& address) const {
    return holder(address).name.empty() ? Strings() : Strings{holder(address).name};
  }

  [[nodiscard]] bool counts(const Expectation::Session& session) const {
    const auto names_it = [&](const std::string& entry) {
      return (!entry.empty() && entry == holder(session.address).name) || parse_address(entry) == session.address;
    };
    return (demand_.types.empty() || std::ranges::count(demand_.types, session.type) > 0) &&
           std::ranges::none_of(demand_.ignored, names_it);
  }

  [[nodiscard]] bool counts(const Protocol& protocol) const {
    return is_calicos(protocol) && counts({*protocol.address, protocol.type});
  }

  /// BIRD lets one protocol talk to a neighbour, and keeps any other idle.
  [[nodiscard]] bool is_spare(const Protocol& protocol) const {
    return protocol.state == "Idle" && protocol.error.empty() && established_.contains(*protocol.address);
  }

  void add(Peers& peers, const Expectation::Session& session) const {
    std::ranges::copy(nodes_at(session.address), std::back_inserter(peers.nodes));
    peers.labels.push_back(label(session.address));
    peers.any_counts = peers.any_counts || counts(session);
  }

  void report(Finding finding, bool is_obstacle) {
    finding.families = {daemon_.family};
    if (is_obstacle) {
      health_.obstacles.push_back(finding.msg);
    }
    health_.findings.push_back(std::move(finding));
  }

  void list_sessions() {
    for (const Protocol& protocol : daemon_.protocols) {
      health_.sessions.push_back({{"name", protocol.name},
                                  {"address", protocol.address ? Json(protocol.address->text()) : Json()},
                                  {"peer_node", text_or_null(holder(protocol.address).name)},
                                  {"type", protocol.type},
                                  {"state", protocol.state},
                                  {"protocol_state", protocol.protocol_state},
                                  {"established", protocol.established()},
                                  {"since", protocol.since},
                                  {"error", text_or_null(protocol.error)}});
    }
  }

  void check_silence() {
    // calico-node runs both daemons, but nothing is lost with one that has no work.
    const bool needed = expectation_.node.empty()
                            ? daemon_.present
                            : std::ranges::any_of(expected_, [&](const auto& session) { return counts(session); });
    if (needed || daemon_.present) {
      report({Code::bird_unreachable, needed ? Severity::error : Severity::warning, {}, daemon_.failure->what()},
             needed);
    }
    check_missing(false);
  }

  [[nodiscard]] bool is_withholding() const {
    return daemon_.status.graceful_restart || std::ranges::any_of(daemon_.protocols, [](const Protocol& protocol) {
             return protocol.protocol_state == "wait";
           });
  }

  void report_restart() {
    health_.graceful_restart = true;
    Peers late;
    for (const Protocol& protocol : daemon_.protocols) {
      if (protocol.established() || protocol.state == "Down") {
        continue;
      }
      if (protocol.address) {
        add(late, {*protocol.address, protocol.type});
      } else {
        late.labels.push_back(excerpt(protocol.name));
      }
    }
    const auto& seconds = daemon_.status.seconds_left;
    report({Code::graceful_restart, Severity::error, late.nodes,
            fmt::format("BIRD has restarted, and withholds its IPv{} routes{}, even from Established peers, {}",
                        daemon_.family, seconds ? fmt::format(" for up to {} s more", *seconds) : "",
                        late.labels.empty() ? "until each has sent all of its own. Wait."
                                            : fmt::format("while it waits for {}. Bring each back, or take it out of "
                                                          "the peerings.",
                                                          listing(late.labels)))},
           true);
  }

  void check_stale_peers(bool each_matters, bool withheld) {
    std::set<std::string> seen;
    for (const Protocol& protocol : daemon_.protocols) {
      const auto& [name, stale] = holder(protocol.address);
      if (stale && !established_.contains(*protocol.address) && seen.insert(name).second) {
        report({Code::stale_node, Severity::error, {name}, stale_advice_for(outage_of(protocol))},
               withheld || (each_matters && counts(protocol)));
      }
    }
  }

  void check_states(bool each_matters) {
    for (const Protocol& protocol : daemon_.protocols) {
      if (!is_calicos(protocol)) {
        continue;
      }
      const Address& address = *protocol.address;
      if (is_spare(protocol)) {
        report({Code::duplicate_session, Severity::warning, nodes_at(address),
                fmt::format("BIRD has two sessions to {}, and keeps {} idle. After a restart it will withhold routes "
                            "while it waits for that one. Remove one of the peerings.",
                            label(address), protocol.name)},
               false);
      } else if (!protocol.established()) {
        const Outage& outage = health_.outages.emplace_back(outage_of(protocol));
        report({Code::peer_down, Severity::error, nodes_at(address),
                fmt::format("The session with {} is not established: {}. {}", outage.peer(), outage.symptom(),
                            outage.stale ? "Its Node is stale." : advice_for(outage, "this node"))},
               each_matters && counts(protocol));
      } else if (protocol.protocol_state == "feed" && demand_.level != Demand::Level::any && counts(protocol)) {
        health_.obstacles.push_back(fmt::format("BIRD is still sending its routes to {}.", label(address)));
      }
    }
  }

  void check_missing(bool each_matters) {
    std::set<Expectation::Session> missing = expected_;
    for (const Protocol& protocol : daemon_.protocols) {
      if (protocol.address) {
        missing.erase({*protocol.address, protocol.type});
      }
    }
    Peers peers;
    for (const auto& session : missing) {
      add(peers, session);
    }
    if (!missing.empty()) {
      report({Code::missing_session, Severity::error, peers.nodes,
              fmt::format("BIRD lacks the expected session with {}. confd is behind, or cut off from the datastore: "
                          "if that lasts, read calico-node's log on this host.",
                          listing(peers.labels))},
             each_matters && peers.any_counts);
    }
  }

  void check_unknown() {
    Peers peers;
    for (const Protocol& protocol : daemon_.protocols) {
      if (protocol.type == "other") {
        peers.labels.push_back(excerpt(protocol.name));
      } else if (!expectation_.node.empty() && is_calicos(protocol) &&
                 !expected_.contains({*protocol.address, protocol.type})) {
        add(peers, {*protocol.address, protocol.type});
      }
    }
    if (!peers.labels.empty()) {
      report({Code::unknown_peer, Severity::warning, peers.nodes,
              fmt::format("BIRD has a session with {} that the datastore doesn't ask for. confd is behind, is cut off "
                          "from the datastore, or has a custom template: if that lasts, read calico-node's log on this "
                          "host.",
                          listing(peers.labels))},
             demand_.level == Demand::Level::exact && peers.any_counts);
    }
  }

  const Daemon& daemon_;
  const Expectation& expectation_;
  const Demand& demand_;
  Health& health_;
  std::set<Expectation::Session> expected_;
  std::set<Address> established_;
};

}  // namespace

Health assess(const std::vector<Daemon>& daemons, const Expectation& expectation, const Demand& demand) {
  Health health{.findings = expectation.isolation};
  if (!demand.ignores_isolation) {
    std::ranges::transform(expectation.isolation, std::back_inserter(health.obstacles), &Finding::msg);
  }
  for (const Daemon& daemon : daemons) {
    Assessor(daemon, expectation, demand, health).run();
  }
  if (expectation.node.empty()) {
    const auto has_sessions = [](const Daemon& daemon) { return std::ranges::any_of(daemon.protocols, is_calicos); };
    if (std::ranges::none_of(daemons, has_sessions)) {
      health.obstacles.emplace_back("BIRD has no sessions, and only the datastore can tell whether that is right.");
    } else if (demand.level == Demand::Level::exact) {
      health.obstacles.emplace_back("Only the datastore can tell which sessions are expected.");
    }
  }
  return health;
}

Json summarise(const Health& health) {
  return {{"sessions", health.sessions.size()},
          {"established", std::count_if(health.sessions.begin(), health.sessions.end(), is_established)},
          {"errors", std::ranges::count(health.findings, Severity::error, &Finding::severity)},
          {"warnings", std::ranges::count(health.findings, Severity::warning, &Finding::severity)}};
}

Health abridged(Health health, size_t most) {
  auto& sessions = health.sessions.get_ref<Json::array_t&>();
  std::stable_partition(sessions.begin(), sessions.end(), std::not_fn(is_established));
  sessions.resize(std::min(sessions.size(), most));

  std::map<Code, size_t> seen;
  topology::Findings kept;
  for (Finding& finding : health.findings) {
    if (++seen[finding.code] <= most) {
      finding.nodes.resize(std::min(finding.nodes.size(), most));
      kept.push_back(std::move(finding));
    }
  }
  health.findings = std::move(kept);
  return health;
}

}  // namespace tortie::bird
