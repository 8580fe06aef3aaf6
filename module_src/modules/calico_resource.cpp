#include <fmt/format.h>

#include <utility>

#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"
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

Json outcome_of(const Ref& ref, Action action, int attempts) {
  return {{"kind", ref.kind->name}, {"name", ref.name}, {"action", name_of(action)}, {"attempts", attempts}};
}

std::optional<Stored> read_for_change(Datastore& store, const Ref& ref) {
  try {
    return store.get(ref);
  } catch (const Error& error) {
    throw error.about(ref.label());
  }
}

/// Takes the changes out of `definitions`. One for a missing object that is not ours to create joins its problems.
Batch read_batch(Task& task, Datastore& store, const Deadline& deadline, Definitions& definitions) {
  const bool needs_release = task.connection().type == DatastoreType::etcdv3;
  bool suggested = false;
  Batch batch(store, deadline, task.journal);
  for (Change& change : std::exchange(definitions.changes, {})) {
    auto current = read_for_change(store, change.ref);
    const WriteRules& rules = rules_of(*change.ref.kind);
    if (!current && change.state == State::present && !rules.why_not_created.empty()) {
      // A suggestion costs a list of the whole kind, so only the first gets one.
      const std::string hint = std::exchange(suggested, true) ? "" : suggest_names(store, change.ref);
      Problems missing(change.ref);
      missing.add(ProblemCode::missing_object, "",
                  fmt::format("not found, and {}{} {}", rules.why_not_created, hint, rules.when_missing));
      append(definitions.problems, missing.list());
      continue;
    }
    if (needs_release && change.state != State::absent && change.ref.kind->has_crd()) {
      follow_release(change, batch.release(), current ? std::optional(current->resource) : std::nullopt);
    }
    change.missing_filters = task.flag("allow_missing_filters") ? MissingFilters::warn : MissingFilters::refuse;
    batch.add(std::move(change), std::move(current));
  }
  return batch;
}

/// Some definitions are wrong in themselves. If the datastore answers soon, it may show what is wrong with the others.
Error refuse_definitions(Task& task, Definitions definitions) {
  constexpr double patience = 3;
  if (error_kind_of(definitions.problems) == ErrorKind::invalid_argument && !definitions.changes.empty()) {
    try {
      const Deadline deadline = task.deadline.within(patience);
      const auto store = open_datastore(task.connection(), deadline, task.journal);
      append(definitions.problems, read_batch(task, *store, deadline, definitions).check(Batch::Mode::check));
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

  Batch batch = read_batch(task, task.store(), task.deadline, definitions);
  if (!definitions.problems.empty()) {
    append(definitions.problems, batch.check(Batch::Mode::check));
    throw refusal(definitions.problems);
  }
  const auto progress = [&](const Ref& ref, int attempts, bool may_have_written) {
    task.result.suppose(may_have_written ? Json{{"changed", true},
                                                {"outcomes", Json::array({outcome_of(ref, Action::unknown, attempts)})}}
                                         : Json::object());
  };
  const auto done = [&](const Ref& ref, const Step& step) {
    if (is_write(step.action)) {
      task.result.set("changed", true);
      if (task.mode.diff) {
        task.result.append("diff", diff_of(ref, step));
      }
    }
    task.result.suppose(Json::object());
    task.result.append("outcomes", outcome_of(ref, step.action, step.attempts));
    if (step.after) {
      task.result.append("resources", as_shown(*ref.kind, *step.after));
    }
  };
  batch.run(batch_mode(task), {progress, done});
}

}  // namespace

Module calico_resource_module() {
  return {
      .name = "calico_resource",
      .summary = "Create, change and delete Calico resources as calicoctl would",
      .description = {"Writes BGPPeers, BGPConfigurations, BGPFilters, FelixConfigurations, IPPools, IPReservations "
                      "and existing Nodes, with Calico's "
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
              {.name = "allow_unknown_fields",
               .type = Type::boolean,
               .description = "Let through fields and choices that only a newer Calico knows.",
               .fallback = "false"},
              {.name = "allow_missing_filters",
               .type = Type::boolean,
               .description = "Warn, rather than fail, when a BGPPeer names a BGPFilter that does not exist yet.",
               .fallback = "false"},
          },
      .returns = {{"resources", "list", "The objects that exist afterwards, as calicoctl shows them."},
                  {"outcomes", "list",
                   "The kind, name, action and attempts of each object. action is created, updated, deleted, "
                   "unchanged, skipped or unknown.",
                   "success, and as far as it got on failure"}},
      .run = run_resource,
  };
}

}  // namespace tortie
