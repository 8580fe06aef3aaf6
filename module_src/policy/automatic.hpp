#pragma once

#include "policy/history.hpp"

namespace tortie::policy {

/// The HostEndpoints that kube-controllers keeps for Nodes.
class AutomaticEndpoints {
 public:
  explicit AutomaticEndpoints(const History& history);

  [[nodiscard]] bool is_ever_on() const;
  /// Ends those of a node's `stored` endpoints that the controller will replace, and adds what it will make.
  void amend(const std::vector<Era>& node, std::vector<Era>& stored);

 private:
  struct Setting {
    const Json* value;
    Times when;
    bool is_on;
  };

  void add_for(const Era& node, const Json& setting, const Times& when, std::vector<Era>& endpoints);

  std::vector<Setting> settings_;
  /// From the first write that changes the setting.
  Times changed_;
  std::deque<Json> made_;
};

}  // namespace tortie::policy
