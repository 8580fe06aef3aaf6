#include <fmt/format.h>

#include "calico/portable.hpp"
#include "datastore/configuration.hpp"
#include "modules/role_task.hpp"

namespace tortie {
namespace {

void run_role_export(Task& task) {
  RoleTask role(task);
  role.warn_of_mistakes();
  if (trim(task.text("dest")).empty()) {
    throw Error(ErrorKind::invalid_argument, "calico_export_dest is blank. Name a folder on the controller.");
  }
  const Selector selector(role.inventory.value("export_selector").text());
  if (!role.use_cluster_credentials() || role.is_new_cluster()) {
    return;
  }
  std::vector<Json> definitions;
  for (const Kind* kind : configuration_kinds("")) {
    try {
      std::ranges::move(export_kind(task.store(), *kind, "", selector), std::back_inserter(definitions));
    } catch (const Error& error) {
      throw error.about(fmt::format("{} list", kind->name)).adding("No file was changed.");
    }
  }
  // That is what another cluster's datastore looks like, and going on would remove every file.
  if (definitions.empty()) {
    throw Error(ErrorKind::not_found,
                "the datastore holds nothing to export. Check the connection, and any calico_export_selector. No file "
                "was changed.");
  }
  task.result.set("exported", definitions.size());
  task.result.set("save", {{"mark", export_mark}, {"files", export_files(definitions)}});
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
