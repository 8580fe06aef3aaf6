#include <algorithm>

#include "modules/role_checks.hpp"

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
  const std::vector<ErrorKind> kinds = reportable_kinds();
  const auto is_asked_for = [&](ErrorKind kind) { return name_of(kind) == task.text("error_kind"); };
  report_problems(task, given.is_array() ? given.get<Strings>() : Strings{},
                  *std::ranges::find_if(kinds, is_asked_for));
}

}  // namespace

Module calico_report_module() {
  return {
      .name = "calico_report",
      .summary = "Show warnings, and fail with a list of problems",
      .description = {"Lets a role raise real warnings, which no built-in task can, and report all its problems in one "
                      "failure. It reads and changes nothing."},
      .audience = Audience::roles,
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
