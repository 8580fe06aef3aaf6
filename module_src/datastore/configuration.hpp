#pragma once

#include "calico/values/selector.hpp"
#include "datastore/datastore.hpp"

namespace tortie {

/// The kinds that a user can write, in the order of writing. With a namespace, those that have one.
std::vector<const Kind*> configuration_kinds(const std::string& in_namespace);

/// Gives a resource the form that calicoctl shows, and says whether its labels then match.
bool show_and_match(const Kind& kind, Json& resource, const Selector& selector);

/// The portable definitions of a kind's matching objects, sorted by namespace and name. Throws rather than leave out
/// one that can't be read.
std::vector<Json> export_kind(Datastore& store, const Kind& kind, const std::string& in_namespace,
                              const Selector& selector);

}  // namespace tortie
