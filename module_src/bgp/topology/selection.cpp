#include "bgp/topology/selection.hpp"

#include <algorithm>

#include "calico/values/selector.hpp"

namespace tortie::topology {
namespace {

struct Label {
  std::string key;
  std::string value;
};

/// The label without which a valid selector can't match, when it begins with `key == 'value'` and has no `||`.
std::optional<Label> required_label(std::string_view selector) {
  const size_t equals = selector.find("==");
  if (equals == std::string_view::npos || contains(selector, "||")) {
    return std::nullopt;
  }
  const std::string_view key = trim(selector.substr(0, equals));
  const std::string_view rest = trim(selector.substr(equals + 2));
  if (key.find_first_of(" \t!(&'\"") != std::string_view::npos || rest.empty()) {
    return std::nullopt;
  }
  return Label{std::string(key), std::string(rest.substr(1, rest.find(rest.front(), 1) - 1))};
}

}  // namespace

// A cluster may have a selector for every node, on its host name. An index keeps that from costing nodes squared.
const NodeSet& Selection::candidates_for(std::string_view selector) {
  const auto label = required_label(selector);
  if (!label) {
    return members_;
  }
  const auto [index, is_new] = by_label_.try_emplace(label->key);
  if (is_new) {
    for (const NodeId id : members_) {
      index->second[text_at(cluster_.nodes[id].labels, {label->key})].push_back(id);
    }
  }
  return index->second[label->value];
}

const NodeSet& Selection::matching(const std::string& selector) {
  const auto [entry, is_new] = by_selector_.try_emplace(selector);
  if (is_new) {
    const Selector parsed(selector);
    std::ranges::copy_if(candidates_for(selector), std::back_inserter(entry->second),
                         [&](NodeId id) { return parsed.matches(cluster_.nodes[id].labels); });
  }
  return entry->second;
}

const NodeSet& Selection::named(const std::string& name) {
  NodeSet& set = by_name_[name];
  if (const auto id = cluster_.find(name); id && std::ranges::binary_search(members_, *id)) {
    set = {*id};
  }
  return set;
}

}  // namespace tortie::topology
