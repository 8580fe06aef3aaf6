#include <fmt/format.h>

#include <algorithm>

#include "calico/portable.hpp"
#include "datastore/configuration.hpp"
#include "datastore/policy_names.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

/// One for each kind. Without a name, it stands for the kind's list.
std::vector<Ref> wanted_resources(const Task& task) {
  const std::string name = task.option("name").is_null() ? "" : name_option(task, "name");
  const std::string in_namespace = task.option("namespace").is_null() ? "" : name_option(task, "namespace");
  if (lower(trim(task.text("kind"))) == "all") {
    if (!name.empty()) {
      throw Error(ErrorKind::invalid_argument, "name needs one kind, not all.");
    }
    std::vector<Ref> refs;
    for (const Kind* kind : configuration_kinds(in_namespace)) {
      refs.push_back({kind, "", in_namespace});
    }
    return refs;
  }
  const Kind& kind = kind_named(trim(task.text("kind")));
  if (!kind.namespaced && !in_namespace.empty()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} has no namespace. Remove that option.", kind.name));
  }
  if (task.flag("export") && !kind.writable()) {
    task.journal.warn(fmt::format("{} is not configuration, so an export has none.", kind.name));
  }
  return {{&kind, name, kind.namespaced && !name.empty() && in_namespace.empty() ? "default" : in_namespace}};
}

std::vector<Json> read_wanted(Datastore& store, const Ref& ref, const Selector& selector, bool exports) {
  const Kind& kind = *ref.kind;
  if (ref.name.empty()) {
    return exports
               ? export_kind(store, kind, ref.in_namespace, selector)
               : store.list(kind, ref.in_namespace, [&](Json& each) { return show_and_match(kind, each, selector); });
  }
  std::vector<Json> found;
  if (auto stored = find_stored(store, ref); stored && show_and_match(kind, stored->resource, selector)) {
    if (!exports) {
      found.push_back(std::move(stored->resource));
    } else if (auto definition = portable(kind, stored->resource)) {
      found.push_back(std::move(*definition));
    }
  }
  return found;
}

void run_resource_info(Task& task) {
  const std::vector<Ref> refs = wanted_resources(task);
  const Selector selector(task.text("selector"));
  Datastore& store = task.store();
  Json resources = Json::array();
  auto& found = resources.get_ref<Json::array_t&>();
  for (const Ref& ref : refs) {
    try {
      std::ranges::move(read_wanted(store, ref, selector, task.flag("export")), std::back_inserter(found));
    } catch (const Error& error) {
      throw error.about(ref.name.empty() ? fmt::format("{} list", ref.kind->name) : ref.label());
    }
  }
  if (task.flag("export")) {
    task.result.set("files", export_files(found));
  }
  task.result.set("resources", std::move(resources));
}

}  // namespace

Module calico_resource_info_module() {
  return {
      .name = "calico_resource_info",
      .summary = "Read Calico resources",
      .description = {"Reads one resource, or all of a kind, as calicoctl shows them.",
                      "An empty result is the datastore's own answer: a timeout or a refusal is a failure."},
      .options =
          {
              {.name = "kind",
               .description =
                   "The kind, in any letter case, in the plural, or by calicoctl's short name. Since 1.1.0, all "
                   "means every kind that calico_resource writes, in the order of writing.",
               .required = true},
              {.name = "name", .description = "Only the resource of this name."},
              {.name = "namespace",
               .description =
                   "For a namespaced kind. Without it, all namespaces are listed, and a name is looked up in default."},
              {.name = "selector",
               .description = "Only the resources whose labels match this selector, in Calico's syntax."},
              {.name = "export",
               .type = Type::boolean,
               .description = "Give sorted definitions that apply to any cluster. It leaves out the objects and fields "
                              "that the server or Calico's components own, and the owner's label.",
               .fallback = "false",
               .version_added = "1.1.0"},
          },
      .returns = {{"resources", "list", "The resources in projectcalico.org/v3 form. Empty when there is none."},
                  {"files", "dict", "The same as YAML texts, by the path that the playbook export gives each.",
                   "with export", "1.1.0"}},
      .run = run_resource_info,
  };
}

}  // namespace tortie
