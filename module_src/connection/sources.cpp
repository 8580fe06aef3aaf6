#include "connection/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/file.hpp"

namespace tortie {
namespace {

/// One setting under each source's name for it. A source without it has an empty name.
struct Spelling {
  Setting* setting;
  std::string_view option;
  std::string_view file_field;
  std::string_view calicoctl_variable;
  /// After K8S_AUTH_, separated by spaces.
  std::string_view ansible_variables;
};

std::vector<Spelling> spellings(Settings& s) {
  return {
      {&s.datastore_type, "datastore_type", "datastoreType", "DATASTORE_TYPE", ""},
      {&s.kubeconfig, "kubeconfig", "kubeconfig", "KUBECONFIG", "KUBECONFIG"},
      {&s.kubeconfig, "", "kubeconfigInline", "", ""},
      {&s.context, "context", "k8sCurrentContext", "K8S_CURRENT_CONTEXT", "CONTEXT"},
      {&s.host, "host", "k8sAPIEndpoint", "K8S_API_ENDPOINT", "HOST"},
      {&s.token, "api_key", "k8sAPIToken", "K8SAPITOKEN", "API_KEY"},
      {&s.username, "", "", "", "USERNAME"},
      {&s.password, "", "", "", "PASSWORD"},
      {&s.impersonate_user, "", "", "", "IMPERSONATE_USER"},
      {&s.impersonate_groups, "", "", "", "IMPERSONATE_GROUPS"},
      {&s.api_group, "api_group", "calicoAPIGroup", "CALICO_API_GROUP", ""},
      {&s.use_pod_cidr, "", "usePodCIDR", "USE_POD_CIDR", ""},
      {&s.kubernetes_tls.ca, "ca_cert", "k8sCAFile", "K8S_CA_FILE", "SSL_CA_CERT CA_CERT"},
      {&s.kubernetes_tls.certificate, "client_cert", "k8sCertFile", "K8S_CERT_FILE", "CERT_FILE CLIENT_CERT"},
      {&s.kubernetes_tls.key, "client_key", "k8sKeyFile", "K8S_KEY_FILE", "KEY_FILE CLIENT_KEY"},
      {&s.etcd_endpoints, "etcd_endpoints", "etcdEndpoints", "ETCD_ENDPOINTS", ""},
      {&s.etcd_discovery_domain, "", "etcdDiscoverySrv", "ETCD_DISCOVERY_SRV", ""},
      {&s.etcd_username, "etcd_username", "etcdUsername", "ETCD_USERNAME", ""},
      {&s.etcd_password, "etcd_password", "etcdPassword", "ETCD_PASSWORD", ""},
      {&s.etcd_tls.ca, "ca_cert", "etcdCACertFile", "ETCD_CA_CERT_FILE", ""},
      {&s.etcd_tls.certificate, "client_cert", "etcdCertFile", "ETCD_CERT_FILE", ""},
      {&s.etcd_tls.key, "client_key", "etcdKeyFile", "ETCD_KEY_FILE", ""},
      {&s.etcd_tls.ca, "", "etcdCACert", "", ""},
      {&s.etcd_tls.certificate, "", "etcdCert", "", ""},
      {&s.etcd_tls.key, "", "etcdKey", "", ""},
      {&s.skip_verify, "", "k8sInsecureSkipTLSVerify", "K8S_INSECURE_SKIP_TLS_VERIFY", ""},
      {&s.verify, "validate_certs", "", "", "VERIFY_SSL VALIDATE_CERTS"},
      {&s.proxy, "proxy", "", "", "PROXY"},
      {&s.no_proxy, "no_proxy", "", "", "NO_PROXY"},
      // These tune calicoctl's own client, and mean nothing here.
      {nullptr, "", "k8sDisableNodePoll", "", ""},
      {nullptr, "", "k8sClientQPS", "", ""},
      {nullptr, "", "k8sClientBurst", "", ""},
      {nullptr, "", "etcdFIPSModeEnabled", "", ""},
  };
}

std::string option_text(std::string_view name, const Json& value) {
  if (value.is_object()) {
    return to_text(value);
  }
  if (!value.is_array()) {
    return scalar_text(value);
  }
  Strings items;
  for (const Json& item : value) {
    if (!item.is_string()) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} may list only strings, not {}.", name, type_word(item)));
    }
    items.push_back(item.get<std::string>());
  }
  return join(items, name == "kubeconfig" ? ":" : ",");
}

Json calicoctl_config_spec(const std::string& path, const Origin& origin) {
  const std::vector<Json> documents = parse_documents(read_file(path, "the calicoctl configuration"), origin);
  const Json config = documents.empty() ? Json() : with_lower_keys(documents.front());
  if (lower(text_at(config, {"kind"})) != "calicoapiconfig" ||
      lower(text_at(config, {"apiversion"})) != "projectcalico.org/v3") {
    throw Error(ErrorKind::config,
                origin.name + " must have apiVersion: projectcalico.org/v3 and kind: CalicoAPIConfig.");
  }
  const Json& spec = dig(config, {"spec"});
  if (!spec.is_object() && !spec.is_null()) {
    throw Error(ErrorKind::config,
                fmt::format("{} has {} as its spec, where a mapping belongs.", origin.name, type_word(spec)));
  }
  for (auto member = config.begin(); member != config.end(); ++member) {
    if (member.key() != "kind" && member.key() != "apiversion" && member.key() != "metadata" &&
        member.key() != "spec") {
      throw Error(ErrorKind::config, origin.name + " has a field outside its spec. Check the indentation.");
    }
  }
  return spec.is_null() ? Json::object() : spec;
}

