#include "datastore/nodes.hpp"

namespace tortie {

std::string suggest_nodes(Datastore& store, const std::string& name) {
  const auto name_only = [](Json& node) {
    node = std::string(text_at(node, {"metadata", "name"}));
    return true;
  };
  try {
    return did_you_mean(name, Json(store.list(kind_named("Node"), "", name_only)).get<Strings>());
  } catch (const Error&) {
    // A worker may not list Nodes, and the missing Node is the news anyway.
    return "";
  }
}

}  // namespace tortie
