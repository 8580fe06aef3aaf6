#include "datastore/kubernetes/core.hpp"

#include <fmt/format.h>

#include "calico/kinds/kinds.hpp"
#include "net/retry.hpp"

namespace tortie {

Json ApiCore::fetch(std::string_view plural, const std::string& in_namespace, const std::string& name) {
  // No object has any other name, and such a name is safe in a path.
  if (!is_valid_name(in_namespace) || !is_valid_name(name)) {
    return nullptr;
  }
  const std::string path = fmt::format("/api/v1/namespaces/{}/{}/{}", in_namespace, plural, name);
  const Reply reply = retrying(deadline_, [&] { return api_.ask({.method = "GET", .path = path}); });
  if (reply.status == 404 && !KubernetesApi::status_in(reply).is_null()) {
    return nullptr;
  }
  if (reply.status != 200) {
    throw api_.refusal(reply);
  }
  // Not object_in, whose refusals quote the body.
  return parse_json(reply.body, {"the reply to " + path, ErrorKind::protocol});
}

// The API has no way to ask for the keys alone.
std::optional<Strings> ApiCore::secret_keys(const std::string& in_namespace, const std::string& name) {
  const Json secret = fetch("secrets", in_namespace, name);
  if (secret.is_null()) {
    return std::nullopt;
  }
  Strings keys;
  for (const auto& entry : dig(secret, {"data"}).items()) {
    keys.push_back(entry.key());
  }
  return keys;
}

bool ApiCore::may_list_secret(const std::string& in_namespace, const std::string& account, const std::string& name) {
  const Json review = {
      {"apiVersion", "authorization.k8s.io/v1"},
      {"kind", "SubjectAccessReview"},
      {"spec",
       {{"user", fmt::format("system:serviceaccount:{}:{}", in_namespace, account)},
        {"groups", {"system:serviceaccounts", "system:serviceaccounts:" + in_namespace, "system:authenticated"}},
        {"resourceAttributes",
         {{"namespace", in_namespace}, {"verb", "list"}, {"resource", "secrets"}, {"name", name}}}}}};
  const Request request{
      .method = "POST", .path = "/apis/authorization.k8s.io/v1/subjectaccessreviews", .body = to_text(review)};
  const Reply reply = retrying(deadline_, [&] { return api_.ask(request); });
  if (reply.status / 100 != 2) {
    throw api_.refusal(reply);
  }
  return dig(api_.object_in(reply), {"status", "allowed"}) == true;
}

std::string ApiCore::config_value(const std::string& in_namespace, const std::string& name, std::string_view key) {
  const Json map = fetch("configmaps", in_namespace, name);
  return text_at(map, {"data", key});
}

}  // namespace tortie
