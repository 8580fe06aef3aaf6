#include "bgp/topology/assumptions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/schema/problems.hpp"

namespace tortie::topology {
namespace {

/// Returns why Calico would refuse the changes of `kind`.
Strings assume_of_kind(const Kind& kind, const std::vector<Change>& changes, std::vector<Json>& objects,
                       Strings& created) {
  std::map<std::string, Json> by_name;
  for (Json& object : objects) {
    std::string name = text_at(object, {"metadata", "name"});
    by_name.emplace(std::move(name), std::move(object));
  }

  Strings problems;
  for (const Change& change : changes) {
    if (change.ref.kind != &kind) {
      continue;
    }
    if (change.state == State::absent) {
      by_name.erase(change.ref.name);
      continue;
    }
    const auto found = by_name.find(change.ref.name);
    const auto current = found == by_name.end() ? std::optional<Json>() : std::make_optional<Json>(found->second);
    Json desired = apply_change(change, current);
    const Json& bgp = dig(desired, {"spec", "bgp"});
    if (!current && &kind == &kinds::node && !bgp.contains("ipv4Address") && !bgp.contains("ipv6Address")) {
      Strings names;
      std::ranges::transform(by_name, std::back_inserter(names), [](const auto& entry) { return entry.first; });
      throw Error(ErrorKind::not_found,
                  fmt::format("{} doesn't exist.{} Correct the name, or give it spec.bgp.ipv4Address to assume a new "
                              "node.",
                              change.ref.label(), did_you_mean(change.ref.name, names)));
    }
    std::ranges::move(problems_with(change, desired, current), std::back_inserter(problems));
    if (!current) {
      created.push_back(change.ref.name);
    }
    by_name[change.ref.name] = std::move(desired);
  }

  objects.clear();
  for (auto& [name, object] : by_name) {
    objects.push_back(std::move(object));
  }
  return problems;
}

}  // namespace

void assume(const std::vector<Change>& changes, Resources& resources) {
  if (changes.empty()) {
    return;
  }
  Strings problems;
  for (const Kind& kind : all_kinds()) {
    std::vector<Json>* objects = resources.of_kind(kind);
    if (objects == nullptr) {
      continue;
    }
    Strings created;
    std::ranges::move(assume_of_kind(kind, changes, *objects, created), std::back_inserter(problems));
    if (objects == &resources.nodes && resources.kubernetes_nodes) {
      // An assumed node is not a stale one.
      std::ranges::move(created, std::back_inserter(*resources.kubernetes_nodes));
    }
  }
  if (!problems.empty()) {
    throw refusal(problems);
  }
}

}  // namespace tortie::topology
