#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

/// Gives a stored policy the name that its author used: `recorded`, if Calico kept one.
void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded);

/// Calico leaves the default tier's label out of what it stores, and adds it to what it shows.
void add_tier_label(const Kind& kind, Json& resource);

/// The name that Calico before v3.32 stores a policy of the default tier by. Nothing when that is `ref`'s own.
std::optional<Ref> behind_default_tier(const Ref& ref);

/// How a new object is named in the datastore.
struct StoredName {
  std::string name;
  /// The author's spelling, where this release of Calico records it.
  std::string recorded = {};
};

/// For a policy that depends on the cluster's release, which is read. Throws `version` when it is not known.
StoredName name_to_create(Datastore& store, const Ref& ref);

/// As `get`, and also finds NAME when asked for default.NAME. From v3.32 these are two policies, so only for showing.
std::optional<Stored> find_stored(Datastore& store, const Ref& ref);

}  // namespace tortie
