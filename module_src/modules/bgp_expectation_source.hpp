#pragma once

#include "bgp/bird/control.hpp"
#include "bgp/bird/expectation.hpp"
#include "task/task.hpp"

namespace tortie {

/// Keeps calico_bgp_info's idea of the expected sessions fresh, as far as the datastore lets it. A datastore that
/// fails is never fatal, and never gets more than half of the time that is left.
class ExpectationSource {
 public:
  /// Throws when the options are wrong.
  explicit ExpectationSource(Task& task);

  /// Reads the datastore if that is due, and says whether it tried.
  bool refresh(const std::vector<bird::Daemon>& daemons);

  [[nodiscard]] const bird::Expectation& current() const { return expectation_; }
  /// Why the sessions can't be compared with the expected ones, or "".
  [[nodiscard]] const std::string& shortfall() const { return shortfall_; }

 private:
  void adopt(const bird::Roster& roster, const std::vector<bird::Daemon>& daemons);
  void read(const std::vector<bird::Daemon>& daemons);

  Task& task_;
  /// From the expectation option, which takes the datastore's place.
  std::optional<bird::Roster> given_;
  bird::Expectation expectation_;
  std::string shortfall_;
  /// In seconds since the task began. Nothing when another read would not help.
  std::optional<double> due_ = 0;
};

}  // namespace tortie
