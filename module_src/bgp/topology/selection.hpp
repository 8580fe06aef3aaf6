#pragma once

#include <map>
#include <string>

#include "bgp/topology/cluster.hpp"

namespace tortie::topology {

/// Finds the nodes that selectors match. Each selector is evaluated once, and what it matched stays in place.
class Selection {
 public:
  Selection(const Cluster& cluster, NodeSet members) : cluster_(cluster), members_(std::move(members)) {}

  [[nodiscard]] const NodeSet& members() const { return members_; }
  /// `selector` must be valid.
  const NodeSet& matching(const std::string& selector);
  /// The node of that name, or none.
  const NodeSet& named(const std::string& name);

 private:
  const NodeSet& candidates_for(std::string_view selector);

  const Cluster& cluster_;
  NodeSet members_;
  std::map<std::string, NodeSet> by_selector_;
  std::map<std::string, NodeSet> by_name_;
  std::map<std::string, std::map<std::string, NodeSet>> by_label_;
};

}  // namespace tortie::topology
