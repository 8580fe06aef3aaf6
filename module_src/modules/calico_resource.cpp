#include <fmt/format.h>

#include <utility>

#include "base/documents.hpp"
#include "calico/schema/problems.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

State state_option(const Task& task) {
  const std::string& word = task.text("state");
  if (word == "patched") {
    return State::patched;
  }
  if (word == "replaced") {
    return State::replaced;
  }
  return word == "absent" ? State::absent : State::present;
}

std::vector<Json> resource_documents(const Task& task) {
  const Json& definition = task.option("definition");
  const bool named = !task.option("kind").is_null() || !task.option("name").is_null();
  if (definition.is_null() == !named) {
    throw Error(ErrorKind::invalid_argument, "give either definition, or kind and name.");
  }
  if (named) {
    if (task.option("kind").is_null() || task.option("name").is_null()) {
      throw Error(ErrorKind::invalid_argument, "kind and name go together.");
    }
    return {{{"kind", task.text("kind")}, {"metadata", {{"name", task.text("name")}}}}};
  }
  if (!definition.is_string()) {
    return std::vector<Json>(1, definition);
  }
  std::vector<Json> documents =
      parse_documents(text_at(definition, {}), {"definition", ErrorKind::invalid_argument, &task.journal});
  if (documents.empty()) {
    throw Error(ErrorKind::invalid_argument, "definition is blank. To do nothing, give an empty list.");
  }
  if (documents.size() == 1 && documents.front().is_string()) {
    throw Error(ErrorKind::invalid_argument,
                "definition holds no resource, only plain text. To read a file, use lookup('file', PATH).");
  }
  return documents;
}

void add_changes(const Task& task, std::vector<Change> changes, Batch& batch) {
  for (Change& change : changes) {
    change.missing_filters = task.flag("allow_missing_filters") ? MissingFilters::warn : MissingFilters::refuse;
  }
  if (task.flag("ordered")) {
    batch.add_in_order(std::move(changes));
  } else {
    batch.add_stage(std::move(changes));
  }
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
  const UnknownFields unknown = task.flag("allow_unknown_fields") ? UnknownFields::allow : UnknownFields::refuse;
  Definitions definitions = read_definitions(resource_documents(task), state_option(task), unknown);
  task.result.set("resources", Json::array());
  task.result.set("outcomes", Json::array());
  if (!definitions.problems.empty()) {
    throw refuse_definitions(task, std::move(definitions));
  }

  Batch batch = new_batch(task);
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
      .description = {"Writes BGPPeers, BGPConfigurations, BGPFilters, FelixConfigurations, IPPools, IPReservations, "
                      "the IPAMConfiguration and existing Nodes, with Calico's "
                      "own defaults and validation.",
                      "All the objects are validated before the first is written. They are then written in order, each "
                      "only if it differs."},
      .writes = true,
      .options =
          {
              {.name = "definition",
               .type = Type::raw,
               .description = "A resource, a list of them, a List kind, or YAML or JSON text with any number of "
                              "documents. The output of calicoctl get or kubectl get is valid as it stands.",
               .aliases = {"resource_definition", "inline"}},
              {.name = "kind", .description = "With name, the one object to act on, in place of definition."},
              {.name = "name", .description = "That object's name."},
              {.name = "state",
               .description = "present merges the definition in, and creates a missing object. patched warns and skips "
                              "a missing object. "
                              "replaced makes spec exactly the definition's. absent deletes.",
               .fallback = R"("present")",
               .choices = {"present", "patched", "replaced", "absent"}},
              {.name = "ordered",
               .type = Type::boolean,
               .description = "false overlaps the writes, goes on after one fails, and reports every outcome. Changes "
                              "to one object keep their order, and a BGPFilter is written before a peer that names it.",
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
               .description = "Delete an IPPool although addresses in it are allocated. They stay allocated.",
               .fallback = "false",
               .version_added = "1.1.0"},
              on_harm_option(),
          },
      .returns = with_guard_returns(
          {{"resources", "list", "The objects that exist afterwards, as calicoctl shows them."},
           {"outcomes", "list",
            "The kind, name, action and attempts of each object. action is created, updated, deleted, "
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
