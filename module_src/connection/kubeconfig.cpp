#include "connection/kubeconfig.hpp"

#include <fmt/format.h>

#include <map>

#include "base/encoding.hpp"
#include "base/file.hpp"

namespace tortie {
namespace {

/// A named cluster, user or context. Its keys are in lower case.
struct Entry {
  Json fields;
  /// The file that it came from; empty for a kubeconfig given as text.
  std::string file;
  /// "user 'x' in the kubeconfig FILE".
  std::string label;

  [[nodiscard]] std::string text(std::string_view key) const { return scalar_text(dig(fields, {key})); }
  [[nodiscard]] Setting setting(std::string_view key) const {
    return {text(key), {fmt::format("{} of {}", key, label), ErrorKind::config}};
  }
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(ErrorKind::config, fmt::format("{} {}", label, problem));
  }

  /// KEY, a path, or KEY-data, the PEM text in base64.
  [[nodiscard]] Setting pem(const std::string& key) const {
    Setting path = setting(key);
    Setting data = setting(key + "-data");
    if (path && data) {
      refuse(fmt::format("has both {0} and {0}-data. Keep one.", key));
    }
    if (!data) {
      path.value = contains(path.value, "-----BEGIN ") ? path.value : beside(file, home_expanded(path.value));
      return path;
    }
    data.value = to_utf8(from_base64(data.value).value_or(data.value)).value_or("");
    if (!contains(data.value, "-----BEGIN ")) {
      refuse(fmt::format(
          "has a {}-data that is not PEM text in base64. `kubectl config view` redacts it unless given --raw.", key));
    }
    return data;
  }
};

/// Several kubeconfigs as one: the first to define a name wins.
class MergedKubeconfig {
 public:
  void add(std::string_view text, const std::string& file, const std::string& name) {
    names_.push_back(name);
    const std::vector<Json> documents = parse_documents(text, {name, ErrorKind::config});
    if (documents.empty()) {
      return;
    }
    if (!documents.front().is_object()) {
      throw Error(ErrorKind::config,
                  fmt::format("{} is {}, not a kubeconfig. Check the path.", name, type_word(documents.front())));
    }
    const Json config = with_lower_keys(documents.front());
    if (current_.empty()) {
      current_ = scalar_text(dig(config, {"current-context"}));
    }
    for (const std::string section : {"cluster", "user", "context"}) {
      std::map<std::string, Entry> entries;
      for (const Json& item : dig(config, {section + "s"})) {
        const std::string key = scalar_text(dig(item, {"name"}));
        const Entry entry{dig(item, {section}), file, fmt::format("{} {} in {}", section, quote(key), name)};
        if (!entries.emplace(key, entry).second) {
          entry.refuse("is a duplicate: that name is defined twice. Remove one.");
        }
      }
      sections_[section].merge(entries);
    }
  }

  [[nodiscard]] bool empty() const { return names_.empty(); }

  const Entry& context(const std::string& chosen) {
    if (chosen.empty() && current_.empty()) {
      throw Error(ErrorKind::config, fmt::format("{} has no current-context. Set the option context; {}.",
                                                 join(names_, " with "), choices("context")));
    }
    return find("context", chosen.empty() ? current_ : chosen);
  }

  const Entry& find(const std::string& section, const std::string& name) {
    const auto found = sections_[section].find(name);
    if (found == sections_[section].end()) {
      throw Error(ErrorKind::config,
                  fmt::format("{} has no {} {}; {}.", join(names_, " with "), section, quote(name), choices(section)));
    }
    return found->second;
  }

 private:
  std::string choices(const std::string& section) {
    Strings names;
    for (const auto& [name, entry] : sections_[section]) {
      names.push_back(quote(name));
    }
    return "it has " + (names.empty() ? "none" : excerpt(join(names, ", ")));
  }

