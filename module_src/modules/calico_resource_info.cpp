#include <fmt/format.h>

#include "calico/resource.hpp"
#include "calico/values/selector.hpp"
#include "datastore/policy_names.hpp"
#include "modules/resource_tasks.hpp"
#include "task/module.hpp"

namespace tortie {
namespace {

Ref wanted_resources(const Task& task) {
  Ref ref{&kind_named(trim(task.text("kind")))};
  if (!task.option("name").is_null()) {
    ref.name = name_option(task, "name");
  }
  if (!task.option("namespace").is_null()) {
    if (!ref.kind->namespaced) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} has no namespace. Remove that option.", ref.kind->name));
    }
    ref.in_namespace = name_option(task, "namespace");
  }
  if (ref.kind->namespaced && !ref.name.empty() && ref.in_namespace.empty()) {
    ref.in_namespace = "default";
  }
  return ref;
}

void run_resource_info(Task& task) {
  const Ref ref = wanted_resources(task);
  const Selector selector(task.text("selector"));
  const ListFilter selected = [&](Json& resource) {
    resource = as_shown(*ref.kind, std::move(resource));
    add_tier_label(*ref.kind, resource);
    return selector.matches(dig(resource, {"metadata", "labels"}));
  };
  Datastore& store = task.store();
  Json resources = Json::array();
  try {
    if (ref.name.empty()) {
      resources.get_ref<Json::array_t&>() = store.list(*ref.kind, ref.in_namespace, selected);
    } else if (auto stored = find_stored(store, ref); stored && selected(stored->resource)) {
      resources.push_back(std::move(stored->resource));
    }
  } catch (const Error& error) {
    throw error.about(ref.name.empty() ? fmt::format("{} list", ref.kind->name) : ref.label());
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
               .description = "The kind, in any letter case, in the plural, or by calicoctl's short name.",
               .required = true},
              {.name = "name", .description = "Only the resource of this name."},
              {.name = "namespace",
               .description =
                   "For a namespaced kind. Without it, all namespaces are listed, and a name is looked up in default."},
              {.name = "selector",
               .description = "Only the resources whose labels match this selector, in Calico's syntax."},
          },
      .returns = {{"resources", "list", "The resources in projectcalico.org/v3 form. Empty when there is none."}},
      .run = run_resource_info,
  };
}

}  // namespace tortie
