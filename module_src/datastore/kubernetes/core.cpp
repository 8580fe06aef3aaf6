#include "datastore/kubernetes/core.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/kinds/kinds.hpp"
#include "datastore/kubernetes/protobuf.hpp"
#include "datastore/paging.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

bool matters_in_core_list(size_t depth, std::string_view key) {
  // Depth 4 is inside an item's metadata, spec and status.
  constexpr std::array<std::string_view, 8> wanted{"name",  "namespace", "annotations", "nodeName",
                                                   "phase", "hostIP",    "podIP",       "podIPs"};
  return depth != 4 || std::ranges::find(wanted, key) != wanted.end();
}

}  // namespace

Json ApiCore::fetch(std::string_view plural, const std::string& in_namespace, const std::string& name) {
  // No object has any other name, and such a name is safe in a path.
  if (!is_valid_name(in_namespace) || !is_valid_name(name)) {
    return nullptr;
  }
  return fetch(fmt::format("/api/v1/namespaces/{}/{}/{}", in_namespace, plural, name));
}

Json ApiCore::fetch(const std::string& path) {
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

std::vector<std::pair<std::string, uint16_t>> ApiCore::service_backends(const std::string& in_namespace,
                                                                        const std::string& name) {
  const Json slices = fetch(fmt::format("/apis/discovery.k8s.io/v1/namespaces/{}/endpointslices?labelSelector={}",
                                        url_encode(in_namespace), url_encode("kubernetes.io/service-name=" + name)));
  std::vector<std::pair<std::string, uint16_t>> backends;
  for (const Json& slice : dig(slices, {"items"})) {
    for (const Json& port : dig(slice, {"ports"})) {
      for (const Json& endpoint : dig(slice, {"endpoints"})) {
        // Typha's Service may have a port for metrics too.
        if (dig(port, {"port"}).is_number_integer() && !contains(text_at(port, {"name"}), "metrics")) {
          for (const Json& address : dig(endpoint, {"addresses"})) {
            backends.emplace_back(text_at(address, {}), dig(port, {"port"}).get<uint16_t>());
          }
        }
      }
    }
  }
  return backends;
}

std::optional<Json> ApiCore::namespace_labels(const std::string& name) {
  const Json found = is_valid_name(name) ? fetch("/api/v1/namespaces/" + name) : Json();
  return found.is_null() ? std::nullopt : std::make_optional<Json>(dig(found, {"metadata", "labels"}));
}

void ApiCore::each_item(Request request, std::string_view kind, const std::function<void(const Json& item)>& see) {
  // So little is kept of an item that a page can be longer than usual.
  constexpr size_t stretch = 4;
  const std::string path = request.path;
  const auto read = [&](const std::string& cursor, size_t size) -> Page {
    request.path =
        fmt::format("{}?limit={}{}{}", path, size * stretch, cursor.empty() ? "" : "&continue=", url_encode(cursor));
    const Reply reply = retrying(deadline_, [&] { return api_.ask(request); });
    if (reply.status == 410) {
      return {.expired = api_.refusal(reply).what()};
    }
    if (reply.status != 200) {
      throw api_.refusal(reply);
    }
    const Json list = api_.object_in(reply, matters_in_core_list);
    if (text_at(list, {"kind"}) != kind || !dig(list, {"items"}).is_array()) {
      throw unexpected_reply(api_.server(), reply, fmt::format("no {}", kind), "a Kubernetes API server");
    }
    for (const Json& item : dig(list, {"items"})) {
      see(item);
    }
    return {.next = text_at(list, {"metadata", "continue"})};
  };
  read_pages(read, nullptr, deadline_);
}

void ApiCore::each_pod(const std::function<void(const Json& pod)>& see) {
  each_item(
      {.method = "GET", .path = "/api/v1/pods", .accept = fmt::format("{}, application/json", kubernetes_protobuf)},
      "PodList", see);
}

Strings ApiCore::service_names() {
  Strings names;
  each_item({.method = "GET", .path = "/api/v1/services"}, "ServiceList", [&](const Json& service) {
    names.push_back(text_at(service, {"metadata", "namespace"}) + "/" + text_at(service, {"metadata", "name"}));
  });
  return names;
}

}  // namespace tortie
