#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "calico/schema/field.hpp"
#include "calico/standalone_check.hpp"
#include "calico/values/version.hpp"
#include "modules/given_definitions.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

int release_option(Task& task) {
  if (task.option("calico_version").is_null()) {
    return newest_release;
  }
  const std::string& text = task.text("calico_version");
  const auto version = parse_version(trim(text));
  if (!version || (*version)[0] != 3 || (*version)[1] < oldest_release) {
    throw Error(
        ErrorKind::invalid_argument,
        fmt::format("calico_version must be v3.{} or later, such as v3.31.5, not {}.", oldest_release, quote(text)));
  }
  if ((*version)[1] > newest_release) {
    task.journal.warn(fmt::format("The rules of Calico {} are not known, so those of v3.{} were applied.",
                                  excerpt(text), newest_release));
    return newest_release;
  }
  return static_cast<int>((*version)[1]);
}

Json problem_entry(const Problem& problem) {
  return {{"kind", problem.kind},   {"name", problem.name}, {"namespace", problem.in_namespace},
          {"field", problem.field}, {"file", problem.file}, {"msg", problem.msg}};
}

void run_validate(Task& task) {
  const int release = release_option(task);
  Definitions definitions = given_definitions(task, state_option(task), Gaps::refuse);
  task.result.set("calico_version", fmt::format("v3.{}", release));
  task.result.set("checked", definitions.changes.size() + definitions.flawed.size());
  task.result.set("problems", Json::array());
  // A check of nothing would pass for ever, as after a folder is renamed.
  if (definitions.changes.empty() && definitions.problems.empty() && !task.option("src").is_null()) {
    throw Error(ErrorKind::invalid_argument,
                "src holds no object. Of a folder, only the .yaml, .yml and .json files are read.");
  }
  for (const Change& change : definitions.changes) {
    for (const std::string& warning : change.warnings) {
      task.journal.warn(warning);
    }
  }

  Strings messages;
  for (const Problem& problem : check_standalone(std::move(definitions), release)) {
    if (problem.is_warning()) {
      task.journal.warn(problem.msg);
    } else {
      task.result.append("problems", problem_entry(problem));
      messages.push_back(problem.msg);
    }
  }
  if (!messages.empty()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("{}{} problem{} for Calico v3.{}:\n- {}",
                            messages.size() > limits::listed_problems ? "At least " : "", messages.size(),
                            messages.size() == 1 ? "" : "s", release, join(messages, "\n- ")));
  }
}

}  // namespace

Module calico_validate_module() {
  return {
      .name = "calico_validate",
      .summary = "Check Calico resources without a cluster",
      .description =
          {"Holds definitions to the rules that calico_resource applies on a chosen release of Calico, and to "
           "each other: none may be given twice, and no pools may overlap.",
           "It makes no connection, and fails when there is a problem."},
      .version_added = "1.1.0",
      .reach = Reach::host,
      .options = with_definition_options({
          {.name = "calico_version",
           .description = "The release to check for, such as v3.31.5 or v3.31. Without it, the newest that is known."},
          {.name = "state",
           .description = "The state that they will be applied with. With present and replaced each object must be "
                          "whole, as for creating it. With patched, and for a Node, a part is enough.",
           .fallback = R"("present")",
           .choices = {"present", "patched", "replaced"}},
          {.name = "allow_unknown_fields",
           .type = Type::boolean,
           .description = "Let through fields and choices that only a newer Calico knows.",
           .fallback = "false"},
      }),
      .returns = {{"problems", "list",
                   "Each has kind, name, namespace, field, file and msg. What is not known or doesn't apply is empty.",
                   "success, and when there are problems"},
                  {"checked", "int", "The number of objects.", "success, and when there are problems"},
                  {"calico_version", "str", "The minor release whose rules were applied.",
                   "success, and when there are problems"}},
      .run = run_validate,
  };
}

}  // namespace tortie
