#pragma once

#include "policy/felix.hpp"

namespace tortie::policy {

/// Where in a packet's way a policy is applied.
enum class Stage { untracked, pre_dnat, normal };

/// A GlobalNetworkPolicy, for as long as it stays as it is. No other kind of policy is enforced on a host.
struct Policy {
  const Chain* chain = nullptr;
  Times when;
  Stage stage = Stage::normal;
  BothWays<bool> governs;
  Scope scope;
  std::string tier;
  double order = 0;
  /// Decides between equal orders.
  std::string rank;
};

struct Tier {
  std::string name;
  Times when;
  double order = 0;
  bool passes = false;
  /// Felix puts the policies of a tier that doesn't exist last.
  bool is_missing = false;
};

/// All that decides what Felix lets into and out of a host, at every moment of a history.
class Ruleset {
 public:
  /// Throws when a kind can't be listed.
  explicit Ruleset(const History& source);
  Ruleset(const Ruleset&) = delete;
  Ruleset& operator=(const Ruleset&) = delete;

  /// The policies that select an endpoint, in their order.
  const std::vector<const Policy*>& policies_of(const Endpoint& endpoint);
  /// Null for one that doesn't exist, which denies everything.
  [[nodiscard]] const Chain* profile(const std::string& name) const { return profiles_.at(name); }

  const History& history;
  /// What is there in the end, and can't be understood.
  std::vector<Unreadable> unreadable;
  RuleReader reader;
  std::deque<Chain> chains;
  const Hosts hosts;
  const FelixRules felix;
  /// In their order.
  std::vector<Tier> tiers;
  std::vector<Member> sets;
  std::vector<Network> pools;
  bool has_untracked = false;

 private:
  void read_policies();
  void read_tiers();
  void read_sets();
  void read_profiles();

  std::vector<Policy> policies_;
  std::map<std::string, const Chain*> profiles_;
  std::map<const Endpoint*, std::vector<const Policy*>> selected_;
};

/// Whether a write can change what some host lets through.
bool concerns_hosts(const PlannedWrite& write);

}  // namespace tortie::policy