/// Reads the first of the variables that is set.
void read_variable(Setting& setting, const Strings& names, Strings& seen) {
  for (const std::string& name : names) {
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && *value != '\0') {
      setting = {value, {"the variable " + name, ErrorKind::config}};
      seen.push_back(name);
      return;
    }
  }
}

}  // namespace

Settings settings_from_options(const Json& options) {
  Settings settings{.source = "options"};
  for (const Spelling& spelling : spellings(settings)) {
    if (const Json& value = dig(options, {spelling.option}); !value.is_null()) {
      *spelling.setting = {option_text(spelling.option, value),
                           {fmt::format("the option {}", spelling.option), ErrorKind::invalid_argument}};
    }
  }
  if (settings.api_group.value == "auto") {
    settings.api_group = {};
  }
  // Falling back to another source would aim a blank variable at whichever cluster this host knows.
  const bool located =
      settings.locates_etcd() || settings.locates_kubernetes() || !text_at(options, {"calicoctl_config"}).empty();
  for (const std::string_view name : {"kubeconfig", "host", "etcd_endpoints", "calicoctl_config"}) {
    if (!located && !dig(options, {name}).is_null()) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{} is empty. Give it a value, or omit it to use this host's own configuration.", name));
    }
  }
  return settings;
}

Settings settings_from_calicoctl_config(const std::string& path) {
  const Origin origin{"the calicoctl configuration " + path, ErrorKind::config};
  Json spec = calicoctl_config_spec(path, origin);
  const auto has = [&](std::string_view field) { return !scalar_text(dig(spec, {field})).empty(); };
  if ((has("etcdkey") || has("etcdcert") || has("etcdcacert")) &&
      (has("etcdkeyfile") || has("etcdcertfile") || has("etcdcacertfile"))) {
    throw Error(ErrorKind::config,
                origin.name + " mixes inline etcd certificates or keys with files. Use one form or the other.");
  }
  const bool inline_kubeconfig = has("kubeconfiginline");

  Settings settings{.source = path};
  Strings fields;
  for (const Spelling& spelling : spellings(settings)) {
    const auto found = spec.find(lower(spelling.file_field));
    fields.emplace_back(spelling.file_field);
    if (spelling.file_field.empty() || found == spec.end()) {
      continue;
    }
    const Origin field{fmt::format("{} in {}", spelling.file_field, path), ErrorKind::config};
    if (found->is_object() && spelling.file_field != "kubeconfigInline") {
      throw Error(ErrorKind::config, field.name + " must be text, not a mapping.");
    }
    // As in calicoctl, nothing else in the file overrides an inline kubeconfig.
    const bool ignored = spelling.setting == nullptr || (inline_kubeconfig && spelling.file_field.starts_with("k8s"));
    if (const std::string value = option_text(spelling.file_field, *found); !ignored && !value.empty()) {
      *spelling.setting = {value, field};
    }
    spec.erase(found);
  }
  if (!spec.empty()) {
    // A mangled file can turn a secret into a key, so show only what resembles a field.
    const std::string suggestion = did_you_mean(spec.begin().key(), fields);
    throw Error(ErrorKind::config, suggestion.empty()
                                       ? origin.name + " has an unknown field in its spec. Remove it."
                                       : fmt::format("{} has the unknown field {}.{}", origin.name,
                                                     quote(excerpt(spec.begin().key(), 24)), suggestion));
  }
  return settings;
}

Environment read_environment() {
  Environment environment{.settings = {.source = "environment"}};
  Settings calicoctl;
  for (const Spelling& spelling : spellings(calicoctl)) {
    if (const std::string name(spelling.calicoctl_variable); !name.empty()) {
      read_variable(*spelling.setting, {"CALICO_" + name, name}, environment.variables);
    }
  }
  Settings ansible;
  Strings ansible_variables;
  for (const Spelling& spelling : spellings(ansible)) {
    if (Strings names = split(spelling.ansible_variables, ' '); !names.empty()) {
      std::ranges::for_each(names, [](std::string& name) { name.insert(0, "K8S_AUTH_"); });
      read_variable(*spelling.setting, names, ansible_variables);
    }
  }
  // K8S_AUTH_CONTEXT may refine KUBECONFIG, but one cluster's credentials never go to another's address.
  if (calicoctl.locates_etcd() || (calicoctl.locates_kubernetes() && ansible.locates_kubernetes())) {
    environment.overruled = ansible_variables;
  } else {
    environment.settings.override_with(ansible);
  }
  environment.settings.override_with(calicoctl);
  environment.variables.insert(environment.variables.end(), ansible_variables.begin(), ansible_variables.end());
  return environment;
}

}  // namespace tortie
