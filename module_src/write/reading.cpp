#include "write/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "datastore/policy_names.hpp"
#include "write/pace.hpp"
#include "write/parallel.hpp"

namespace tortie {
namespace {

/// A list costs what the whole cluster holds. That is too much for a few objects, which take a few rounds of parallel
/// reads, and for whole Kubernetes Nodes, which may not fit the memory that a list is allowed.
bool is_worth_a_list(const Kind& kind, DatastoreType type, size_t wanted) {
  constexpr size_t fewest = 100;
  return wanted >= fewest && (type != DatastoreType::kubernetes || !kind.storage.is_kubernetes_node);
}

/// Fills in the entries of a kind. False when a list can't stand in for reading each.
bool read_by_list(Datastore& store, const Kind& kind, StoredObjects& objects) {
  const auto is_wanted = [&](const Ref& ref) {
    const std::optional<Ref> other = other_spelling(ref);
    return objects.contains(ref.label()) || (other && objects.contains(other->label()));
  };
  Listing listing;
  try {
    listing = store.list_stored(kind, "", [&](const Json& resource) { return is_wanted(shown_ref(kind, resource)); });
  } catch (const Error& error) {
    // A right to read each object is no right to list them.
    if (error.kind() == ErrorKind::forbidden) {
      return false;
    }
    throw error.about(fmt::format("{} list", kind.name));
  }
  for (const Unreadable& damaged : listing.unreadable) {
    if (is_wanted(damaged.ref)) {
      throw damaged.cause.about(damaged.ref.label());
    }
  }
  for (Stored& stored : listing.objects) {
    // As `get` finds a policy: by the name that it is stored under, or else behind the default tier's.
    const Ref ref = kind.storage.is_tiered ? stored_ref(kind, stored) : shown_ref(kind, stored.resource);
    if (const std::optional<Ref> bare = behind_default_tier(ref) ? std::nullopt : other_spelling(ref)) {
      const auto entry = objects.find(bare->label());
      if (entry != objects.end() && !entry->second && answers_to(store, stored, *bare)) {
        entry->second = stored;
      }
    }
    if (const auto entry = objects.find(ref.label()); entry != objects.end()) {
      entry->second = std::move(stored);
    }
  }
  return true;
}

}  // namespace

StoredObjects read_objects(Datastore& store, DatastoreType type, const std::vector<Ref>& refs,
                           const Deadline& deadline) {
  StoredObjects objects;
  std::map<std::string_view, std::vector<const Ref*>> by_kind;
  for (const Ref& ref : refs) {
    if (objects.try_emplace(ref.label()).second) {
      by_kind[ref.kind->name].push_back(&ref);
    }
  }
  std::vector<const Ref*> singles;
  for (const auto& [name, wanted] : by_kind) {
    const Kind& kind = *wanted.front()->kind;
    if (!is_worth_a_list(kind, type, wanted.size()) || !read_by_list(store, kind, objects)) {
      singles.insert(singles.end(), wanted.begin(), wanted.end());
    }
  }
  // In the caller's order, so that a failure names the first object.
  std::ranges::sort(singles);
  Pace pace(deadline, singles.size(), "read", "Nothing was written. Raise timeout.");
  for_each_index(singles.size(), [&](size_t index) {
    const Ref& ref = *singles[index];
    pace.step([&] {
      try {
        objects.at(ref.label()) = store.get(ref);
      } catch (const Error& error) {
        throw error.about(ref.label());
      }
    });
  });
  return objects;
}

std::string suggest_names(Datastore& store, const Ref& ref) {
  try {
    return did_you_mean(ref.name, store.list_texts(*ref.kind, {"metadata", "name"}));
  } catch (const Error&) {
    // A worker may not list Nodes, and the missing object is the news anyway.
    return "";
  }
}

}  // namespace tortie
