#pragma once

#include "datastore/datastore.hpp"

namespace tortie {

/// " Did you mean ...?" with the names of Nodes that resemble `name`, or "" when there are none or we may not list
/// them.
std::string suggest_nodes(Datastore& store, const std::string& name);

}  // namespace tortie
