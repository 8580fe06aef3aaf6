#include "connection/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/encoding.hpp"
#include "base/file.hpp"
#include "base/limits.hpp"
#include "connection/kubeconfig.hpp"
#include "connection/sources.hpp"

namespace tortie {
namespace {

std::optional<DatastoreType> stated_type(const Settings& settings) {
  const std::string word = lower(trim(settings.datastore_type.value));
  if (word.empty()) {
    return std::nullopt;
  }
  if (word == "kubernetes" || word == "kdd") {
    return DatastoreType::kubernetes;
  }
  if (word == "etcdv3" || word == "etcd") {
    return DatastoreType::etcdv3;
  }
  throw Error(ErrorKind::config, fmt::format("{} is {}. It must be kubernetes or etcdv3.",
                                             settings.datastore_type.origin.name, quote(word)));
}

/// As for calicoctl, endpoints imply etcd.
DatastoreType type_of(const Settings& settings) {
  return stated_type(settings).value_or(settings.locates_etcd() ? DatastoreType::etcdv3 : DatastoreType::kubernetes);
}

bool locates(const Settings& settings, DatastoreType type) {
  return type == DatastoreType::etcdv3 ? settings.locates_etcd() : settings.locates_kubernetes();
}

/// Whether a source says which datastore to use, and one of the wanted type.
bool names_datastore(const Settings& settings, std::optional<DatastoreType> wanted) {
  if (wanted) {
    return locates(settings, *wanted) || stated_type(settings) == wanted;
  }
  return settings.datastore_type || settings.locates_etcd() || settings.locates_kubernetes();
}

Settings overridden(Settings settings, const Settings& options) {
  settings.override_with(options);
  return settings;
}

Settings first_source(const Json& given, const std::string& default_calicoctl_config, Journal& journal) {
  Settings options = settings_from_options(given);
  const auto wanted = stated_type(options);
  const Environment environment = read_environment();
  // The group belongs to no one source: after a migration, every Calico component is given this variable.
  const auto with_api_group = [&](Settings settings) {
    settings.api_group = settings.api_group ? settings.api_group : environment.settings.api_group;
    return settings;
  };
  if (const std::string& path = text_at(given, {"calicoctl_config"}); !path.empty()) {
    return with_api_group(overridden(settings_from_calicoctl_config(path), options));
  }
  if (!wanted && options.locates_etcd() && options.locates_kubernetes()) {
    throw Error(ErrorKind::invalid_argument,
                "both etcd_endpoints and a Kubernetes API (kubeconfig or host) are given. Set datastore_type to the "
                "one that Calico uses.");
  }
  if (locates(options, type_of(options))) {
    return with_api_group(options);
  }
  if (path_exists(default_calicoctl_config)) {
    if (const Settings file = settings_from_calicoctl_config(default_calicoctl_config); names_datastore(file, wanted)) {
      if (!environment.variables.empty()) {
        journal.warn(fmt::format("{} is used, so {} in the environment is ignored, as calicoctl ignores it.",
                                 default_calicoctl_config, join(environment.variables, ", ")));
      }
      return overridden(file, options);
    }
  }
  if (!environment.overruled.empty()) {
    journal.warn(
        fmt::format("calicoctl's variables name a datastore, so {} is ignored.", join(environment.overruled, ", ")));
  }
  // Variables that name no datastore still refine ~/.kube/config: ignoring a context would pick the wrong cluster.
  return overridden(environment.settings, options);
}

TlsSettings load_tls(const TlsSources& sources, bool verify) {
  TlsSettings tls{.verify = verify};
  if (sources.ca && verify) {
    tls.ca = load_pem(sources.ca, "the CA certificate");
  }
  if (sources.certificate) {
    tls.certificate = load_pem(sources.certificate, "the client certificate");
  }
  if (sources.key) {
    tls.key = load_pem(sources.key, "the client key");
  }
  return tls;
}

void set_shared_settings(Connection& connection, const Settings& settings, const Json& given, Journal& journal) {
  if (settings.proxy) {
    connection.proxy = parse_proxy(settings.proxy.value, settings.proxy.origin);
    connection.proxy->exceptions = settings.no_proxy.value;
    journal.keep_secret(connection.proxy->password);
  }
  if (const Json& seconds = dig(given, {"request_timeout"}); seconds.is_number()) {
    connection.request_timeout = seconds.get<double>();
  }
  journal.keep_secret(connection.token);
  journal.keep_secret(connection.password);
  if (!connection.password.empty()) {
    journal.keep_secret(to_base64(connection.username + ":" + connection.password));
  }
}

Connection etcd_connection(const Settings& settings, const Json& given, Journal& journal) {
  Connection connection{.type = DatastoreType::etcdv3,
                        .source = settings.source,
                        .discovery_domain = std::string(trim(settings.etcd_discovery_domain.value))};
  const Setting& endpoints = settings.etcd_endpoints;
  if (endpoints && settings.etcd_discovery_domain) {
    throw Error(ErrorKind::config, fmt::format("both {} and {} are set. Keep one.", endpoints.origin.name,
                                               settings.etcd_discovery_domain.origin.name));
  }
  for (const std::string& text : split(endpoints.value, ',')) {
    const Url url = parse_url(text, endpoints.origin);
    // One member listed twice must not count twice towards a majority.
    if (std::ranges::none_of(connection.endpoints, [&](const Url& known) { return known.text() == url.text(); })) {
      connection.endpoints.push_back(url);
    }
    if (connection.endpoints.size() > limits::endpoints) {
      throw Error(endpoints.origin.error_kind,
                  fmt::format("{} has more endpoints than the limit of {}.", endpoints.origin.name, limits::endpoints));
    }
  }
  if (connection.endpoints.empty() && connection.discovery_domain.empty()) {
    throw Error(ErrorKind::config, "the datastore is etcd, but no endpoint is configured. Set etcd_endpoints.");
  }
  if (settings.etcd_username && settings.etcd_password) {
    connection.username = settings.etcd_username.value;
    connection.password = settings.etcd_password.value;
  } else if (settings.etcd_username || settings.etcd_password) {
    journal.warn("Only one of etcd's user name and password is set, so neither is used.");
  }
  connection.tls = load_tls(settings.etcd_tls, as_flag(settings.verify).value_or(true));
  set_shared_settings(connection, settings, given, journal);
  return connection;
}

void set_token(Connection& connection, const Settings& settings, const KubeContext& context, bool token_is_overridden) {
  Setting token = settings.token;
  // The file wins over a token beside it, because it is the one that gets refreshed.
  if (!context.token_file.empty() && !token_is_overridden && (!token || path_exists(context.token_file))) {
    token = {read_file(context.token_file, "the token file"), {context.token_file, ErrorKind::config}};
  }
  std::string_view text = trim(token.value);
  if (lower(text.substr(0, 7)) == "bearer ") {
    text = trim(text.substr(7));
  }
  if (has_control_characters(text)) {
    throw Error(token.origin.error_kind,
                fmt::format("the token in {} has a line break or another control character. It must be one line.",
                            token.origin.name));
  }
  connection.token = text;
  connection.token_source = token.origin.name;
}

Strings impersonation_of(const Settings& settings) {
  Strings headers{"Impersonate-User: " + settings.impersonate_user.value};
  for (const std::string& group : split(settings.impersonate_groups.value, ',')) {
    headers.push_back("Impersonate-Group: " + group);
  }
  return headers;
}

std::string api_group_of(const Setting& setting) {
  if (!setting) {
    return "";
  }
  return lower(trim(setting.value)) == "projectcalico.org/v3" ? "projectcalico.org/v3" : "crd.projectcalico.org/v1";
}

Connection kubernetes_connection(Settings chosen, const Json& given, Journal& journal) {
  if (!chosen.locates_kubernetes()) {
    const std::string path = home_expanded("~/.kube/config");
    if (!path_exists(path)) {
      throw Error(
          ErrorKind::config,
          fmt::format(
              "no datastore is configured. Set kubeconfig or etcd_endpoints. Also looked for: {}, the variables of "
              "calicoctl and K8S_AUTH_*, and {}.",
              host_calicoctl_config, path));
    }
    chosen.kubeconfig.value = path;
    chosen.source = chosen.source == "environment" ? path : chosen.source;
  }
  const KubeContext context =
      chosen.kubeconfig ? read_kubeconfig(chosen.kubeconfig, chosen.context.value) : KubeContext();
  const Settings settings = overridden(context.settings, chosen);
  if (!settings.host) {
    throw Error(ErrorKind::config, settings.host.origin.name + " is missing. Set it, or the option host.");
  }
  Connection connection{.source = chosen.source, .endpoints = {parse_url(settings.host.value, settings.host.origin)}};

  // Naming a CA asks for verification, whatever the kubeconfig says.
  const bool skip = as_flag(chosen.kubernetes_tls.ca ? chosen.skip_verify : settings.skip_verify).value_or(false);
  connection.tls = load_tls(settings.kubernetes_tls, as_flag(settings.verify).value_or(!skip));
  connection.tls.server_name = context.server_name;
  set_token(connection, settings, context, static_cast<bool>(chosen.token));
  connection.username = settings.username.value;
  connection.password = settings.password.value;
  if (connection.token.empty() && !connection.tls.certificate) {
    connection.plugin = context.plugin;
  }
  connection.impersonation =
      settings.impersonate_user || settings.impersonate_groups ? impersonation_of(settings) : context.impersonation;
  connection.api_group = api_group_of(settings.api_group);
  connection.use_pod_cidr = as_flag(settings.use_pod_cidr).value_or(false);
  set_shared_settings(connection, settings, given, journal);
  return connection;
}

}  // namespace

Connection resolve_connection(const Json& options, Journal& journal, const std::string& default_calicoctl_config) {
  const Settings settings = first_source(options, default_calicoctl_config, journal);
  return type_of(settings) == DatastoreType::etcdv3 ? etcd_connection(settings, options, journal)
                                                    : kubernetes_connection(settings, options, journal);
}

std::optional<Connection> resolve_kubernetes_beside_etcd(const Json& options, Journal& journal) {
  Settings settings = settings_from_options(options);
  if (!settings.locates_kubernetes()) {
    return std::nullopt;
  }
  settings.kubernetes_tls = {};
  settings.verify = {};
  return kubernetes_connection(settings, options, journal);
}

}  // namespace tortie
