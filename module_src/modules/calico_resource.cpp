#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "calico/kinds/rules.hpp"
#include "calico/ownership.hpp"
#include "calico/schema/problems.hpp"
#include "calico/schema/text_rules.hpp"
#include "modules/access.hpp"
#include "modules/given_definitions.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"
#include "write/order.hpp"

namespace tortie {
namespace {

Definitions resource_definitions(const Task& task) {
  const bool named = !task.option("kind").is_null() || !task.option("name").is_null();
  if (named == (!task.option("definition").is_null() || !task.option("src").is_null())) {
    throw Error(ErrorKind::invalid_argument, "give either definition, src, or kind and name.");
  }
  if (!named) {
    return given_definitions(task, state_option(task), task.flag("prune") ? Gaps::refuse : Gaps::allow);
  }
  if (task.option("kind").is_null() || task.option("name").is_null()) {
    throw Error(ErrorKind::invalid_argument, "kind and name go together.");
  }
  const Json document = {{"kind", task.text("kind")}, {"metadata", {{"name", task.text("name")}}}};
  return definitions_in(task, std::vector<Json>(1, document), state_option(task));
}

void check_owner_options(const Task& task) {
  if (task.option("owner").is_null()) {
    for (const char* option : {"prune", "take_over"}) {
      if (task.flag(option)) {
        throw Error(ErrorKind::invalid_argument, fmt::format("{} needs owner.", option));
      }
    }
    return;
  }
  const std::string& owner = task.text("owner");
  if (const std::string rule = owner.empty() ? "must not be blank" : text_rule::label_value(owner); !rule.empty()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("owner is stored in a label, and {} {}.", quote(owner), rule));
  }
  if (task.flag("prune") && (state_option(task) == State::absent || !task.option("name").is_null())) {
    throw Error(ErrorKind::invalid_argument,
                "prune keeps only what definition or src holds, so it goes neither with state: absent nor with name.");
  }
  if (task.flag("prune") && state_option(task) == State::patched) {
    throw Error(ErrorKind::invalid_argument,
                "prune can't go with state: patched, which creates nothing: a renamed object would only be deleted.");
  }
}

Pruning pruning_option(const Task& task, const std::vector<Change>& changes) {
  if (std::ranges::none_of(changes, [](const Change& change) { return rules_of(*change.ref.kind).has_owner; })) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{} holds no object{}, so prune would delete all that {} owns. Nothing was written. To "
                            "delete objects, name them with state: absent.",
                            task.option("src").is_null() ? "definition" : "src",
                            changes.empty() ? "" : " that can have an owner", quote(task.text("owner"))));
  }
  const std::string& only = task.text("namespace");
  const auto outside = std::ranges::find_if(changes, [&](const Change& change) {
    return change.ref.in_namespace != only && rules_of(*change.ref.kind).has_owner;
  });
  if (!only.empty() && outside != changes.end()) {
    task.journal.warn(fmt::format("With namespace, only objects in {} are pruned, and so never one like {}.",
                                  quote(only), outside->ref.label()));
  }
  return {.owner = task.text("owner"), .in_namespace = only, .overlaps = !task.flag("ordered")};
}

void add_changes(const Task& task, std::vector<Change> changes, Batch& batch) {
  for (Change& change : changes) {
    change.missing_filters = task.flag("allow_missing_filters") ? MissingFilters::warn : MissingFilters::refuse;
  }
  if (const std::string& owner = task.text("owner"); !owner.empty()) {
    claim(changes, {owner, task.flag("take_over") ? Claim::Reach::any : Claim::Reach::unless_owned});
  }
  add_by_rank(batch, std::move(changes), task.option("src").is_null() ? Sorting::policy_kinds : Sorting::every_kind,
              task.flag("ordered") ? Overlap::no : Overlap::yes);
}

/// Some definitions are wrong in themselves. If the datastore answers soon, it may show what is wrong with the others.
Error refuse_definitions(Task& task, Definitions definitions) {
  constexpr double patience = 3;
  if (error_kind_of(definitions.problems) == ErrorKind::invalid_argument && !definitions.changes.empty()) {
    try {
      const Deadline deadline = task.deadline.within(patience);
      const auto store = open_datastore(task.connection(), deadline, task.journal);
      Batch batch(*store, task.connection().type, deadline, task.journal);
      add_changes(task, std::move(definitions.changes), batch);
      append(definitions.problems, batch.check(BatchMode::check));
    } catch (const Error& error) {
      task.journal.warn(fmt::format("The other definitions were not checked against the datastore: {}", error.what()));
    }
  }
  return refusal(definitions.problems);
}

