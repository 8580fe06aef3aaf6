#pragma once

#include "calico/kinds/rules.hpp"
#include "datastore/datastore.hpp"

namespace tortie {

/// The datastore as it will be once the changes noted so far are written.
class PlannedCluster final : public Neighbours {
 public:
  explicit PlannedCluster(Datastore& store) : store_(store) {}

  /// Saves reading an object to learn whether it is stored.
  void know(const Ref& ref, bool is_stored) { exists_.emplace(ref.label(), is_stored); }
  /// `after` is what the object will be, and must outlive this.
  void note(const Ref& ref, const std::optional<Json>& after);

  bool exists(const Ref& ref) override;
  const std::map<std::string, Json>& all(const Kind& kind) override;
  Strings unreadable(const Kind& kind) override;
  const Strings& ipam_blocks() override;

 private:
  Datastore& store_;
  std::map<std::string, bool> exists_;
  std::map<const Kind*, std::map<std::string, Json>> listed_;
  /// Changes that `listed_` doesn't show yet. Most kinds are never listed, so they are not copied before.
  std::map<const Kind*, std::map<std::string, const std::optional<Json>*>> pending_;
  std::map<const Kind*, Strings> unreadable_;
  std::optional<Strings> blocks_;
};

}  // namespace tortie
