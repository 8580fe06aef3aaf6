#include "modules/help.hpp"

#include <fmt/format.h>

#include "modules/table.hpp"
#include "task/common_options.hpp"

namespace tortie {
namespace {

std::string option_lines(const std::vector<Option>& options, const std::string& indent) {
  std::string text;
  for (const Option& option : options) {
    const std::string note =
        option.required ? " Required." : (option.fallback.empty() ? "" : fmt::format(" Default: {}.", option.fallback));
    const std::string choices =
        option.choices.empty() ? "" : fmt::format(" Choices: {}.", fmt::join(option.choices, ", "));
    text += fmt::format("\n  {:28}{}{}{}", indent + std::string(option.name), option.description, choices, note);
    text += option_lines(option.options, indent + "  ");
  }
  return text;
}

}  // namespace

std::string usage(const Module* module) {
  const std::string_view name = module == nullptr ? "MODULE" : module->name;
  std::string text = fmt::format(
      "Usage: {} ARGUMENTS_FILE\n\n"
      "An Ansible module of Tortie " TORTIE_VERSION
      ". It reads its options as one JSON object from the file (- for standard input),\n"
      "and prints its result as another. Add \"_ansible_check_mode\": true to change nothing.\n\n",
      name);
  if (module == nullptr) {
    text += "Modules, each a link to this executable:\n";
    for (const Module& each : all_modules()) {
      text += fmt::format("  {:28}{}{}\n", each.name, each.summary,
                          each.audience == Audience::roles ? " (for the roles)" : "");
    }
    return text +
           "\n--version prints the versions. As JSON, --describe prints every module's declaration, and --variables\n"
           "the inventory variables that the roles read.";
  }
  return text + fmt::format("{}\n\nOptions:{}", module->summary, option_lines(all_options(*module), ""));
}

Json describe_modules() {
  Json all = Json::array();
  for (const Module& module : all_modules()) {
    Json returns = Json::object();
    for (const Returned& each : all_returns(module)) {
      returns[std::string(each.name)] = {
          {"description", each.description}, {"type", each.type}, {"returned", each.when}};
      if (!each.version_added.empty()) {
        returns[std::string(each.name)]["version_added"] = each.version_added;
      }
    }
    Strings own;
    for (const Option& option : module.options) {
      own.emplace_back(option.name);
    }
    all.push_back({{"name", module.name},
                   {"summary", module.summary},
                   {"description", module.description},
                   {"audience", module.audience == Audience::roles ? "roles" : "playbooks"},
                   {"version_added", module.version_added},
                   {"uses_datastore", module.reach == Reach::datastore},
                   {"writes", module.writes},
                   {"options", describe(all_options(module))},
                   {"own_options", own},
                   {"returns", returns}});
  }
  return all;
}

}  // namespace tortie
