#include "inventory/host_files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/documents.hpp"
#include "base/file.hpp"

namespace tortie {
namespace {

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

}  // namespace

bool has_content(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_size > 0 : errno == EACCES;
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

ChosenFiles choose_files(const Json& candidates, const Json& cni) {
  const Json completed = completed_candidates(candidates, cni);
  if (const auto usable = std::ranges::find_if(completed, is_usable); usable != completed.end()) {
    return {true, *usable};
  }
  if (const auto whole = std::ranges::find_if_not(completed, lacks_endpoints); whole != completed.end()) {
    return {false, *whole};
  }
  return {false, completed.empty() ? Json::object() : completed.front()};
}

}  // namespace tortie