  Strings names_;
  std::string current_;
  std::map<std::string, std::map<std::string, Entry>> sections_;
};

MergedKubeconfig load_kubeconfigs(const Setting& kubeconfig) {
  MergedKubeconfig merged;
  const std::string text = to_utf8(kubeconfig.value).value_or("");
  if (contains(trim(text), "\n") || trim(text).starts_with('{')) {
    merged.add(text, "", "the kubeconfig in " + kubeconfig.origin.name);
    return merged;
  }
  const Strings paths = split(text, ':');
  for (const std::string& given : paths) {
    // kubectl skips the missing files of a list.
    if (const std::string path = home_expanded(given); paths.size() == 1 || path_exists(path)) {
      merged.add(read_file(path, "the kubeconfig"), path, "the kubeconfig " + path);
    }
  }
  if (merged.empty()) {
    throw Error(ErrorKind::config,
                fmt::format("none of the kubeconfig files in {} exists on the host that runs the task.",
                            kubeconfig.origin.name));
  }
  return merged;
}

/// Every item of a list, or the one scalar that stands in its place.
Strings scalar_texts(const Json& value) {
  Strings texts;
  for (const Json& item : value) {
    texts.push_back(scalar_text(item));
  }
  return texts;
}

Json cluster_for_plugin(const Entry& cluster) {
  Json shown = {{"server", cluster.text("server")}};
  for (const char* key : {"tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (const Json& value = dig(cluster.fields, {key}); !value.is_null()) {
      shown[key] = value;
    }
  }
  if (const Setting ca = cluster.pem("certificate-authority")) {
    shown["certificate-authority-data"] = to_base64(load_pem(ca, "the CA certificate").text);
  }
  for (const Json& extension : dig(cluster.fields, {"extensions"})) {
    if (text_at(extension, {"name"}) == "client.authentication.k8s.io/exec") {
      shown["config"] = dig(extension, {"extension"});
    }
  }
  return shown;
}

CredentialPlugin read_plugin(const Entry& user, const Entry& cluster) {
  const Entry exec{dig(user.fields, {"exec"}), user.file, "the exec plugin of " + user.label};
  const std::string version = exec.text("apiversion");
  if (version != "client.authentication.k8s.io/v1" && version != "client.authentication.k8s.io/v1beta1") {
    exec.refuse(
        fmt::format("has the apiVersion {}. Use client.authentication.k8s.io/v1 or v1beta1: let the cloud's tool write "
                    "the kubeconfig again.",
                    quote(version)));
  }
  if (lower(exec.text("interactivemode")) == "always") {
    exec.refuse("has interactiveMode: Always, and a module has no terminal. Use credentials that need no prompt.");
  }
  const std::string program = exec.text("command");
  if (program.empty()) {
    exec.refuse("has no command.");
  }
  CredentialPlugin plugin{
      .command = scalar_texts(dig(exec.fields, {"args"})),
      .request = {{"apiVersion", version}, {"kind", "ExecCredential"}, {"spec", {{"interactive", false}}}},
      .install_hint = exec.text("installhint")};
  plugin.command.insert(plugin.command.begin(), contains(program, "/") ? beside(exec.file, program) : program);
  for (const Json& variable : dig(exec.fields, {"env"})) {
    plugin.environment.push_back(scalar_text(dig(variable, {"name"})) + "=" + scalar_text(dig(variable, {"value"})));
  }
  if (as_flag(exec.setting("provideclusterinfo")) == true) {
    plugin.request["spec"]["cluster"] = cluster_for_plugin(cluster);
  }
  return plugin;
}

Strings read_impersonation(const Entry& user) {
  Strings headers;
  const auto add = [&](const std::string& header, const Json& values) {
    for (const std::string& value : scalar_texts(values)) {
      if (!value.empty()) {
        headers.push_back(fmt::format("Impersonate-{}: {}", header, value));
      }
    }
  };
  // Dropping it in silence would run the task with more rights than were meant.
  if (dig(user.fields, {"as"}).is_structured()) {
    user.refuse("has an `as` that is not one name.");
  }
  add("User", dig(user.fields, {"as"}));
  add("Uid", dig(user.fields, {"as-uid"}));
  add("Group", dig(user.fields, {"as-groups"}));
  if (const Json& extra = dig(user.fields, {"as-user-extra"}); extra.is_object()) {
    for (auto member = extra.begin(); member != extra.end(); ++member) {
      add("Extra-" + url_encode(member.key()), *member);
    }
  }
  return headers;
}

void read_cluster(const Entry& cluster, KubeContext& context) {
  Settings& settings = context.settings;
  settings.host = cluster.setting("server");
  settings.kubernetes_tls.ca = cluster.pem("certificate-authority");
  settings.skip_verify = cluster.setting("insecure-skip-tls-verify");
  settings.proxy = cluster.setting("proxy-url");
  if (settings.kubernetes_tls.ca && as_flag(settings.skip_verify) == true) {
    cluster.refuse("has both a certificate-authority and insecure-skip-tls-verify. Keep one.");
  }
  if (const Setting name = cluster.setting("tls-server-name")) {
    context.server_name = parse_url(contains(name.value, ":") ? "[" + name.value + "]" : name.value, name.origin).host;
  }
}

void read_user(const Entry& user, const Entry& cluster, KubeContext& context) {
  Settings& settings = context.settings;
  settings.kubernetes_tls.certificate = user.pem("client-certificate");
  settings.kubernetes_tls.key = user.pem("client-key");
  settings.token = user.setting("token");
  settings.username = user.setting("username");
  settings.password = user.setting("password");
  context.token_file = beside(user.file, home_expanded(user.text("tokenfile")));
  context.impersonation = read_impersonation(user);
  if (const Json& provider = dig(user.fields, {"auth-provider"}); !provider.is_null() && !settings.token) {
    settings.token = {text_at(provider, {"config", "id-token"}), {"id-token of " + user.label, ErrorKind::config}};
    if (!settings.token) {
      user.refuse(
          fmt::format("uses the auth-provider {}, which Kubernetes has removed. Use that provider's exec plugin.",
                      quote(text_at(provider, {"name"}))));
    }
  }
  if (!dig(user.fields, {"exec"}).is_null()) {
    context.plugin = read_plugin(user, cluster);
  }
}

}  // namespace

KubeContext read_kubeconfig(const Setting& kubeconfig, const std::string& context) {
  MergedKubeconfig merged = load_kubeconfigs(kubeconfig);
  const Entry& chosen = merged.context(context);
  const Entry& cluster = merged.find("cluster", chosen.text("cluster"));
  KubeContext result;
  read_cluster(cluster, result);
  if (const std::string user = chosen.text("user"); !user.empty()) {
    read_user(merged.find("user", user), cluster, result);
  }
  return result;
}

}  // namespace tortie
