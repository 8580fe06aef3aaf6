#include "modules/resource_tasks.hpp"

#include <fmt/format.h>

#include "calico/resource.hpp"
#include "calico/schema/text_rules.hpp"

namespace tortie {

Json diff_of(const Ref& ref, const Step& step) {
  const auto shown = [&](const std::optional<Json>& resource) {
    return resource ? comparable(*ref.kind, *resource) : Json::object();
  };
  return {{"before_header", ref.label()},
          {"after_header", ref.label()},
          {"before", shown(step.before)},
          {"after", shown(step.after)}};
}

std::string suggest_names(Datastore& store, const Ref& ref) {
  try {
    return did_you_mean(ref.name, store.list_texts(*ref.kind, {"metadata", "name"}));
  } catch (const Error&) {
    // A worker may not list Nodes, and the missing object is the news anyway.
    return "";
  }
}

const std::string& name_option(const Task& task, std::string_view option) {
  const std::string& name = task.text(option);
  if (const std::string rule = text_rule::object_name(name); !rule.empty()) {
    const std::string hint = is_valid_name(lower(name)) ? fmt::format(" Did you mean {}?", quote(lower(name))) : "";
    throw Error(ErrorKind::invalid_argument, fmt::format("{} {} {}.{}", option, quote(name), rule, hint));
  }
  return name;
}

}  // namespace tortie
