#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

/// Gives a stored policy the name that its author used: `recorded`, if Calico kept one.
void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded);

/// Calico leaves the default tier's label out of what it stores, and adds it to what it shows.
void add_tier_label(const Kind& kind, Json& resource);

/// The name that Calico before v3.32 stores a policy of the default tier by. Nothing when that is `ref`'s own.
std::optional<Ref> behind_default_tier(const Ref& ref);

/// default.NAME for NAME, and the reverse. Nothing for any other name or kind.
std::optional<Ref> other_spelling(const Ref& ref);

/// Whether both spellings name one policy in this cluster. From v3.32 they name two.
bool spellings_are_one(Datastore& store);

/// Whether `stored`, which was found behind the default tier's name, is the policy that `ref` names.
bool answers_to(Datastore& store, const Stored& stored, const Ref& ref);

/// A listed object by the name that it is shown by, and by the one that it is stored by. Only the second is unique.
Ref shown_ref(const Kind& kind, const Json& resource);
Ref stored_ref(const Kind& kind, const Stored& stored);

/// How a new object is named in the datastore.
struct StoredName {
  std::string name;
  /// The author's spelling, where this release of Calico records it.
  std::string recorded = {};
};

/// For a policy that depends on the cluster's release. Where that is not known, it is the form that every release
/// reads.
StoredName name_to_create(Datastore& store, const Ref& ref, const Json& resource);

/// For a policy that is stored as default.NAME and leaves the default tier: without a record, its name would change.
/// Otherwise "".
std::string name_to_record(const Kind& kind, const std::string& stored_name, const Json& resource);

/// As `get`, and also finds NAME when asked for default.NAME. From v3.32 these are two policies, so only for showing.
std::optional<Stored> find_stored(Datastore& store, const Ref& ref);

}  // namespace tortie
