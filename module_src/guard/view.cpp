#include "guard/view.hpp"

#include <algorithm>

#include "calico/values/selector.hpp"

namespace tortie::guard {

const Objects& View::all(const Kind& kind) {
  const Objects& stored = sight.all(kind);
  if (const auto found = changed_.find(&kind); found != changed_.end()) {
    return found->second;
  }
  const auto is_of_kind = [&](const PlannedWrite& write) { return write.change.ref.kind == &kind; };
  if (std::ranges::none_of(writes, is_of_kind)) {
    return stored;
  }
  Objects& objects = changed_[&kind] = stored;
  for (const PlannedWrite& write : writes) {
    if (!is_of_kind(write)) {
      continue;
    }
    const std::string key = key_of(write.change.ref);
    if (!write.step.after) {
      objects.erase(key);
    } else if (sight.is_assumed(write.change.ref) && objects.contains(key)) {
      // The batch planned on what is stored, which lacks the assumed change.
      objects[key] = apply_change(write.change, std::make_optional<Json>(objects[key]));
    } else {
      objects[key] = *write.step.after;
    }
  }
  return objects;
}

const Json& View::spec(const Kind& kind, const std::string& name) {
  static const Json none;
  const Objects& objects = all(kind);
  const auto found = objects.find(name);
  return found == objects.end() ? none : dig(found->second, {"spec"});
}

topology::Resources View::settings() {
  topology::Resources resources{.configurations = copies_of(all(kinds::bgp_configuration)),
                                .pools = copies_of(all(kinds::ip_pool)),
                                .version = sight.version()};
  if (topology::felix_may_route(resources)) {
    unless_refused([&] { resources.felix_configurations = copies_of(all(kinds::felix_configuration)); });
  }
  if (std::ranges::any_of(resources.pools, [](const Json& pool) { return dig(pool, {"spec", "disabled"}) == true; })) {
    resources.blocks = sight.blocks();
  }
  return resources;
}

const topology::Cluster& View::cluster() {
  if (!cluster_) {
    cluster_.emplace(topology::Resources{.nodes = copies_of(all(kinds::node))});
  }
  return *cluster_;
}

topology::Selection& View::selection() {
  if (!selection_) {
    selection_.emplace(cluster(), cluster().everyone());
  }
  return *selection_;
}

const topology::NodeSet& View::matching(const std::string& selector) {
  topology::Selection& nodes = selection();
  const topology::NodeSet*& found = matched_[selector];
  if (found == nullptr) {
    found = &nodes.matching(selector_error(selector).empty() ? selector : "!all()");
  }
  return *found;
}

std::vector<Json> copies_of(const Objects& objects) {
  std::vector<Json> copies;
  copies.reserve(objects.size());
  for (const auto& [name, object] : objects) {
    copies.push_back(object);
  }
  return copies;
}

const Json& part_of(const std::optional<Json>& resource, JsonPath path) {
  static const Json none;
  return resource ? dig(*resource, path) : none;
}

std::map<std::string, NetChange> net_changes(Writes writes, const Kind& kind) {
  std::map<std::string, NetChange> changes;
  for (const PlannedWrite& write : writes) {
    if (write.change.ref.kind == &kind) {
      const NetChange own{&part_of(write.step.before, {}), &part_of(write.step.after, {})};
      changes.try_emplace(key_of(write.change.ref), own).first->second.after = own.after;
    }
  }
  return changes;
}

bool alters(const PlannedWrite& write, const Kind& kind, std::initializer_list<std::string_view> fields) {
  return write.change.ref.kind == &kind && std::ranges::any_of(fields, [&](std::string_view field) {
           return part_of(write.step.before, {"spec", field}) != part_of(write.step.after, {"spec", field});
         });
}

bool alters_bgp(const PlannedWrite& write, std::initializer_list<std::string_view> fields) {
  return write.change.ref.kind == &kinds::node && std::ranges::any_of(fields, [&](std::string_view field) {
           return part_of(write.step.before, {"spec", "bgp", field}) !=
                  part_of(write.step.after, {"spec", "bgp", field});
         });
}

bool changes_selection(View& after, const Kind& kind, std::initializer_list<std::string_view> fields) {
  std::vector<std::pair<const Json*, const Json*>> relabelled;
  std::set<std::string> keys;
  for (const PlannedWrite& write : after.writes) {
    const Json& old_labels = part_of(write.step.before, {"metadata", "labels"});
    const Json& new_labels = part_of(write.step.after, {"metadata", "labels"});
    if (write.change.ref.kind != &kinds::node || old_labels == new_labels) {
      continue;
    }
    relabelled.emplace_back(&old_labels, &new_labels);
    for (const Json* labels : {&old_labels, &new_labels}) {
      for (const auto& label : labels->items()) {
        if (dig(old_labels, {label.key()}) != dig(new_labels, {label.key()})) {
          keys.insert(label.key());
        }
      }
    }
  }
  if (relabelled.empty()) {
    return false;
  }
  std::set<std::string_view> selectors;
  for (const auto& [name, object] : after.all(kind)) {
    for (const std::string_view field : fields) {
      selectors.insert(text_at(object, {"spec", field}));
    }
  }
  return std::ranges::any_of(selectors, [&](std::string_view text) {
    if (std::ranges::none_of(keys, [&](const std::string& key) { return contains(text, key); }) ||
        !selector_error(text).empty()) {
      return false;
    }
    const Selector selector(text);
    return std::ranges::any_of(relabelled, [&](const auto& labels) {
      return selector.matches(*labels.first) != selector.matches(*labels.second);
    });
  });
}

}  // namespace tortie::guard