void run_resource(Task& task) {
  check_owner_options(task);
  Definitions definitions = resource_definitions(task);
  task.result.set("resources", Json::array());
  task.result.set("outcomes", Json::array());
  if (!definitions.problems.empty()) {
    throw refuse_definitions(task, std::move(definitions));
  }

  std::optional<Pruning> pruning;
  if (task.flag("prune")) {
    pruning = pruning_option(task, definitions.changes);
  } else if (definitions.changes.empty() && !task.option("src").is_null()) {
    task.journal.warn("src holds no object. Of a folder, only the .yaml, .yml and .json files are read.");
  }

  Batch batch = new_batch(task);
  if (pruning) {
    batch.prune(std::move(*pruning));
  }
  add_changes(task, std::move(definitions.changes), batch);
  Guarding guarding = guarding_by_option(task);
  guarding.returns_created = true;
  run_batch(task, batch, guarding, {.resources = true, .unfinished = !task.flag("ordered")});
}

}  // namespace

Module calico_resource_module() {
  return {
      .name = "calico_resource",
      .summary = "Create, change and delete Calico resources as calicoctl would",
      .description = {"Writes BGP settings, pools, policies, tiers, network sets, host endpoints, the components' "
                      "settings and existing Nodes, with Calico's own defaults and validation. That is every kind that "
                      "calicoctl writes, except WorkloadEndpoint, Profile and CalicoNodeStatus.",
                      "All the objects are validated before the first is written. They are then written in order, each "
                      "only if it differs."},
      .writes = true,
      .options = with_definition_options({
          {.name = "kind", .description = "With name, the one object to act on, in place of definition."},
          {.name = "name", .description = "That object's name."},
          {.name = "state",
           .description = "present merges the definition in, and creates a missing object. patched warns and skips "
                          "a missing object. "
                          "replaced makes spec exactly the definition's, and so the labels of a network set or host "
                          "endpoint, except the owner's. absent deletes.",
           .fallback = R"("present")",
           .choices = {"present", "patched", "replaced", "absent"}},
          {.name = "owner",
           .description = "Label the objects with tortie.calico/owner and this value, and refuse those that have "
                          "another. Nodes and the IPAMConfiguration get no owner.",
           .version_added = "1.1.0"},
          {.name = "prune",
           .type = Type::boolean,
           .description = "After all writes have succeeded, delete the objects of owner that the definition lacks. "
                          "One that is in use stays, with a warning. With namespace, only objects in it are pruned. "
                          "An empty definition is refused, and so is state: patched.",
           .fallback = "false",
           .version_added = "1.1.0"},
          {.name = "take_over",
           .type = Type::boolean,
           .description = "With owner, also write or delete the definition's objects that another owner has.",
           .fallback = "false",
           .version_added = "1.1.0"},
          {.name = "ordered",
           .type = Type::boolean,
           .description =
               "false overlaps the writes, goes on after one fails, and reports every outcome. Changes "
               "to one object keep their order, and a BGPFilter is written before a peer that names it. "
               "Tiers and sets, policies and host endpoints follow in that order, unless a write has failed. "
               "Once a host has an endpoint, the guard keeps what decides host policy one after another.",
           .fallback = "true",
           .version_added = "1.1.0"},
          {.name = "allow_unknown_fields",
           .type = Type::boolean,
           .description = "Let through fields and choices that only a newer Calico knows.",
           .fallback = "false"},
          {.name = "allow_missing_filters",
           .type = Type::boolean,
           .description = "Warn, rather than fail, when a BGPPeer names a BGPFilter that does not exist yet.",
           .fallback = "false"},
          {.name = "force",
           .type = Type::boolean,
           .description =
               "Delete an IPPool although addresses in it are allocated. They stay allocated. prune ignores it.",
           .fallback = "false",
           .version_added = "1.1.0"},
          on_harm_option(),
          keep_open_option(),
          ssh_option(),
      }),
      .returns = with_guard_returns(
          {{"resources", "list", "The objects that exist afterwards, as calicoctl shows them."},
           {"outcomes", "list",
            "The kind, name, action and attempts of each object, and any namespace. action is created, updated, "
            "deleted, "
            "unchanged, skipped or unknown. When ordered is false it may also be failed, with error_kind and "
            "msg, or untried.",
            "success, and as far as it got on failure"},
           {"previous", "list",
            "The objects that were changed or deleted, as they were, with null for what the task added to "
            "them. As a definition it restores them.",
            "success, and as far as it got on failure", "1.1.0"},
           {"created", "list", "The new objects, as a definition for state absent.",
            "success, and as far as it got on failure", "1.1.0"}}),
      .run = run_resource,
  };
}

}  // namespace tortie
