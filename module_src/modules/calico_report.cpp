#include <fmt/format.h>

#include "modules/module.hpp"
#include "modules/task.hpp"

namespace tortie {
namespace {

void run_report(Task& task) {
  for (const Json& warning : task.option("warnings")) {
    task.journal.warn(warning.get<std::string>());
  }
  const Json& given = task.option("problems");
  const Strings problems = given.is_array() ? given.get<Strings>() : Strings{};
  task.result.set("problems", problems);
  if (problems.empty()) {
    return;
  }
  std::string message = problems.size() == 1 ? problems.front() : fmt::format("{} problems:", problems.size());
  for (size_t i = 0; problems.size() > 1 && i < problems.size(); ++i) {
    message += fmt::format(" ({}) {}", i + 1, problems[i]);
  }
  throw Error(ErrorKind::invalid_argument, message);
}

}  // namespace

Module calico_report_module() {
  return {
      .name = "calico_report",
      .summary = "Show warnings, and fail with a list of problems",
      .description = {"Lets a role raise real warnings, which no built-in task can, and report all its problems in one "
                      "failure. It reads and changes nothing."},
      .reach = Reach::host,
      .options = {{.name = "warnings", .type = Type::list, .description = "Each is shown as a warning."},
                  {.name = "problems",
                   .type = Type::list,
                   .description =
                       "With any of these the task fails as invalid_argument, and its message lists them all."}},
      .returns = {{"problems", "list", "The problems, as given.", "always"}},
      .run = run_report,
  };
}

}  // namespace tortie
