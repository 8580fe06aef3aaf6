#include "datastore/nodes.hpp"

namespace tortie {

std::string suggest_nodes(Datastore& store, const std::string& name) {
  try {
    return did_you_mean(name, store.list_texts(kinds::node, {"metadata", "name"}));
  } catch (const Error&) {
    // A worker may not list Nodes, and the missing Node is the news anyway.
    return "";
  }
}

}  // namespace tortie
