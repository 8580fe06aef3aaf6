#include "inventory/firewall_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/kinds/rules.hpp"
#include "calico/ownership.hpp"
#include "findings/finding.hpp"
#include "inventory/firewall_rules.hpp"

namespace tortie::firewall {
namespace {

constexpr Edition enforced{false};
constexpr Edition staged{true};

bool is_ours(const Json& labels) { return text_at(labels, {owner_label}) == firewall_owner; }

/// As its own, or as that of the control plane.
bool is_label_of(const Edition& edition, std::string_view key) {
  return key.starts_with(edition.domain()) || key.starts_with("role." + edition.domain());
}

const policy::Endpoint* our_endpoint(const policy::Host& host) {
  const auto found = std::ranges::find_if(host.endpoints, [](const auto& each) { return is_ours(each.labels); });
  return found == host.endpoints.end() ? nullptr : &*found;
}

class FirewallPlanner {
 public:
  FirewallPlanner(const Inventory& inventory, const FirewallLists& lists, Datastore& store, Journal& journal)
      : inventory_(inventory),
        lists_(lists),
        journal_(journal),
        edition_{lists.state == FirewallState::staged},
        stock_(store),
        history_(stock_, {}),
        hosts_(policy::read_hosts(history_, unreadable_)),
        labels_(labels_by_host(inventory, lists, edition_)) {
    std::ranges::move(history_.unreadable(kinds::host_endpoint), std::back_inserter(unreadable_));
  }

  std::vector<std::vector<Change>> stages();

 private:
  void plan_endpoints();
  void plan_endpoint(const policy::Host& host, const std::string* member);
  [[nodiscard]] Json endpoint_for(const policy::Host& host, const std::string& member) const;
  void check_rivals(const policy::Host& host, const std::string& interface) const;
  void plan_leftovers(const Edition& edition);
  void require_readable() const;
  void warn_of_lists() const;
  void warn_of_other_policies() const;
  /// Nothing unless it is that member's turn.
  [[nodiscard]] std::optional<FirewallState> state_of(const std::string* member) const {
    const auto found = member == nullptr ? lists_.due.end() : lists_.due.find(*member);
    return found == lists_.due.end() ? std::nullopt : std::optional(found->second);
  }

