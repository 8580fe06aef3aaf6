#include "write/planned_cluster.hpp"

#include <utility>

namespace tortie {

void PlannedCluster::note(const Ref& ref, const std::optional<Json>& after) {
  exists_[ref.label()] = after.has_value();
  pending_[ref.kind][ref.label()] = &after;
}

bool PlannedCluster::exists(const Ref& ref) {
  const std::string label = ref.label();
  if (!exists_.contains(label)) {
    exists_[label] = is_valid_name(ref.name) && store_.get(ref).has_value();
  }
  return exists_[label];
}

const std::map<std::string, Json>& PlannedCluster::all(const Kind& kind) {
  if (!listed_.contains(&kind)) {
    std::map<std::string, Json> stored;
    for (Json& object : store_.list_all(kind)) {
      const Ref ref{&kind, text_at(object, {"metadata", "name"}), text_at(object, {"metadata", "namespace"})};
      stored[ref.label()] = std::move(object);
    }
    listed_[&kind] = std::move(stored);
  }
  std::map<std::string, Json>& objects = listed_[&kind];
  for (const auto& [label, after] : std::exchange(pending_[&kind], {})) {
    if (after->has_value()) {
      objects[label] = **after;
    } else {
      objects.erase(label);
    }
  }
  return objects;
}

Strings PlannedCluster::unreadable(const Kind& kind) {
  if (!unreadable_.contains(&kind)) {
    Strings labels;
    for (const Unreadable& each : store_.list_stored(kind, "", [](const Json&) { return false; }).unreadable) {
      labels.push_back(each.ref.label());
    }
    unreadable_[&kind] = std::move(labels);
  }
  return unreadable_[&kind];
}

const Strings& PlannedCluster::ipam_blocks() {
  if (!blocks_) {
    blocks_ = store_.ipam_blocks();
  }
  return *blocks_;
}

}  // namespace tortie
