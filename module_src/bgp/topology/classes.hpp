#pragma once

#include "bgp/topology/sessions.hpp"

namespace tortie::topology {

/// The nodes that have a BGP address, sorted into classes whose members could swap places without changing who learns
/// which route. What holds for two members of a class holds for all, so only a sample of two needs to be examined.
class Classes {
 public:
  Classes(const Cluster& cluster, const Peerings& peerings);

  [[nodiscard]] const std::vector<NodeSet>& all() const { return classes_; }
  [[nodiscard]] size_t number_of(NodeId id) const { return numbers_[id]; }
  [[nodiscard]] const NodeSet& like(NodeId id) const { return classes_[numbers_[id]]; }
  /// The first two members of every class.
  [[nodiscard]] NodeSet sample() const;
  /// `nodes`, and all that are like them.
  [[nodiscard]] NodeSet widen(const NodeSet& nodes) const;

 private:
  std::vector<NodeSet> classes_;
  std::vector<size_t> numbers_;
};

}  // namespace tortie::topology
