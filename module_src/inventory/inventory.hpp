#pragma once

#include <map>
#include <set>

#include "base/journal.hpp"
#include "findings/on_harm.hpp"
#include "inventory/value.hpp"
#include "inventory/variables.hpp"

namespace tortie {

/// A Kubespray inventory, as the action plugin gathered it for one task. docs/architecture.md has the document's form.
class Inventory {
 public:
  /// Keeps a reference to both. Throws `invalid_argument` when the document has another form.
  Inventory(const Json& document, Journal& journal);
  Inventory(Json&& document, Journal& journal) = delete;

  /// A setting, from the host whose value counts for its scope. For a host's own, that is `current`.
  [[nodiscard]] Value value(std::string_view key) const;
  /// What preflight holds the cluster against. For a host's own setting, it is the first control plane host's.
  [[nodiscard]] Value checked(std::string_view key) const;
  /// A host's own setting.
  [[nodiscard]] Value value(std::string_view key, const std::string& host) const;
  /// The values of all the variables of a host's own setting that are defined.
  [[nodiscard]] std::vector<Value> every_value(std::string_view key, const std::string& host) const;
  /// calico_on_harm.
  [[nodiscard]] OnHarm on_harm() const { return parse_on_harm(value("on_harm").one_of(on_harm_words)); }

  /// The name of a host's Node. `key` is the setting that names it.
  [[nodiscard]] std::string node_of(const std::string& host, std::string_view key = "node_name") const;
  /// Whether the play, and not the inventory, gives `current` this setting. Other plays may then give others theirs.
  [[nodiscard]] bool comes_from_play(std::string_view key) const;
  /// Whether set_fact or include_vars gave `current` this setting.
  [[nodiscard]] bool comes_from_task(std::string_view key) const;
  /// The variable of a cluster's setting in which a member differs from `first`. Nothing unless the module asked.
  [[nodiscard]] std::optional<std::string> differing_variable(std::string_view key, const std::string& host) const;
  /// Whether a host outside the batch may get another value in its own turn, from a fact or from a task.
  [[nodiscard]] bool is_yet_unknown(std::string_view key, const std::string& host) const;
  /// The variables of a cluster's setting that `current` has although the first control plane host has none.
  [[nodiscard]] std::optional<std::string> stray_variable(std::string_view key) const;
  /// Whether any variable of a setting with that scope is defined.
  [[nodiscard]] bool sets_any(Scope scope) const;
  /// Throws `internal` unless every member's own settings were gathered.
  void require_whole() const;
  [[nodiscard]] bool is_whole() const { return dig(document_, {"whole"}) == true; }
  /// Whether the play has no host of the cluster and acts for all of them, as one on the controller does.
  [[nodiscard]] bool is_from_outside() const;

  /// The names of the gathered hosts' variables, each with one host that has it. Empty unless the module asked.
  [[nodiscard]] std::map<std::string, std::string> variable_names() const;
  /// The groups that have hosts and are not Kubespray's, each with a host of it that is outside the cluster, or "".
  [[nodiscard]] std::map<std::string, std::string> other_groups() const;
  /// Each group with its hosts, those that Kubespray makes too. Empty unless the module asked.
  [[nodiscard]] std::map<std::string, Strings> every_group() const;

  [[nodiscard]] bool is_member(const std::string& host) const { return member_set_.contains(host); }
  [[nodiscard]] bool in_play(const std::string& host) const { return play_set_.contains(host); }
  [[nodiscard]] bool in_batch(const std::string& host) const { return batch_set_.contains(host); }
  [[nodiscard]] const std::set<std::string>& batch() const { return batch_set_; }
  /// In the play's order.
  [[nodiscard]] Strings play() const;
  /// The hosts of some groups as the inventory has them, each once.
  [[nodiscard]] Strings hosts_of(const Strings& group_names) const;
  /// What earlier tasks of this run have noted under `topic`, the oldest first.
  [[nodiscard]] std::vector<const Json*> notes(std::string_view topic) const;

  /// The host whose task it is, and the one where the module runs.
  const std::string current;
  const std::string runs_on;
  const Strings control_plane;
  const Strings reflectors;
  /// The group etcd, or else the control plane.
  const Strings etcd;
  /// The hosts of the cluster. In an inventory without Kubespray's groups, those of the play.
  const Strings members;
  /// The host whose variables describe the cluster.
  const std::string first;
  /// Whether the run has --limit.
  const bool limited;
  /// Whether calico_connection is set for `runs_on`. Its value is never in the document.
  const bool connection_given;

 private:
  [[nodiscard]] Value find(const Setting& setting, const Strings& variables, const Strings& hosts) const;
  [[nodiscard]] Strings deciding_hosts(Scope scope) const;

  const Json& document_;
  Journal& journal_;
  std::set<std::string> member_set_;
  std::set<std::string> play_set_;
  std::set<std::string> batch_set_;
};

}  // namespace tortie
