#include <fmt/format.h>

#include <algorithm>

#include "calico/portable.hpp"
#include "datastore/configuration.hpp"
#include "modules/role_task.hpp"

namespace tortie {
namespace {

std::vector<Json> export_every_kind(Datastore& store, const Selector& selector) {
  std::vector<Json> definitions;
  for (const Kind* kind : configuration_kinds("")) {
    try {
      std::ranges::move(export_kind(store, *kind, "", selector), std::back_inserter(definitions));
    } catch (const Error& error) {
      throw error.about(fmt::format("{} list", kind->name)).adding("No file was changed.");
    }
  }
  return definitions;
}

void run_role_export(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  if (trim(task.text("dest")).empty()) {
    throw Error(ErrorKind::invalid_argument, "calico_export_dest is blank. Name a folder on the controller.");
  }
  const std::string selection = role.inventory.value("export_selector").text();
  const Selector selector(selection);
  if (!role.use_cluster_credentials()) {
    return;
  }
  const std::vector<Json> selected = export_every_kind(task.store(), selector);
  // Without its file, an object that is merely not selected would be pruned.
  Strings existing;
  std::ranges::transform(selection.empty() ? selected : export_every_kind(task.store(), Selector("")),
                         std::back_inserter(existing), export_path);
  // That is what another cluster's datastore looks like, and going on would remove every file.
  if (existing.empty()) {
    throw Error(ErrorKind::not_found,
                "the datastore holds nothing to export. Check the connection. No file was changed.");
  }
  if (selected.empty()) {
    task.journal.warn("calico_export_selector selects no object.");
  }
  task.result.set("exported", selected.size());
  task.result.set("save", {{"mark", export_mark}, {"files", export_files(selected)}, {"existing", existing}});
}

}  // namespace

Module calico_role_export_module() {
  return for_roles({
      .name = "calico_role_export",
      .summary = "Save the cluster's configuration as files on the controller",
      .description = {"The work of the role calico_export. The action plugin writes the files."},
      .writes = true,
      .options = {{.name = "dest", .description = "The folder on the controller.", .required = true}},
      .returns = {{"exported", "int", "The number of objects."},
                  {"dest", "str", "The folder."},
                  {"written", "list", "The files in it that were created or changed."},
                  {"removed", "list", "The exported files whose object is gone."}},
      .prepare = [](Json& arguments) { take_timeout(arguments, "export_timeout"); },
      .run = run_role_export,
  });
}

}  // namespace tortie
