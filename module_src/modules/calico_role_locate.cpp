#include "modules/role_task.hpp"

namespace tortie {
namespace {

void run_role_locate(Task& task) {
  RoleTask role(task);
  if (task.flag("answer")) {
    role.note("cni", cni_answer(role.inventory, task.journal));
    return;
  }
  role.use_own_credentials();
  task.result.set("found", role.located.found);
  task.result.set("candidate", role.located.candidate);
  task.result.set("cni", role.located.cni);
  const bool on_etcd = task.text("datastore_type").starts_with("etcd") || !task.option("etcd_endpoints").empty();
  task.result.set("datastore", on_etcd ? "etcd" : "kdd");
}

}  // namespace

Module calico_role_locate_module() {
  return for_roles({
      .name = "calico_role_locate",
      .summary = "Find the credentials that Kubespray has left on a host",
      .description = {"It opens no credentials file and makes no connection."},
      .options = {{.name = "answer",
                   .type = Type::boolean,
                   .description = "Only tell the rest of the run which datastore this host's CNI configuration names.",
                   .fallback = "false"}},
      .returns = {{"found", "bool", "Whether the host has credentials."},
                  {"candidate", "dict", "Their connection options. Empty when calico_connection is set."},
                  {"datastore", "str", "kdd or etcd."},
                  {"cni", "dict", "The host's CNI configuration, as from calico_host_info."}},
      .run = run_role_locate,
  });
}

}  // namespace tortie
