// Where confd can't get a password, it logs that and peers without one.

#include <fmt/format.h>

#include <algorithm>

#include "guard/subject.hpp"
#include "write/parallel.hpp"

namespace tortie::guard {
namespace {

/// A Secret, and for each of its keys the objects that take their password from it.
using KeyUsers = std::map<std::string, std::vector<Ref>>;
using SecretUses = std::map<std::string, KeyUsers>;

const Json& password_of(const Kind& kind, const Json& resource) {
  return dig(resource, {"spec", &kind == &kinds::bgp_peer ? "password" : "nodeMeshPassword", "secretKeyRef"});
}

void note_use(const Kind& kind, const Json& resource, SecretUses& uses) {
  if (const Json& source = password_of(kind, resource); source.is_object()) {
    uses[text_at(source, {"name"})][text_at(source, {"key"})].push_back(
        {&kind, text_at(resource, {"metadata", "name"})});
  }
}

SecretUses all_uses(View& view) {
  SecretUses uses;
  for (const Kind* kind : {&kinds::bgp_peer, &kinds::bgp_configuration}) {
    for (const auto& [name, resource] : view.all(*kind)) {
      note_use(*kind, resource, uses);
    }
  }
  return uses;
}

SecretUses new_uses(Writes writes) {
  SecretUses uses;
  for (const Kind* kind : {&kinds::bgp_peer, &kinds::bgp_configuration}) {
    for (const auto& [name, change] : net_changes(writes, *kind)) {
      if (password_of(*kind, *change.after) != password_of(*kind, *change.before)) {
        note_use(*kind, *change.after, uses);
      }
    }
  }
  return uses;
}

struct SecretPlace {
  KubernetesCore& kubernetes;
  const std::string& in_namespace;
  const std::string& name;
};

Findings check_keys(const SecretPlace& secret, const KeyUsers& users) {
  const std::optional<Strings> keys = secret.kubernetes.secret_keys(secret.in_namespace, secret.name);
  Findings findings;
  for (const auto& [key, objects] : users) {
    if (!keys || std::ranges::count(*keys, key) == 0) {
      findings.push_back(
          {FindingCode::missing_password,
           Severity::error,
           {},
           fmt::format("The password of {} is the key {} of the Secret {}/{}, and there is no such {}.{} Calico then "
                       "peers without a password. Create it, or correct secretKeyRef.",
                       labels_of(objects), quote(key), secret.in_namespace, excerpt(secret.name),
                       keys ? "key" : "Secret", keys ? did_you_mean(key, *keys) : ""),
           objects});
    }
  }
  return findings;
}

Findings check_right(const SecretPlace& secret, const KeyUsers& users) {
  if (secret.kubernetes.may_list_secret(secret.in_namespace, "calico-node", secret.name)) {
    return {};
  }
  std::vector<Ref> objects;
  for (const auto& [key, some] : users) {
    objects.insert(objects.end(), some.begin(), some.end());
  }
  return {
      {FindingCode::unreadable_password,
       Severity::error,
       {},
       fmt::format("calico-node may not read the Secret {0}/{1}, which has the password of {2}, and so peers without "
                   "one. Bind the service account {0}/calico-node to a Role that allows get, list and watch on that "
                   "Secret. Kubespray grants none.",
                   secret.in_namespace, excerpt(secret.name), labels_of(objects)),
       objects}};
}

using SecretCheck = Findings (*)(const SecretPlace& secret, const KeyUsers& users);

Findings check_secrets(Sight& sight, const SecretUses& uses, SecretCheck check) {
  if (uses.empty()) {
    return {};
  }
  KubernetesCore& kubernetes = sight.kubernetes();
  const std::string in_namespace = sight.node_namespace();
  const std::vector<std::pair<std::string, KeyUsers>> listed(uses.begin(), uses.end());
  std::vector<Findings> found(listed.size());
  try {
    for_each_index(listed.size(), [&](size_t index) {
      found[index] = check({kubernetes, in_namespace, listed[index].first}, listed[index].second);
    });
  } catch (const Error& error) {
    // Beside etcd, an API server that is down says nothing of whether the write can be made.
    throw sight.is_kubernetes_apart() ? Error(ErrorKind::config, error.what()) : error;
  }
  Findings findings;
  for (Findings& some : found) {
    std::ranges::move(some, std::back_inserter(findings));
  }
  return findings;
}

template <SecretCheck Check>
Findings secrets_present(View& view) {
  return check_secrets(view.sight, all_uses(view), Check);
}

template <SecretCheck Check>
Findings secrets_brought(View& /*before*/, View& after) {
  return check_secrets(after.sight, new_uses(after.writes), Check);
}

}  // namespace

constinit const Subject subjects::secrets{"the passwords' Secrets", secrets_present<check_keys>,
                                          secrets_brought<check_keys>};
constinit const Subject subjects::secret_rights{"calico-node's right to read passwords", secrets_present<check_right>,
                                                secrets_brought<check_right>};

}  // namespace tortie::guard
