#include "modules/given_definitions.hpp"

#include "base/documents.hpp"
#include "calico/source_files.hpp"
#include "modules/resource_tasks.hpp"

namespace tortie {
namespace {

UnknownFields unknown_fields_option(const Task& task) {
  return task.flag("allow_unknown_fields") ? UnknownFields::allow : UnknownFields::refuse;
}

ReadingTerms reading_terms(const Task& task) {
  ReadingTerms terms{.replaces_labels = true};
  if (!task.option("namespace").is_null()) {
    terms.in_namespace = name_option(task, "namespace");
  }
  return terms;
}

std::vector<Json> inline_documents(const Task& task, Gaps gaps) {
  const Json& definition = task.option("definition");
  if (!definition.is_string()) {
    return std::vector<Json>(1, definition);
  }
  std::vector<Json> documents = parse_documents(
      text_at(definition, {}), {"definition", ErrorKind::invalid_argument, &task.journal, gaps == Gaps::refuse});
  if (documents.empty()) {
    throw Error(ErrorKind::invalid_argument, "definition is blank. To do nothing, give an empty list.");
  }
  if (documents.size() == 1 && documents.front().is_string()) {
    throw Error(ErrorKind::invalid_argument, "definition holds no resource, only plain text. To read a file, use src.");
  }
  return documents;
}

}  // namespace

std::vector<Option> with_definition_options(std::vector<Option> others) {
  others.insert(
      others.begin(),
      {{.name = "definition",
        .type = Type::raw,
        .description = "A resource, a list of them, a List kind, or YAML or JSON text with any number of "
                       "documents. The output of calicoctl get or kubectl get is valid as it stands.",
        .aliases = {"resource_definition", "inline"}},
       {.name = "src",
        .type = Type::raw,
        .description = "In place of definition, a file or folder on the controller, or a list of them, found as the "
                       "copy module finds its src. Of a folder and those in it, the .yaml, .yml and .json files are "
                       "read, except hidden ones. They are no templates, and may be encrypted with Ansible Vault.",
        .version_added = "1.1.0"},
       {.name = "namespace",
        .description = "The namespace of the namespaced objects that name none. Without it that is default.",
        .version_added = "1.1.0"}});
  return others;
}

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

Definitions given_definitions(const Task& task, State state, Gaps gaps) {
  const Json& files = task.option("src");
  if (files.is_null() == task.option("definition").is_null()) {
    throw Error(ErrorKind::invalid_argument, "give either definition or src.");
  }
  if (files.is_null()) {
    return definitions_in(task, inline_documents(task, gaps), state);
  }
  ReadingTerms terms = reading_terms(task);
  // An export has Nodes, and must be fit for `replaced`.
  terms.merges_irreplaceable = true;
  terms.gaps = gaps;
  return read_source_files(files, state, unknown_fields_option(task), terms, task.journal);
}

Definitions definitions_in(const Task& task, const std::vector<Json>& documents, State state) {
  return read_definitions(documents, state, unknown_fields_option(task), reading_terms(task));
}

}  // namespace tortie
