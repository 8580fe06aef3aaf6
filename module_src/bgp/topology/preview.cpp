#include "bgp/topology/preview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "datastore/datastore.hpp"

namespace tortie::topology {
namespace {

using PodSets = std::map<std::string, std::set<std::string>>;

/// A pod's address may be borrowed from another node's block, so the allocation says where it runs.
void collect_pods(const Json& block, PodSets& pods) {
  const Json& attributes = dig(block, {"spec", "attributes"});
  for (const Json& index : dig(block, {"spec", "allocations"})) {
    if (!attributes.is_array() || !index.is_number_integer() || index.get<size_t>() >= attributes.size()) {
      continue;
    }
    const Json& owner = dig(attributes[index.get<size_t>()], {"secondary"});
    const auto node = pods.find(text_at(owner, {"node"}));
    if (node != pods.end() && !text_at(owner, {"pod"}).empty()) {
      node->second.insert(excerpt(fmt::format("{}/{}", text_at(owner, {"namespace"}), text_at(owner, {"pod"}))));
    }
  }
}

void add_changes(const MigrationStep& step, Strings& lines) {
  for (const ObjectChange& change : step.changes) {
    lines.push_back(fmt::format("  {} is {}", change.ref.label(), change.action));
    for (const ChangedField& field : change.fields) {
      for (const auto& [sign, value] : {std::pair('-', &field.before), std::pair('+', &field.after)}) {
        if (!value->is_null()) {
          lines.push_back(fmt::format("    {} {}: {}", sign, field.path, to_text(*value)));
        }
      }
    }
  }
  for (const Json& peer : step.stagger) {
    lines.push_back(fmt::format("  BGPPeer {} exists for {} s, so that the ends of a session connect in turn",
                                text_at(peer, {"metadata", "name"}), step.stagger_seconds));
    for (const auto& field : dig(peer, {"spec"}).items()) {
      lines.push_back(fmt::format("      spec.{}: {}", field.key(), to_text(field.value())));
    }
  }
}

void add_interruption(const std::string& node, const std::optional<PodsByNode>& pods, Strings& lines) {
  const std::string start = fmt::format("  BIRD restarts the sessions of {}, which takes 2 s or more.", node);
  if (!pods) {
    lines.push_back(start + " Any pods there are cut off meanwhile; IPAM could not be read to name them.");
  } else if (pods->at(node).empty()) {
    lines.push_back(start + " IPAM has no pod there that depends on them.");
  } else {
    lines.push_back(start + " These pods are cut off meanwhile:");
    for (const std::string& pod : pods->at(node)) {
      lines.push_back("    " + pod);
    }
  }
}

}  // namespace

std::optional<PodsByNode> read_interrupted_pods(Datastore& store, Journal& journal, const Resources& stored,
                                                const Migration& migration) {
  PodSets pods;
  for (const MigrationStep& step : migration.steps) {
    for (const std::string& node : step.interrupted) {
      pods[node];
    }
  }
  if (pods.empty()) {
    return PodsByNode();
  }
  const bool by_felix_ipv4 = routing_of(stored, 4) == Routing::felix;
  const bool by_felix_ipv6 = routing_of(stored, 6) == Routing::felix;
  try {
    store.list(kinds::ipam_block, "", [&](Json& block) {
      if (!(contains(text_at(block, {"spec", "cidr"}), ":") ? by_felix_ipv6 : by_felix_ipv4)) {
        collect_pods(block, pods);
      }
      return false;
    });
  } catch (const Error& error) {
    if (is_transient(error.kind())) {
      throw;
    }
    journal.warn(fmt::format("The pods on the reflectors can't be named: {}", error.what()));
    return std::nullopt;
  }
  PodsByNode sorted;
  for (const auto& [node, names] : pods) {
    sorted[node] = {names.begin(), names.end()};
  }
  return sorted;
}

Strings interruptions(const Migration& migration, const std::optional<PodsByNode>& pods) {
  Strings sentences;
  for (const MigrationStep& step : migration.steps) {
    for (const std::string& node : step.interrupted) {
      if (pods && !pods->at(node).empty()) {
        sentences.push_back(
            fmt::format("The step \"{}\" cuts {} off from the other nodes for 2 s or more: {}. Drain {} first to "
                        "avoid that.",
                        step.name, counted(pods->at(node).size(), "pod"), listing(pods->at(node)), node));
      }
    }
  }
  return sentences;
}

Strings preview_of(const Migration& migration, const std::optional<PodsByNode>& pods) {
  const auto& steps = migration.steps;
  if (steps.empty()) {
    return {"Nothing is left to do."};
  }
  Strings lines = {fmt::format("{}. Sessions: {} now, and {} at the end. One between two nodes counts on each.",
                               counted(steps.size(), "step"), steps.front().sessions_before,
                               steps.back().sessions_after)};
  size_t number = 0;
  for (const MigrationStep& step : steps) {
    lines.insert(lines.end(), {"", fmt::format("Step {}: {}", ++number, step.name)});
    add_changes(step, lines);
    lines.push_back(fmt::format("  Sessions: {} before, {} after", step.sessions_before, step.sessions_after));
    for (const std::string& node : step.interrupted) {
      add_interruption(node, pods, lines);
    }
  }
  for (const Finding& finding : migration.findings) {
    lines.insert(lines.end(), {"", fmt::format("At the end ({}): {}", name_of(finding.code), finding.msg)});
  }
  return lines;
}

Strings verdict_on(bool check_first, const std::map<std::string, std::string>& unready) {
  if (unready.empty()) {
    return {"", "Today's sessions would not stop the run: every node has those that it should."};
  }
  Strings lines = {
      "", fmt::format("Today's sessions would stop the run {}. They are not ready on {}:",
                      check_first ? "before it writes anything" : "after its first step, unless the mesh is their cure",
                      counted(unready.size(), "host"))};
  for (const auto& [host, problem] : unready) {
    lines.push_back(fmt::format("  {}: {}", host, problem));
  }
  return lines;
}

}  // namespace tortie::topology