  const Inventory& inventory_;
  const FirewallLists& lists_;
  Journal& journal_;
  const Edition edition_;
  policy::Stock stock_;
  const policy::History history_;
  std::vector<Unreadable> unreadable_;
  const policy::Hosts hosts_;
  const std::map<std::string, Strings> labels_;
  std::vector<Json> wanted_;
  /// Endpoints of hosts that aren't in this batch.
  std::vector<Json> relabelled_;
  std::vector<Json> unwanted_;
  /// The hosts that get their first endpoint of ours, with its labels.
  std::map<std::string, Json> newcomers_;
  /// The marks that some endpoint still has in the end.
  std::set<std::string> marks_;
};

void FirewallPlanner::check_rivals(const policy::Host& host, const std::string& interface) const {
  for (const policy::Endpoint& other : host.endpoints) {
    if (is_ours(other.labels)) {
      continue;
    }
    if (other.interface == interface) {
      const bool is_automatic = other.labels.contains("projectcalico.org/created-by");
      throw Error(
          ErrorKind::in_use,
          fmt::format("HostEndpoint {} is on the interface {} of {} already, and Felix uses only one there. {}, "
                      "or set calico_host_firewall_interface. Nothing was written.",
                      other.name, quote(interface), host.name,
                      is_automatic ? "Turn off autoCreate in the KubeControllersConfiguration" : "Delete it"));
    }
    if (!other.is_wildcard()) {
      journal_.warn(
          fmt::format("The firewall may not cover the interface of HostEndpoint {} on {}.", other.name, host.name));
    }
  }
}

Json FirewallPlanner::endpoint_for(const policy::Host& host, const std::string& member) const {
  const std::string& interface = lists_.interfaces.at(member);
  check_rivals(host, interface);
  const Json::array_t& known = policy::items_of(dig(host.node.back().spec(), {"interfaces"}));
  if (interface != "*" && !known.empty() &&
      std::ranges::none_of(known, [&](const Json& each) { return text_at(each, {"name"}) == interface; })) {
    journal_.warn(
        fmt::format("Node {} has no interface {}, so the firewall closes nothing there.", host.name, quote(interface)));
  }
  // The profile lets all through until a policy selects the endpoint.
  Json spec = {{"node", host.name}, {"interfaceName", interface}, {"profiles", {policy::allow_all_profile}}};
  // Nothing here knows the addresses of a named interface.
  for (const Address& address : interface == "*" ? own_addresses(host) : std::vector<Address>()) {
    spec["expectedIPs"].push_back(address.text());
  }
  return spec;
}

// `member` is null for a host that the inventory doesn't have.
void FirewallPlanner::plan_endpoint(const policy::Host& host, const std::string* member) {
  const policy::Endpoint* stored = our_endpoint(host);
  const std::optional<FirewallState> state = state_of(member);
  const Json bare = bare_definition(kinds::host_endpoint, stored != nullptr ? stored->name : host.name + "-firewall");
  // A machine that the inventory still has may only be getting its Node again.
  if (state == FirewallState::absent || (host.node.empty() && member == nullptr)) {
    if (stored != nullptr) {
      unwanted_.push_back(bare);
    }
    return;
  }
  Json labels = Json::object();
  const Json had = stored != nullptr ? stored->labels : Json::object();
  const bool is_written = state.has_value() && !host.node.empty();
  // A host outside the batch keeps its state, and follows its groups, since the policies are shared.
  if (member != nullptr && lists_.state != FirewallState::absent && (is_written || had.contains(edition_.mark()))) {
    for (const auto& [key, value] : had.items()) {
      if (is_label_of(edition_, key) || (is_written && is_label_of(staged, key))) {
        labels[key] = nullptr;
      }
    }
    for (const std::string& key : labels_.at(*member)) {
      labels[key] = "true";
    }
  }
  for (const Edition& each : {enforced, staged}) {
    if (!labels.value(each.mark(), dig(had, {each.mark()})).is_null()) {
      marks_.insert(each.mark());
    }
  }
  Json definition = bare;
  definition["metadata"]["labels"] = labels;
  // Staging must not move an enforced endpoint to another interface.
  if (is_written && !(edition_.is_staged && had.contains(enforced.mark()))) {
    definition["spec"] = endpoint_for(host, *member);
    wanted_.push_back(std::move(definition));
    if (stored == nullptr) {
      newcomers_[host.name] = labels;
    }
  } else if (!labels.empty()) {
    relabelled_.push_back(std::move(definition));
  }
}

void FirewallPlanner::plan_endpoints() {
  std::map<std::string, const std::string*> members;
  Strings missing;
  for (const std::string& member : inventory_.members) {
    const std::string node = inventory_.node_of(member);
    members[node] = &member;
    const auto host = hosts_.find(node);
    if (lists_.interfaces.contains(member) && (host == hosts_.end() || host->second.node.empty())) {
      missing.push_back(node);
    }
  }
  if (!missing.empty()) {
    journal_.warn(
        fmt::format("Calico has no Node {}, so the firewall is not put there. Run the role again once "
                    "calico-node has started.",
                    listing(missing)));
  }
  Strings strays;
  for (const auto& [name, host] : hosts_) {
    const auto member = members.find(name);
    plan_endpoint(host, member == members.end() ? nullptr : member->second);
    if (member == members.end() && !host.node.empty() && our_endpoint(host) != nullptr) {
      strays.push_back(name);
    }
  }
  if (!strays.empty() && lists_.state == FirewallState::absent) {
    journal_.warn(fmt::format(
        "The firewall stays on {}, which the inventory doesn't have. To take it off, delete the HostEndpoint "
        "NODE-firewall and run the role again.",
        listing(strays)));
  }
}

void FirewallPlanner::require_readable() const {
  const auto refuse = [](const Ref& ref, const Error& cause) {
    throw cause.about(fmt::format("{} can't be read, so the firewall might shut out what it names", ref.label()))
        .adding("Nothing was written.");
  };
  for (const Kind* kind : {&kinds::ip_pool, &kinds::bgp_peer, &kinds::bgp_configuration}) {
    for (const Unreadable& damaged : history_.unreadable(*kind)) {
      refuse(damaged.ref, damaged.cause);
    }
  }
  // The list of Nodes leaves a damaged one out, which then looks removed.
  for (const auto& [name, host] : hosts_) {
    const Ref ref{&kinds::node, name};
    try {
      if (host.node.empty() && our_endpoint(host) != nullptr) {
        stock_.store().get(ref);
      }
    } catch (const Error& error) {
      refuse(ref, error);
    }
  }
}

void FirewallPlanner::warn_of_lists() const {
  for (std::string& warning : undone_by_failsafes(lists_, history_, hosts_)) {
    journal_.warn(std::move(warning));
  }
  if (const Strings unknown = etcd_without_address(inventory_, hosts_); !unknown.empty()) {
    journal_.warn(fmt::format("The inventory has no address of {}, so the nodes don't admit etcd from there. Set ip.",
                              listing(unknown)));
  }
  for (const auto& [group, allowed] : lists_.allowed) {
    const Strings& hosts = lists_.groups.at(group);
    if (!hosts.empty() && std::ranges::none_of(hosts, [&](const auto& host) { return inventory_.is_member(host); })) {
      journal_.warn(fmt::format(
          "calico_host_firewall_allow.{} has no effect: only nodes get a firewall, and that group has none.", group));
    }
  }
}

/// The guard knows only the flows that every cluster needs, and such a policy can open ports as well as close them.
void FirewallPlanner::warn_of_other_policies() const {
  if (newcomers_.empty()) {
    return;
  }
  std::vector<Unreadable> left_to_guard;
  for (const policy::Era& era : history_.eras(kinds::global_network_policy)) {
    Strings selected;
    policy::read_era(era, left_to_guard, [&] {
      const policy::Scope scope = policy::scope_of_policy(era.spec());
      for (const auto& [name, labels] : newcomers_) {
        if (!is_ours(era.labels()) && scope.holds(labels)) {
          selected.push_back(name);
        }
      }
    });
    if (!selected.empty()) {
      journal_.warn(fmt::format(
          "{} selects the new endpoints, and so is enforced on {} too, even while the firewall is staged. If it is "
          "meant for pods, add has({}) to its selector.",
          era.ref.label(), listing(selected), policy::namespace_label));
    }
  }
}

/// The edition's policies and sets that are not wanted. An endpoint that can't be read may need them all.
void FirewallPlanner::plan_leftovers(const Edition& edition) {
  const bool is_rewritten = lists_.state != FirewallState::absent && edition.is_staged == edition_.is_staged;
  if (!unreadable_.empty() || (!is_rewritten && marks_.contains(edition.mark()))) {
    return;
  }
  const Kind& policies = edition.is_staged ? kinds::staged_global_network_policy : kinds::global_network_policy;
  for (const Kind* kind : {&policies, &kinds::global_network_set}) {
    for (const policy::Era& era : history_.eras(*kind)) {
      const std::string name = era.ref.name.substr(era.ref.name.starts_with("default.") ? sizeof "default." - 1 : 0);
      const auto is_it = [&](const Json& each) {
        return text_at(each, {"kind"}) == kind->name && text_at(each, {"metadata", "name"}) == name;
      };
      if (is_ours(era.labels()) && name.starts_with(staged.stem()) == edition.is_staged &&
          std::ranges::none_of(wanted_, is_it)) {
        unwanted_.push_back(bare_definition(*kind, era.ref.name));
      }
    }
  }
}

std::vector<std::vector<Change>> FirewallPlanner::stages() {
  if (lists_.state != FirewallState::absent) {
    require_readable();
    wanted_ = sets_and_policies(inventory_, lists_, edition_, history_, hosts_);
    warn_of_lists();
  }
  plan_endpoints();
  warn_of_other_policies();
  plan_leftovers(enforced);
  plan_leftovers(staged);
  if (!unreadable_.empty()) {
    journal_.warn(fmt::format("No policy or set is deleted, since {} can't be read and may need it.",
                              unreadable_.front().ref.label()));
  }
  std::map<int, std::vector<Change>> by_turn;
  const auto add = [&](const std::vector<Json>& definitions, State state) {
    std::vector<Change> changes = read_changes(definitions, state, UnknownFields::refuse);
    claim(changes, {std::string(firewall_owner)});
    for (Change& change : changes) {
      constexpr int all_writes = 1'000'000;
      const int rank = rules_of(*change.ref.kind).rank;
      by_turn[state == State::absent ? all_writes - rank : rank].push_back(std::move(change));
    }
  };
  add(wanted_, State::replaced);
  add(relabelled_, State::patched);
  add(unwanted_, State::absent);
  std::vector<std::vector<Change>> ordered;
  ordered.reserve(by_turn.size());
  for (auto& [turn, stage] : by_turn) {
    ordered.push_back(std::move(stage));
  }
  return ordered;
}

}  // namespace

std::vector<std::vector<Change>> plan(const Inventory& inventory, const FirewallLists& lists, Datastore& store,
                                      Journal& journal) {
  return FirewallPlanner(inventory, lists, store, journal).stages();
}

}  // namespace tortie::firewall
