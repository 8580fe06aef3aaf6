#include "bgp/topology/harm.hpp"

#include <algorithm>
#include <set>

#include "bgp/topology/assumptions.hpp"

namespace tortie::topology {
namespace {

using NameSet = std::set<std::string>;

/// Who has whose routes in one address family, for all nodes and not only the sample.
class Reach {
 public:
  Reach(const Topology& topology, int family)
      : topology_(topology), family_(family), isolated_(topology.classes.all().size()) {
    for (const Vertex& vertex : topology.graph(family).vertices) {
      isolated_[topology.classes.number_of(vertex.node)] = vertex.is_isolated();
    }
  }

  /// Nothing for a node that has no address in the family.
  [[nodiscard]] std::optional<NodeId> find(const std::string& name) const {
    const auto id = topology_.cluster.find(name);
    return id && topology_.cluster.nodes[*id].address(family_) ? id : std::nullopt;
  }

  [[nodiscard]] std::optional<size_t> class_of(std::optional<NodeId> id) const {
    return id ? std::optional(topology_.classes.number_of(*id)) : std::nullopt;
  }

  [[nodiscard]] bool is_isolated(std::optional<size_t> number) const { return number && isolated_[*number]; }

  /// Whether a node of one class lacks the routes of a different node, of the same or another class. Never so of a
  /// node that isn't there.
  [[nodiscard]] bool lacks(std::optional<size_t> listener, std::optional<size_t> origin) const {
    if (is_isolated(listener) || is_isolated(origin)) {
      return true;
    }
    const auto& partition = topology_.partition(family_);
    if (!partition || !listener || !origin) {
      return false;
    }
    const std::vector<NodeSet>& classes = topology_.classes.all();
    const auto found = partition->lacking.find(classes[*origin].front());
    return found != partition->lacking.end() && found->second[classes[*listener][listener == origin ? 1 : 0]];
  }

