#include "inventory/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie {
namespace {

[[noreturn]] void refuse_document(std::string_view problem) {
  throw Error(ErrorKind::invalid_argument,
              fmt::format("inventory: {}. The collection's action plugin gathers it, so call this module through its "
                          "role.",
                          problem));
}

Strings host_names(const Json& list, std::string_view what) {
  if (!list.is_null() && !(list.is_array() && std::ranges::all_of(list, &Json::is_string))) {
    refuse_document(fmt::format("{} is not a list of hosts", what));
  }
  return list.is_null() ? Strings() : list.get<Strings>();
}

std::set<std::string> as_set(const Strings& names) { return {names.begin(), names.end()}; }

Strings hosts_in(const Json& document, const Strings& group_names) {
  Strings hosts;
  std::set<std::string> seen;
  for (const std::string& group : group_names) {
    for (std::string& host : host_names(dig(document, {"groups", group}), group)) {
      if (seen.insert(host).second) {
        hosts.push_back(std::move(host));
      }
    }
  }
  return hosts;
}

Strings first_not_empty(const Strings& preferred, const Strings& other) {
  return preferred.empty() ? other : preferred;
}

const std::string& named_host(const Json& document, std::string_view key) {
  const std::string& name = text_at(document, {key});
  if (name.empty()) {
    refuse_document(fmt::format("{} names no host", key));
  }
  return name;
}

const Json* member_of(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

std::map<std::string, std::string> texts_by_name(const Json& object) {
  std::map<std::string, std::string> texts;
  for (auto item = object.begin(); object.is_object() && item != object.end(); ++item) {
    texts.emplace(item.key(), text_at(*item, {}));
  }
  return texts;
}

}  // namespace

Inventory::Inventory(const Json& document, Journal& journal)
    : current(named_host(document, "current")),
      runs_on(named_host(document, "runs_on")),
      control_plane(hosts_in(document, groups::control_plane)),
      reflectors(hosts_in(document, groups::reflectors)),
      etcd(first_not_empty(hosts_in(document, groups::etcd), control_plane)),
      members(first_not_empty(hosts_in(document, groups::members), host_names(dig(document, {"play"}), "play"))),
      first(control_plane.empty() ? (members.empty() ? current : members.front()) : control_plane.front()),
      limited(dig(document, {"limited"}) == true),
      connection_given(dig(document, {"connection_given"}) == true),
      document_(document),
      journal_(journal),
      member_set_(as_set(members)),
      play_set_(as_set(host_names(dig(document, {"play"}), "play"))),
      batch_set_(as_set(host_names(dig(document, {"batch"}), "batch"))) {}

Strings Inventory::deciding_hosts(Scope scope) const {
  // A host outside the cluster, such as localhost or an etcd host, lacks the cluster's group variables.
  const bool outside = !is_member(current);
  if (scope == Scope::cluster && !control_plane.empty()) {
    return outside ? Strings{first, current} : Strings{first};
  }
  Strings hosts = scope == Scope::machine ? Strings{runs_on, current} : Strings{current};
  if (outside) {
    hosts.push_back(first);
  }
  return hosts;
}

Value Inventory::find(const Setting& setting, const Strings& variables, const Strings& hosts) const {
  const bool is_place = setting.scope == Scope::machine || setting.scope == Scope::address;
  Value found;
  for (const std::string& host : hosts) {
    const Json& entry = dig(document_, {"hosts", host});
    found.host = setting.scope == Scope::host || setting.scope == Scope::batch ? host : "";
    // A host outside the play has the play's values only where it has none of its own.
    for (const char* layer : {"values", "borrowed"}) {
      for (const std::string& variable : variables) {
        if (const Json* given = member_of(dig(entry, {layer}), variable)) {
          found.json = *given;
          found.variable = variable;
          found.is_set = true;
          return found;
        }
        if (!dig(entry, {"shared", variable}).is_null() && member_of(dig(entry, {"borrowed"}), variable) != nullptr) {
          break;  // The inventory gives the host this one too, so the later names don't count.
        }
        const Json& failure = dig(entry, {"unreadable", variable});
        if (failure.is_null() || is_place) {
          continue;
        }
        found.in_doubt = true;
        const std::string& undefined = text_at(failure, {"undefined"});
        const std::string sentence = fmt::format("{} can't be evaluated for host {}", variable, quote(host));
        if (undefined.empty() && (setting.scope != Scope::host || in_batch(host))) {
          throw Error(ErrorKind::invalid_argument, sentence + ". Print it with the debug module to see why.");
        }
        // Kubespray takes a host's own setting for unset when it names an undefined variable, and people rely on that.
        if (setting.scope != Scope::host) {
          journal_.warn(fmt::format("{}, and counts as unset: {}", sentence, excerpt(undefined)));
        }
      }
    }
  }
  found.json = Json::parse(setting.fallback);
  found.variable = setting.usual.empty() ? variables.back() : std::string(setting.usual);
  return found;
}

Value Inventory::value(std::string_view key) const {
  const Setting& setting = setting_named(key);
  return find(setting, split(setting.variables, ' '),
              setting.scope == Scope::host ? Strings{current} : deciding_hosts(setting.scope));
}

Value Inventory::checked(std::string_view key) const {
  const Setting& setting = setting_named(key);
  Strings hosts = deciding_hosts(Scope::cluster);
  if (!setting.checked_as.empty()) {
    Strings askers = deciding_hosts(Scope::run);
    askers.push_back(hosts.front());
    if (Value own = find(setting, {std::string(setting.checked_as)}, askers); own.is_set) {
      return own;
    }
  }
  return find(setting, split(setting.variables, ' '), hosts);
}

Value Inventory::value(std::string_view key, const std::string& host) const {
  const Setting& setting = setting_named(key);
  return find(setting, split(setting.variables, ' '), {host});
}

std::vector<Value> Inventory::every_value(std::string_view key, const std::string& host) const {
  const Setting& setting = setting_named(key);
  std::vector<Value> values;
  for (const std::string& variable : split(setting.variables, ' ')) {
    if (Value found = find(setting, {variable}, {host}); found.is_set) {
      values.push_back(std::move(found));
    }
  }
  return values;
}

std::string Inventory::node_of(const std::string& host, std::string_view key) const {
  for (const Value& name : every_value(key, host)) {
    // A name that the play gives its own hosts can't also be that of a host outside it.
    const bool borrowed = member_of(dig(document_, {"hosts", host, "borrowed"}), name.variable) != nullptr;
    if (!name.text().empty() &&
        !(borrowed && name.json == dig(document_, {"hosts", current, "values", name.variable}))) {
      return name.text();
    }
  }
  return host;
}

bool Inventory::comes_from_play(std::string_view key) const {
  const Json& from_play = dig(document_, {"from_play"});
  return std::find(from_play.begin(), from_play.end(), value(key).variable) != from_play.end();
}

bool Inventory::comes_from_task(std::string_view key) const {
  return !dig(document_, {"hosts", current, "from_tasks", value(key).variable}).is_null();
}

std::optional<std::string> Inventory::differing_variable(std::string_view key, const std::string& host) const {
  for (const std::string& variable : split(setting_named(key).variables, ' ')) {
    if (!dig(document_, {"hosts", host, "differs", variable}).is_null()) {
      return variable;
    }
  }
  return std::nullopt;
}

bool Inventory::is_yet_unknown(std::string_view key, const std::string& host) const {
  const auto only_set_here = [&](const std::string& variable) {
    return !dig(document_, {"hosts", current, "from_tasks", variable}).is_null() &&
           dig(document_, {"hosts", host, "from_tasks", variable}).is_null();
  };
  return !in_batch(host) &&
         (value(key, host).in_doubt ||
          (is_member(current) && std::ranges::any_of(split(setting_named(key).variables, ' '), only_set_here)));
}

std::optional<std::string> Inventory::stray_variable(std::string_view key) const {
  const bool stands_in = !in_batch(first) && (is_member(current) || std::ranges::count(etcd, current) > 0);
  if (!stands_in || control_plane.empty() || value(key, first).is_set) {
    return std::nullopt;
  }
  const Value own = value(key, current);
  return own.is_set ? std::make_optional(own.variable) : std::nullopt;
}

bool Inventory::sets_any(Scope scope) const {
  return std::ranges::any_of(
      all_settings(), [&](const Setting& setting) { return setting.scope == scope && value(setting.key).is_set; });
}

void Inventory::require_whole() const {
  if (!is_whole()) {
    refuse_document("it has only some of the hosts, and whole_inventory is needed");
  }
}

bool Inventory::is_from_outside() const {
  // Under --limit, a play on all hosts may be left with a bastion or an etcd host.
  const bool is_controller = current == "localhost" || (connection_given && !limited);
  return is_controller && std::ranges::none_of(play_set_, [&](const std::string& host) { return is_member(host); });
}

std::map<std::string, std::string> Inventory::variable_names() const {
  return texts_by_name(dig(document_, {"names", "variables"}));
}

std::map<std::string, std::string> Inventory::other_groups() const {
  return texts_by_name(dig(document_, {"names", "groups"}));
}

std::map<std::string, Strings> Inventory::every_group() const {
  std::map<std::string, Strings> found;
  for (const auto& [name, hosts] : dig(document_, {"every_group"}).items()) {
    found[name] = host_names(hosts, "every_group");
  }
  return found;
}

Strings Inventory::play() const { return host_names(dig(document_, {"play"}), "play"); }

Strings Inventory::hosts_of(const Strings& group_names) const { return hosts_in(document_, group_names); }

std::vector<const Json*> Inventory::notes(std::string_view topic) const {
  std::vector<const Json*> found;
  for (const Json& note : dig(document_, {"notes"})) {
    if (const Json& content = dig(note, {topic}); !content.is_null()) {
      found.push_back(&content);
    }
  }
  return found;
}

}  // namespace tortie
