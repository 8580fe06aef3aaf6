#include <fmt/format.h>

#include <algorithm>

#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

std::vector<ErrorKind> reportable_kinds() {
  std::vector<ErrorKind> kinds;
  for (int number = 0; number <= static_cast<int>(ErrorKind::conflict); ++number) {
    kinds.push_back(static_cast<ErrorKind>(number));
  }
  return kinds;
}

std::vector<std::string_view> reportable_kind_names() {
  std::vector<std::string_view> names;
  std::ranges::transform(reportable_kinds(), std::back_inserter(names), [](ErrorKind kind) { return name_of(kind); });
  return names;
}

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
  const std::vector<ErrorKind> kinds = reportable_kinds();
  const auto is_asked_for = [&](ErrorKind kind) { return name_of(kind) == task.text("error_kind"); };
  throw Error(*std::ranges::find_if(kinds, is_asked_for), message);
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
                   .description = "With any of these the task fails, and its message lists them all."},
                  {.name = "error_kind",
                   .description = "The error_kind of that failure.",
                   .fallback = R"("invalid_argument")",
                   .choices = reportable_kind_names()}},
      .returns = {{"problems", "list", "The problems, as given.", "always"}},
      .run = run_report,
  };
}

}  // namespace tortie
