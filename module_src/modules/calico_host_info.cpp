#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/file.hpp"
#include "task/module.hpp"
#include "task/task.hpp"

namespace tortie {
namespace {

// A file that we may not look at counts, so that its reader reports the denial and nobody takes the cluster for new.
bool has_content(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_size > 0 : errno == EACCES;
}

// In the order in which a container runtime considers them.
Strings cni_files(const std::string& folder, Journal& journal) {
  Strings files;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    const std::string extension = entry.path().extension();
    if ((extension == ".conflist" || extension == ".conf" || extension == ".json") && has_content(entry.path())) {
      files.push_back(entry.path());
    }
  }
  if (failure && failure != std::errc::no_such_file_or_directory) {
    journal.warn(fmt::format("Cannot list the CNI configuration in {}: {}.", quote(folder), failure.message()));
  }
  std::ranges::sort(files);
  return files;
}

Json calico_plugin_in(const Json& network) {
  const Json& chain = dig(network, {"plugins"});
  for (const Json& plugin : chain.is_array() ? chain : Json::array({network})) {
    if (text_at(plugin, {"type"}) == "calico") {
      return plugin;
    }
  }
  return nullptr;
}

Json describe_cni_plugin(const std::string& file, const Json& plugin) {
  const Strings endpoints = split(text_at(plugin, {"etcd_endpoints"}), ',');
  const std::string stated = lower(text_at(plugin, {"datastore_type"}));
  const bool on_etcd = stated.empty() ? !endpoints.empty() : stated == "etcdv3";
  Json cni = {{"file", file},
              {"datastore_type", on_etcd ? "etcdv3" : "kubernetes"},
              {"etcd_endpoints", endpoints},
              {"kubeconfig", text_at(plugin, {"kubernetes", "kubeconfig"})}};
  for (const char* key : {"etcd_ca_cert_file", "etcd_cert_file", "etcd_key_file"}) {
    cni[key] = text_at(plugin, {key});
  }
  return cni;
}

Json find_calico_cni(const std::string& folder, Journal& journal) {
  for (const std::string& file : cni_files(folder, journal)) {
    try {
      const Json plugin =
          calico_plugin_in(parse_json(read_file(file, "the CNI configuration"), {file, ErrorKind::config}));
      if (!plugin.is_null()) {
        return describe_cni_plugin(file, plugin);
      }
    } catch (const Error& error) {
      journal.warn(error.adding("It was left out of the search for Calico's CNI configuration.").what());
    }
  }
  return Json::object();
}

// The result repeats a candidate, so one may hold nothing but addresses and paths.
void check_candidate(const Json& candidate) {
  static const Strings known = {"datastore_type", "kubeconfig",  "etcd_endpoints",
                                "ca_cert",        "client_cert", "client_key"};
  const std::string& type = text_at(candidate, {"datastore_type"});
  if (type != "kubernetes" && type != "etcdv3") {
    throw Error(ErrorKind::invalid_argument, fmt::format("candidates: datastore_type is {}, not kubernetes or etcdv3. "
                                                         "In a role, set calico_datastore to kdd or etcd.",
                                                         quote(type)));
  }
  for (const auto& [key, value] : candidate.items()) {
    if (std::ranges::find(known, key) == known.end()) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("candidates: unknown key {}. Use {}.", quote(key), join(known, ", ")));
    }
    const bool is_path = value.is_string() && !has_control_characters(value.get_ref<const std::string&>());
    if (key != "etcd_endpoints" && !is_path) {
      throw Error(ErrorKind::invalid_argument, fmt::format("candidates: {} must be a string of one line.", key));
    }
  }
}

bool lacks_endpoints(const Json& candidate) {
  return text_at(candidate, {"datastore_type"}) == "etcdv3" && dig(candidate, {"etcd_endpoints"}).empty();
}

bool is_usable(const Json& candidate) {
  static const Strings files = {"kubeconfig", "ca_cert", "client_cert", "client_key"};
  return !lacks_endpoints(candidate) && std::ranges::all_of(files, [&](const std::string& key) {
    return !candidate.contains(key) || has_content(text_at(candidate, {key}));
  });
}

// The candidates, completed by what the CNI configuration knows of etcd, and then that configuration's own files.
Json completed_candidates(const Json& given, const Json& cni) {
  Json candidates = given.is_array() ? given : Json::array();
  Json endpoints;
  for (Json& candidate : candidates) {
    check_candidate(candidate);
    if (lacks_endpoints(candidate)) {
      candidate["etcd_endpoints"] = cni.value("etcd_endpoints", Json::array());
    }
    if (endpoints.empty()) {
      endpoints = dig(candidate, {"etcd_endpoints"});
    }
  }
  if (!endpoints.empty() && !text_at(cni, {"etcd_key_file"}).empty()) {
    candidates.push_back({{"datastore_type", "etcdv3"},
                          {"etcd_endpoints", endpoints},
                          {"ca_cert", cni["etcd_ca_cert_file"]},
                          {"client_cert", cni["etcd_cert_file"]},
                          {"client_key", cni["etcd_key_file"]}});
  }
  return candidates;
}

void run_host_info(Task& task) {
  Json existing = Json::array();
  for (const Json& path : task.option("paths")) {
    if (has_content(path.get<std::string>())) {
      existing.push_back(path);
    }
  }
  const Json cni = find_calico_cni(task.text("cni_config_dir"), task.journal);
  const Json candidates = completed_candidates(task.option("candidates"), cni);
  auto chosen = std::ranges::find_if(candidates, is_usable);
  task.result.set("found", chosen != candidates.end());
  if (chosen == candidates.end()) {
    chosen = std::ranges::find_if_not(candidates, lacks_endpoints);
  }
  const Json first = candidates.empty() ? Json::object() : candidates.front();
  task.result.set("candidate", chosen == candidates.end() ? first : *chosen);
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
