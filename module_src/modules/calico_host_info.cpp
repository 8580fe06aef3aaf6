#include "inventory/host_files.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

void run_host_info(Task& task) {
  Json existing = Json::array();
  for (const Json& path : task.option("paths")) {
    if (has_content(path.get<std::string>())) {
      existing.push_back(path);
    }
  }
  const Json cni = find_calico_cni(task.text("cni_config_dir"), task.journal);
  const ChosenFiles chosen = choose_files(task.option("candidates"), cni);
  task.result.set("found", chosen.found);
  task.result.set("candidate", chosen.candidate);
  task.result.set("existing", std::move(existing));
  task.result.set("cni", cni);
}

}  // namespace

Module calico_host_info_module() {
  return {
      .name = "calico_host_info",
      .summary = "Find Calico's CNI configuration and credentials files on a host",
      .description = {"Says which datastore Calico's CNI plugin uses on this host, and which of several sets of "
                      "credentials is there. It opens no credentials file and makes no connection."},
      .audience = Audience::roles,
      .reach = Reach::host,
      .options = {{.name = "paths", .type = Type::list, .description = "Files to look for.", .elements = Type::path},
                  {.name = "cni_config_dir",
                   .type = Type::path,
                   .description = "The folder of the CNI configuration.",
                   .fallback = R"("/etc/cni/net.d")"},
                  {.name = "candidates",
                   .type = Type::list,
                   .description = "Connections to choose from, the best first. Each has datastore_type, and either the "
                                  "path kubeconfig, or etcd_endpoints and the paths ca_cert, client_cert and "
                                  "client_key. The CNI configuration supplies etcd endpoints that are left empty, and "
                                  "its certificates are tried last.",
                   .elements = Type::dict}},
      .returns =
          {{"existing", "list", "Those of paths that exist and are not empty."},
           {"cni", "dict",
            "Empty without a Calico CNI configuration. Otherwise its file, datastore_type (kubernetes or etcdv3), "
            "etcd_endpoints, etcd_ca_cert_file, etcd_cert_file, etcd_key_file and kubeconfig."},
           {"found", "bool", "Whether all the files of some candidate exist and are not empty."},
           {"candidate", "dict", "The first such candidate. When none was found, the one to name in an error."}},
      .run = run_host_info,
  };
}

}  // namespace tortie
