#include "task/common_options.hpp"

#include <fmt/format.h>

#include <utility>

namespace tortie {
namespace {

Option timeout_option() {
  return {.name = "timeout",
          .type = Type::number,
          .description = "One deadline for the whole run, in seconds.",
          .fallback = "60"};
}

std::vector<Option> connection_options() {
  return {
      {.name = "datastore_type",
       .description =
           "Which datastore Calico uses; kdd and etcd are Kubespray's spellings. Inferred when only one is configured.",
       .choices = {"kubernetes", "etcdv3", "kdd", "etcd"}},
      {.name = "kubeconfig",
       .type = Type::raw,
       .description =
           "A kubeconfig: a path on the host that runs the task, a list of paths, or its contents as a dict or text."},
      {.name = "context", .description = "The kubeconfig's context, in place of its current one."},
      {.name = "host", .description = "The URL of the Kubernetes API server."},
      {.name = "api_key", .description = "A bearer token for the Kubernetes API server.", .secret = true},
      {.name = "api_group",
       .description = "Which of Calico's CRDs to use in Kubernetes. With auto, those that calicoctl's configuration or "
                      "CALICO_API_GROUP names, or else the ones that are live.",
       .fallback = R"("auto")",
       .choices = {"auto", "crd.projectcalico.org/v1", "projectcalico.org/v3"},
       .version_added = "1.1.0"},
      {.name = "etcd_endpoints",
       .type = Type::list,
       .description = "The URLs of etcd's members, as a list or comma-separated."},
      {.name = "etcd_username", .description = "The user, when etcd's authentication is on."},
      {.name = "etcd_password", .description = "That user's password.", .secret = true},
      {.name = "ca_cert",
       .type = Type::path,
       .description =
           "The CA that signed the server's certificate: a path or PEM text. Without one, the host's CA bundle.",
       .aliases = {"ssl_ca_cert"}},
      {.name = "client_cert",
       .type = Type::path,
       .description = "The client certificate: a path or PEM text.",
       .aliases = {"cert_file"}},
      {.name = "client_key",
       .type = Type::path,
       .description = "Its unencrypted key: a path or PEM text.",
       .aliases = {"key_file"}},
      {.name = "validate_certs",
       .type = Type::boolean,
       .description =
           "Whether to verify the server's certificate. It is verified unless this or the kubeconfig says otherwise.",
       .aliases = {"verify_ssl"}},
      {.name = "proxy",
       .description = "The URL of an HTTP or SOCKS5 proxy. The proxy variables of the environment are ignored."},
      {.name = "no_proxy", .description = "Comma-separated hosts and domains to reach without the proxy."},
      {.name = "calicoctl_config",
       .type = Type::path,
       .description = "A calicoctl configuration file, in place of /etc/calico/calicoctl.cfg."},
      timeout_option(),
      {.name = "request_timeout",
       .type = Type::number,
       .description = "The longest that one request may take, in seconds.",
       .fallback = "10"},
  };
}

Option connection_dict_option() {
  return {.name = "connection",
          .type = Type::dict,
          .description = "Any of the connection options as one dict. An option given beside it takes precedence."};
}

/// Fills in, from the dict, each connection option that the task does not give itself.
/// `given` names those that it does give.
void spread_connection(const Json& given, Json& checked, Journal& journal) {
  Json inner;
  try {
    inner = read_options(connection_options(), std::exchange(checked["connection"], nullptr), journal);
  } catch (const Error& error) {
    throw error.about("connection");
  }
  for (const Option& option : connection_options()) {
    const std::string name(option.name);
    if (option.fallback.empty() ? checked[name].is_null() : !given.contains(name)) {
      checked[name] = std::move(inner[name]);
    }
  }
}

}  // namespace

std::vector<Option> all_options(const Module& module) {
  std::vector<Option> options = module.options;
  if (module.reach == Reach::host) {
    options.push_back(timeout_option());
    return options;
  }
  const std::vector<Option> shared = connection_options();
  options.insert(options.end(), shared.begin(), shared.end());
  options.push_back(connection_dict_option());
  return options;
}

std::vector<Returned> all_returns(const Module& module) {
  std::vector<Returned> returns = {
      {"elapsed", "float", "How long the run took, in seconds.", "always"},
      {"error_kind", "str", "The class of the failure, for a playbook to branch on.", "failure"},
  };
  if (module.reach == Reach::datastore) {
    returns.push_back({"connection", "dict",
                       "The datastore_type, the endpoint and the source of the settings. In Kubernetes also the "
                       "api_group, when it was given or the task used a CRD.",
                       "once it is known"});
    returns.push_back({"trace", "list", "Each request's method, url, status or error, and seconds.", "with -vvvv"});
  }
  returns.insert(returns.end(), module.returns.begin(), module.returns.end());
  return returns;
}

ModuleOptions read_module_options(const Module& module, Json given, Journal& journal) {
  Json stated = Json::object();
  for (const Option& option : connection_options()) {
    if (!dig(given, {option.name}).is_null()) {
      stated[std::string(option.name)] = true;
    }
  }
  Json checked = read_options(all_options(module), std::move(given), journal);
  const bool has_timeout = stated.contains("timeout") || !dig(checked, {"connection", "timeout"}).is_null();
  if (dig(checked, {"connection"}).is_object()) {
    spread_connection(stated, checked, journal);
  }
  for (const char* name : {"timeout", "request_timeout"}) {
    if (const Json& seconds = dig(checked, {name});
        seconds.is_number() && (seconds <= 0 || seconds > longest_timeout)) {
      throw Error(ErrorKind::invalid_argument, fmt::format("{} must be more than 0 and at most {} seconds, not {}.",
                                                           name, longest_timeout, seconds.get<double>()));
    }
  }
  if (const Json& kubeconfig = dig(checked, {"kubeconfig"}); kubeconfig.is_number() || kubeconfig.is_boolean()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("kubeconfig must be a path, a list of paths or a dict, not {}.", type_word(kubeconfig)));
  }
  return {std::move(checked), has_timeout};
}

Json read_connection_options(Json given, Journal& journal) {
  return read_module_options({}, std::move(given), journal).values;
}

}  // namespace tortie
