#pragma once

#include <map>
#include <set>

#include "datastore/datastore.hpp"
#include "inventory/inventory.hpp"

namespace tortie {

/// One object, built field by field from the cluster's settings.
class Draft {
 public:
  /// Reads the object from `store`, which is null for a new cluster.
  Draft(const Inventory& inventory, Ref object, Datastore* store);

  /// Whatever is read counts towards the next field that is put.
  Value read(const std::string& key);
  void put(const std::string& field, Json value);
  /// For a field that the network rests on. Unless `cause` is set, the live value stays: the stored one, or else
  /// `implied`.
  void put_unless_live(const std::string& field, Json value, const Value& cause, const Json& implied = nullptr);
  /// Lays the fields of a dict variable over all that was put.
  void overlay(const std::string& key);

  void leave(const std::string& field) { spec_.erase(field); }
  [[nodiscard]] bool removes(const std::string& field) const { return dig(spec_, {field}).is_null(); }
  [[nodiscard]] const Json& stored_field(const std::string& field) const;

  /// Warns of each field that keeps its value against the draft.
  [[nodiscard]] Json definition(Journal& journal) const;

  const Ref ref;
  const std::optional<Json> stored;
  /// The variables that were read, and that only the host which stands in has.
  std::set<std::string> stray;

 private:
  const Inventory& inventory_;
  Json spec_ = Json::object();
  bool in_doubt_ = false;
  /// The warning for each field that is not to be written.
  std::map<std::string, std::string> kept_;
};

}  // namespace tortie