 private:
  const Topology& topology_;
  int family_;
  std::vector<bool> isolated_;
};

/// Those of `nodes` that are at either end of a route which has gone.
NameSet newly_apart(const Reach& before, const Reach& after, const Strings& nodes) {
  // Nodes that are alike both before and after share their fate.
  std::map<std::pair<std::optional<size_t>, std::optional<size_t>>, Strings> groups;
  for (const std::string& name : nodes) {
    groups[{before.class_of(before.find(name)), after.class_of(after.find(name))}].push_back(name);
  }
  NameSet apart;
  for (const auto& group : groups) {
    const auto loses_touch = [&](const auto& other) {
      const auto gone = [&](const auto& listener, const auto& origin) {
        return after.lacks(listener.second, origin.second) && !before.lacks(listener.first, origin.first);
      };
      return (&other != &group || group.second.size() > 1) &&
             (gone(group.first, other.first) || gone(other.first, group.first));
    };
    if (std::ranges::any_of(groups, loses_touch)) {
      apart.insert(group.second.begin(), group.second.end());
    }
  }
  return apart;
}

/// Sessions that were lacking all along cost routes from the moment that pods depend on them.
bool comes_to_need_bgp(const Cluster& before, const Cluster& after, int family) {
  const bool had_pools =
      std::ranges::any_of(families, [&](int any) { return before.routing(any) != Routing::no_pools; });
  return had_pools && before.routing(family) != Routing::bgp && after.routing(family) == Routing::bgp;
}

NameSet losers(const Topology& before, const Topology& after, const Finding& finding, int family) {
  NameSet nodes(finding.nodes.begin(), finding.nodes.end());
  if (comes_to_need_bgp(before.cluster, after.cluster, family)) {
    return nodes;
  }
  const Reach old_reach(before, family);
  if (finding.code == Code::partitioned) {
    return newly_apart(old_reach, Reach(after, family), finding.nodes);
  }
  std::erase_if(
      nodes, [&](const std::string& name) { return old_reach.is_isolated(old_reach.class_of(old_reach.find(name))); });
  return nodes;
}

/// 0 stands for a finding that has no family.
std::vector<int> scopes_of(const Finding& finding) {
  return finding.families.empty() ? std::vector{0} : finding.families;
}

/// Its nodes, or else its objects.
Strings subjects_of(const Finding& finding) {
  Strings subjects = finding.nodes;
  if (subjects.empty()) {
    std::ranges::transform(finding.objects, std::back_inserter(subjects), &Ref::label);
  }
  return subjects;
}

/// Adds as much of `finding` as `new_in(family)` names subjects of.
template <typename NewIn>
void add_narrowed(Findings& findings, Finding finding, const NewIn& new_in) {
  NameSet subjects;
  for (const int family : scopes_of(finding)) {
    NameSet found = new_in(family);
    if (found.empty()) {
      std::erase(finding.families, family);
    }
    subjects.merge(found);
  }
  if (!subjects.empty()) {
    std::erase_if(finding.nodes, [&](const std::string& node) { return !subjects.contains(node); });
    findings.push_back(std::move(finding));
  }
}

}  // namespace

Findings newly_lost_routes(const Survey& before, const Survey& after) {
  Findings findings;
  for (const Finding& finding : after.findings) {
    if (finding.costs_routes()) {
      add_narrowed(findings, finding,
                   [&](int family) { return losers(before.topology, after.topology, finding, family); });
    }
  }
  return findings;
}

Findings new_findings(const Survey& before, const Survey& after) {
  std::map<std::tuple<Code, int, Severity>, NameSet> known;
  for (const Finding& finding : before.findings) {
    const Strings subjects = subjects_of(finding);
    for (const int family : scopes_of(finding)) {
      for (const Severity covered : {finding.severity, Severity::warning}) {
        known[{finding.code, family, covered}].insert(subjects.begin(), subjects.end());
      }
    }
  }
  Findings findings = newly_lost_routes(before, after);
  for (const Finding& finding : after.findings) {
    if (finding.costs_routes()) {
      continue;
    }
    add_narrowed(findings, finding, [&](int family) {
      const NameSet& old = known[{finding.code, family, finding.severity}];
      NameSet fresh;
      std::ranges::copy_if(subjects_of(finding), std::inserter(fresh, fresh.end()),
                           [&](const std::string& subject) { return !old.contains(subject); });
      return fresh;
    });
  }
  return findings;
}

Findings felt_by_pods(Findings findings, const Cluster& cluster) {
  // A family without any session is only a warning, although its pods need them.
  const auto needs_bgp = [&](int family) { return cluster.routing(family) == Routing::bgp; };
  std::erase_if(findings, [&](const Finding& finding) {
    return !finding.costs_routes() ||
           (finding.severity != Severity::error && std::ranges::none_of(finding.families, needs_bgp));
  });
  return findings;
}

ReflectorRemoval assess_reflector_removal(const Resources& stored, const std::vector<Change>& leaving) {
  const Survey before(stored);
  std::vector<Change> changes;
  NameSet leavers;
  for (const Change& change : leaving) {
    const auto id = before.topology.cluster.find(change.ref.name);
    if (change.ref.kind == &kinds::node && id && before.topology.cluster.nodes[*id].is_reflector()) {
      changes.push_back(change);
      leavers.insert(change.ref.name);
    }
  }
  Resources resources = stored;
  assume(changes, resources);
  const Survey after(std::move(resources));

  NameSet affected;
  for (const Finding& finding : newly_lost_routes(before, after)) {
    affected.insert(finding.nodes.begin(), finding.nodes.end());
  }
  const Cluster& cluster = after.topology.cluster;
  ReflectorRemoval removal{.mesh_or_reflector_remains =
                               cluster.mesh || std::ranges::any_of(cluster.nodes, &Node::is_reflector)};
  for (const std::string& name : affected) {
    (leavers.contains(name) ? removal.stranded : removal.cut_off).push_back(name);
  }
  return removal;
}

}  // namespace tortie::topology
