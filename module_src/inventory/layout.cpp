#include "inventory/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inventory/host_files.hpp"
#include "net/url.hpp"

namespace tortie {
namespace {

std::string text_or(const Value& value, const std::string& otherwise) {
  return value.is_set ? value.text() : otherwise;
}

/// Kubespray names a host's certificate after it.
std::string own_file(const Inventory& inventory, std::string_view key, std::string_view ending) {
  const std::string ours = "node-" + inventory.runs_on;
  const std::string theirs = "node-" + inventory.current + std::string(ending);
  const std::string name = text_or(inventory.value(key), theirs);
  return name == theirs ? ours + std::string(ending) : name;
}

/// An empty choice stands for the endpoints in the CNI configuration.
std::vector<Json> etcd_endpoint_choices(const Inventory& inventory) {
  if (const Value given = inventory.value("etcd_endpoints"); !given.list().empty()) {
    return std::vector<Json>(1, given.json);
  }
  const bool ipv4 = inventory.value("ipv4_stack").is_true();
  Json urls = Json::array();
  bool guessed = false;
  for (const std::string& host : inventory.etcd) {
    std::string address = inventory.value(ipv4 ? "etcd_ipv4_address" : "etcd_ipv6_address", host).text();
    if (address.empty()) {
      guessed = true;
      address = text_or(inventory.value("login_address", host), host);
    }
    urls.push_back(fmt::format("https://{}:2379", contains(address, ":") ? "[" + address + "]" : address));
  }
  // The address that Ansible logs in to is a worse guess than what Calico uses already.
  std::vector<Json> choices(guessed ? 1 : 0, Json::array());
  choices.push_back(std::move(urls));
  return choices;
}

Json etcd_candidates(const Inventory& inventory) {
  struct Files {
    std::string folder, ca, cert, key;
  };
  // Calico's links come first. They don't exist before the first install, but their targets do.
  std::vector<Files> places = {{inventory.value("calico_cert_dir").text(), "ca_cert.crt", "cert.crt", "key.pem"}};
  if (inventory.value("etcd_deployment_type").text() == "kubeadm") {
    places.push_back({text_or(inventory.value("kube_cert_dir"), inventory.value("kube_config_dir").text() + "/ssl"),
                      "etcd/ca.crt", "apiserver-etcd-client.crt", "apiserver-etcd-client.key"});
  }
  places.push_back({text_or(inventory.value("etcd_cert_dir"), inventory.value("etcd_config_dir").text() + "/ssl"),
                    inventory.value("etcd_ca_file").text(), own_file(inventory, "etcd_cert_file", ".pem"),
                    own_file(inventory, "etcd_key_file", "-key.pem")});
  Json candidates = Json::array();
  for (const Json& endpoints : etcd_endpoint_choices(inventory)) {
    for (const Files& files : places) {
      candidates.push_back({{"datastore_type", "etcdv3"},
                            {"etcd_endpoints", endpoints},
                            {"ca_cert", files.folder + "/" + files.ca},
                            {"client_cert", files.folder + "/" + files.cert},
                            {"client_key", files.folder + "/" + files.key}});
    }
  }
  return candidates;
}

bool shows_etcd(const Json& answer) { return text_at(answer, {"datastore_type"}) == "etcdv3"; }

/// Kubespray's default was once etcd, and it leaves such a cluster there. A host that is being added has no CNI
/// configuration yet, so the control plane's count. Adds the hosts that have not answered to `ask`.
std::optional<Json> sign_of_etcd(const Inventory& inventory, const Json& cni, Strings& ask) {
  if (!cni.empty()) {
    Json own = cni;
    own["host"] = inventory.runs_on;
    return shows_etcd(cni) ? std::make_optional(own) : std::nullopt;
  }
  std::set<std::string> answered = {inventory.runs_on};
  for (const Json* answer : inventory.notes("cni")) {
    if (shows_etcd(*answer)) {
      return std::make_optional(*answer);
    }
    answered.insert(text_at(*answer, {"host"}));
  }
  std::ranges::copy_if(inventory.control_plane, std::back_inserter(ask),
                       [&](const std::string& host) { return !answered.contains(host); });
  return std::nullopt;
}

Strings known_etcd_addresses(const Inventory& inventory) {
  Strings known;
  const auto add = [&](const std::string& address) {
    if (!address.empty() && std::ranges::count(known, lower(address)) == 0) {
      known.push_back(lower(address));
    }
  };
  for (const std::string& host : inventory.etcd) {
    for (const Value& address : inventory.every_value("stated_addresses", host)) {
      add(address.text());
    }
    add(host);
  }
  return known;
}

std::string bare_host(const std::string& url) {
  const std::string host = lower(parse_url(url, {"the endpoint", ErrorKind::config}).host);
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

std::optional<DatastoreType> named_datastore(const Inventory& inventory) {
  const std::string word = inventory.value("datastore").text();
  if (word == "etcd") {
    return DatastoreType::etcdv3;
  }
  return word == "kdd" || word == "kubernetes" ? std::make_optional(DatastoreType::kubernetes) : std::nullopt;
}

Json credential_candidates(const Inventory& inventory, DatastoreType type) {
  if (type == DatastoreType::etcdv3) {
    return etcd_candidates(inventory);
  }
  const bool administers = std::ranges::count(inventory.control_plane, inventory.runs_on) > 0 ||
                           inventory.value("control_plane_host").text() == inventory.runs_on;
  const std::string kubeconfig = administers ? inventory.value("kube_config_dir").text() + "/admin.conf"
                                             : inventory.value("cni_config_dir").text() + "/calico-kubeconfig";
  return Json::array({{{"datastore_type", "kubernetes"}, {"kubeconfig", kubeconfig}}});
}

Located locate_credentials(const Inventory& inventory, bool asked, Journal& journal) {
  if (inventory.connection_given) {
    return {.given = true, .found = true};
  }
  auto type = named_datastore(inventory);
  if (!type) {
    throw Error(ErrorKind::invalid_argument, fmt::format("calico_datastore is {}. Set it to kdd or etcd.",
                                                         quote(inventory.value("datastore").text())));
  }
  Located located;
  located.cni = find_calico_cni(inventory.value("cni_config_dir").text(), journal);
  const auto sign =
      type == DatastoreType::kubernetes ? sign_of_etcd(inventory, located.cni, located.ask) : std::nullopt;
  if (sign) {
    journal.warn(
        fmt::format("calico_datastore is kdd, but {} on {} shows that Calico runs on etcd. Using etcd. Set "
                    "\"calico_datastore: etcd\" in the inventory.",
                    text_at(*sign, {"file"}), text_at(*sign, {"host"})));
  }
  if (asked) {
    located.ask.clear();
  }
  ChosenFiles chosen =
      choose_files(credential_candidates(inventory, sign ? DatastoreType::etcdv3 : *type), located.cni);
  located.found = chosen.found;
  located.candidate = std::move(chosen.candidate);
  return located;
}

std::string explain_no_credentials(const Inventory& inventory, const Located& located) {
  const std::string& kubeconfig = text_at(located.candidate, {"kubeconfig"});
  const std::string& cni = text_at(located.cni, {"file"});
  return fmt::format("{} has no {}{}, so nothing was compared with the cluster. {} {}, or set calico_connection.",
                     inventory.runs_on, kubeconfig.empty() ? text_at(located.candidate, {"client_key"}) : kubeconfig,
                     cni.empty() ? "" : fmt::format(", although {} shows that Calico is installed", cni),
                     cni.empty() ? "That is right before the first install. Otherwise check" : "Check",
                     kubeconfig.empty() ? "calico_cert_dir and etcd_cert_dir" : "kube_config_dir and calico_datastore");
}

Json cni_answer(const Inventory& inventory, Journal& journal) {
  const Json cni = find_calico_cni(inventory.value("cni_config_dir").text(), journal);
  return {{"host", inventory.runs_on}, {"file", dig(cni, {"file"})}, {"datastore_type", dig(cni, {"datastore_type"})}};
}

Strings explain_endpoints(const Inventory& inventory, DatastoreType type, const Readiness& readiness) {
  const Strings known = type == DatastoreType::etcdv3 ? known_etcd_addresses(inventory) : Strings();
  Strings sentences;
  for (const auto& [url, failure] : readiness.endpoints) {
    if (!failure) {
      continue;
    }
    std::string sentence = fmt::format("{} is not ready ({}): {}", url, name_of(failure->kind()), failure->what());
    sentence += sentence.ends_with('.') ? "" : ".";
    if (!known.empty() && std::ranges::count(known, bare_host(url)) == 0) {
      sentence += fmt::format(
          " {} is no address that the inventory gives for an etcd host ({}). It may come from an old cached fact: run "
          "again with --flush-cache.",
          bare_host(url), join(known, ", "));
    }
    sentences.push_back(std::move(sentence));
  }
  return sentences;
}

}  // namespace tortie
