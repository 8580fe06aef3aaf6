#include "write/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calico/kinds/rules.hpp"
#include "calico/ownership.hpp"
#include "datastore/policy_names.hpp"
#include "write/parallel.hpp"
#include "write/planned_cluster.hpp"

namespace tortie {
namespace {

/// A policy has two spellings, so objects are told apart by the name that they are stored by.
std::string stored_label(const Kind& kind, const Stored& stored) { return stored_ref(kind, stored).label(); }

/// The stored labels of all the objects that the items are about, whether or not they exist yet.
std::set<std::string> defined_by(Datastore& store, const std::vector<BatchItem>& items) {
  std::set<std::string> defined;
  for (const BatchItem& item : items) {
    const Ref& ref = item.change.ref;
    if (item.stored) {
      defined.insert(stored_label(*ref.kind, *item.stored));
    } else {
      // Another run may create it before the list.
      defined.insert(ref.label());
      if (const std::optional<Ref> other = other_spelling(ref); other && spellings_are_one(store)) {
        defined.insert(other->label());
      }
    }
  }
  return defined;
}

std::vector<const Kind*> kinds_to_prune(const Pruning& pruning) {
  std::vector<const Kind*> found;
  for (const Kind& kind : all_kinds()) {
    if (kind.writable() && kind.rules->has_owner && (pruning.in_namespace.empty() || kind.namespaced) &&
        (pruning.kinds.empty() || std::ranges::count(pruning.kinds, &kind) > 0)) {
      found.push_back(&kind);
    }
  }
  std::ranges::stable_sort(found, std::greater(), [](const Kind* kind) { return kind->rules->rank; });
  return found;
}

Listing list_for_pruning(Datastore& store, const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  try {
    return store.list_stored(kind, in_namespace, keep);
  } catch (const Error& error) {
    throw error.about(fmt::format("{} list, to prune", kind.name)).adding("Nothing was written.");
  }
}

BatchItem deletion_of(Ref ref, Stored stored, const std::string& owner) {
  Step planned{is_being_deleted(stored) ? Action::unchanged : Action::deleted, std::make_optional(stored.resource)};
  return {.change = {.ref = std::move(ref), .state = State::absent, .claim = {owner, Claim::Reach::pruning}},
          .is_read = true,
          .stored = std::move(stored),
          .planned = std::move(planned)};
}

void skip_deletion(BatchItem& item, std::string warning, Journal& journal) {
  journal.warn(std::move(warning));
  item.planned = {Action::skipped, item.planned.before, item.planned.before};
}

std::vector<BatchItem> surplus_of(Datastore& store, const Kind& kind, const Pruning& pruning,
                                  const std::set<std::string>& defined, Journal& journal) {
  std::map<std::string, int> spellings;
  Listing listing = list_for_pruning(store, kind, pruning.in_namespace, [&](const Json& resource) {
    ++spellings[shown_ref(kind, resource).label()];
    return owner_of(resource) == pruning.owner && !is_kept_by_calico(kind, resource);
  });
  for (const Unreadable& damaged : listing.unreadable) {
    journal.warn(not_pruned(damaged.ref, fmt::format("its owner is not known: {}", damaged.cause.what())));
  }
  std::vector<BatchItem> surplus;
  for (Stored& stored : listing.objects) {
    if (!defined.contains(stored_label(kind, stored))) {
      // Reading it again must not find the other policy that is shown by the same name.
      Ref ref = shown_ref(kind, stored.resource);
      if (spellings[ref.label()] > 1 || defined.contains(ref.label())) {
        ref = stored_ref(kind, stored);
      }
      surplus.push_back(deletion_of(std::move(ref), std::move(stored), pruning.owner));
    }
  }
  // As `src` is deleted.
  std::ranges::reverse(surplus);
  return surplus;
}

/// For each object that another will still name after the batch, by its label, why it has to stay.
std::map<std::string, std::string> still_named(Datastore& store, const std::vector<BatchItem>& items,
                                               const std::vector<BatchItem>& surplus, std::set<std::string> settled) {
  std::map<std::string, std::string> reasons;
  const auto note = [&](const Ref& user, const std::optional<Json>& resource) {
    for (const Ref& named : references_of(*user.kind, resource)) {
      reasons.try_emplace(named.label(), user.label() + " still names it.");
    }
  };
  for (const BatchItem& item : items) {
    note(item.change.ref, item.planned.after);
  }
  std::set<const Kind*> going;
  for (const BatchItem& item : surplus) {
    going.insert(item.change.ref.kind);
    settled.insert(stored_label(*item.change.ref.kind, *item.stored));
  }
  for (const Kind& kind : all_kinds()) {
    const Kind* named = rules_of(kind).referenced_kind;
    if (!going.contains(named)) {
      continue;
    }
    Listing users = list_for_pruning(store, kind, "", nullptr);
    for (Stored& user : users.objects) {
      if (!settled.contains(stored_label(kind, user))) {
        const Ref ref = shown_ref(kind, user.resource);
        note(ref, std::make_optional(std::move(user.resource)));
      }
    }
    for (const BatchItem& item : surplus) {
      if (item.change.ref.kind == named && !users.unreadable.empty()) {
        reasons.try_emplace(item.change.ref.label(),
                            users.unreadable.front().ref.label() + " can't be read, and may name it.");
      }
    }
  }
  return reasons;
}

/// Spares what a kind's own rules would refuse to delete, in the cluster as it will be by then.
void spare_undeletable(Datastore& store, const std::vector<BatchItem>& items, std::vector<BatchItem>& surplus,
                       Journal& journal) {
  PlannedCluster cluster(store);
  for (const BatchItem& item : items) {
    cluster.note(item.change.ref, item.planned.after);
  }
  for (BatchItem& item : surplus) {
    const Ref& ref = item.change.ref;
    if (const auto rule = ref.kind->rules->check_deletion; rule != nullptr && item.planned.action == Action::deleted) {
      Problems problems(ref, ref.label() + " is not pruned");
      rule(item.change, cluster, problems);
      if (!problems.list().empty()) {
        skip_deletion(item, problems.list().front().msg, journal);
      }
    }
    cluster.note(ref, item.planned.after);
  }
}

}  // namespace

std::vector<BatchItem> plan_pruning(Datastore& store, const Pruning& pruning, const std::vector<BatchItem>& items,
                                    Journal& journal) {
  if (pruning.owner.empty()) {
    throw Error(ErrorKind::internal, "pruning needs an owner.");
  }
  std::set<std::string> defined = defined_by(store, items);
  const std::vector<const Kind*> kinds = kinds_to_prune(pruning);
  std::vector<std::vector<BatchItem>> by_kind(kinds.size());
  for_each_index(kinds.size(),
                 [&](size_t index) { by_kind[index] = surplus_of(store, *kinds[index], pruning, defined, journal); });

  std::vector<BatchItem> surplus;
  for (std::vector<BatchItem>& of_kind : by_kind) {
    for (BatchItem& item : of_kind) {
      if (!surplus.empty()) {
        const BatchItem& last = surplus.back();
        const bool joins = pruning.overlaps && last.change.ref.kind->rules->rank == item.change.ref.kind->rules->rank;
        item.stage = last.stage + (joins ? 0 : 1);
      }
      surplus.push_back(std::move(item));
    }
  }
  if (!surplus.empty()) {
    spare(surplus, still_named(store, items, surplus, std::move(defined)), journal);
    spare_undeletable(store, items, surplus, journal);
  }
  return surplus;
}

void spare(std::vector<BatchItem>& deletions, const std::map<std::string, std::string>& reasons, Journal& journal) {
  for (BatchItem& item : deletions) {
    if (const auto reason = reasons.find(item.change.ref.label());
        reason != reasons.end() && item.planned.action == Action::deleted) {
      skip_deletion(item, not_pruned(item.change.ref, reason->second), journal);
    }
  }
}

std::string not_pruned(const Ref& ref, std::string_view reason) {
  return fmt::format("{} is not pruned: {}", ref.label(), reason);
}

}  // namespace tortie
