#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

/// Whether Calico before v3.32 stored this kind's names behind their tier's, as default.NAME.
bool is_tiered(const Kind& kind);

/// Gives a stored policy the name that its author used: `recorded`, if Calico kept one.
void restore_policy_name(const Kind& kind, Json& resource, const std::string& recorded);

/// Calico leaves the default tier's label out of what it stores, and adds it to what it shows.
void add_tier_label(const Kind& kind, Json& resource);

/// Gets an object under its name, and a policy under either spelling.
std::optional<Stored> find_stored(Datastore& store, const Ref& ref);

}  // namespace tortie
