#include "datastore/configuration.hpp"

#include <algorithm>
#include <map>

#include "calico/kinds/rules.hpp"
#include "calico/portable.hpp"
#include "calico/resource.hpp"
#include "datastore/policy_names.hpp"

namespace tortie {

std::vector<const Kind*> configuration_kinds(const std::string& in_namespace) {
  std::vector<const Kind*> found;
  for (const Kind& kind : all_kinds()) {
    if (kind.writable() && (in_namespace.empty() || kind.namespaced)) {
      found.push_back(&kind);
    }
  }
  std::ranges::sort(found, {}, [](const Kind* kind) { return std::pair(kind->rules->rank, kind->name); });
  return found;
}

bool show_and_match(const Kind& kind, Json& resource, const Selector& selector) {
  resource = as_shown(kind, std::move(resource));
  add_tier_label(kind, resource);
  return selector.matches(dig(resource, {"metadata", "labels"}));
}

std::vector<Json> export_kind(Datastore& store, const Kind& kind, const std::string& in_namespace,
                              const Selector& selector) {
  std::vector<Json> definitions;
  if (!kind.writable()) {
    return definitions;
  }
  std::map<std::string, int> spellings;
  Listing listing = store.list_stored(kind, in_namespace, [&](Json& resource) {
    ++spellings[shown_ref(kind, resource).label()];
    std::optional<Json> definition = show_and_match(kind, resource, selector) ? portable(kind, resource) : std::nullopt;
    if (definition) {
      resource = std::move(*definition);
    }
    return definition.has_value();
  });
  if (!listing.unreadable.empty()) {
    throw listing.unreadable.front().cause.about(listing.unreadable.front().ref.label());
  }
  for (Stored& stored : listing.objects) {
    if (spellings[shown_ref(kind, stored.resource).label()] > 1) {
      stored.resource["metadata"]["name"] = stored_ref(kind, stored).name;
    }
    definitions.push_back(std::move(stored.resource));
  }
  std::ranges::sort(definitions, {}, [](const Json& each) {
    return std::tie(text_at(each, {"metadata", "namespace"}), text_at(each, {"metadata", "name"}));
  });
  return definitions;
}

}  // namespace tortie
