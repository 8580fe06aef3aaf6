#pragma once

#include <map>

#include "datastore/datastore.hpp"

namespace tortie {

/// By their Ref's label. A missing object has an empty entry.
using StoredObjects = std::map<std::string, std::optional<Stored>>;

/// Reads many objects at once: by one list for a kind of which many are wanted, and otherwise in parallel.
StoredObjects read_objects(Datastore& store, DatastoreType type, const std::vector<Ref>& refs,
                           const Deadline& deadline);

/// " Did you mean ...?" for an object that is missing, or "".
std::string suggest_names(Datastore& store, const Ref& ref);

}  // namespace tortie
