#include "datastore/kubernetes/store.hpp"

#include <fmt/format.h>

#include "datastore/ipam_mapping.hpp"
#include "datastore/kubernetes/protobuf.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

bool is_node(const Kind& kind) { return kind.name == "Node"; }

/// One path segment. Encoding leaves dots alone, and a segment of dots would climb the path.
std::string path_segment(const std::string& name) {
  if (name.find_first_not_of('.') == std::string::npos) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a valid name.", quote(name)));
  }
  return url_encode(name);
}

Error no_crd_error(const Kind& kind, const Url& server) {
  return {ErrorKind::not_found, fmt::format("{} has no CRD for {}. Install Calico's CRDs first, or set datastore_type "
                                            "if this cluster keeps Calico in etcd.",
                                            server.text(), kind.name)};
}

}  // namespace

KubernetesStore::KubernetesStore(const Connection& connection, const Deadline& deadline, Journal& journal)
    : api_(connection, deadline, journal),
      deadline_(deadline),
      journal_(journal),
      tunnel_(connection.use_pod_cidr ? TunnelAddress::pod_cidr : TunnelAddress::annotation) {
  if (!connection.api_group.empty()) {
    group_ = connection.api_group == calico_api_version ? CrdGroup::native : CrdGroup::v1;
  }
}

/// Calico's rule: the native group only when the v1 group is absent. Both at once mean the aggregated API server.
void KubernetesStore::discover() {
  if (discovered_) {
    return;
  }
  const Exchange exchange = api_.send({.method = "GET", .path = "/apis"});
  if (exchange.failure) {
    throw Error(*exchange.failure);
  }
  // An identity that may not see the groups may still read Calico's.
  if (exchange.reply.status == 403 && !KubernetesApi::status_in(exchange.reply).is_null()) {
    return;
  }
  if (exchange.reply.status != 200) {
    throw exchange.reply.status == 404 ? unexpected_reply(api_.server(), exchange.reply, "", "a Kubernetes API server")
                                       : api_.refusal(exchange.reply);
  }
  const Json listing = api_.object_in(exchange.reply);
  if (text_at(listing, {"kind"}) != "APIGroupList") {
    throw unexpected_reply(api_.server(), exchange.reply, "no list of API groups", "a Kubernetes API server");
  }
  bool has_v1 = false;
  bool has_native = false;
  for (const Json& each : dig(listing, {"groups"})) {
    has_v1 = has_v1 || text_at(each, {"name"}) == "crd.projectcalico.org";
    has_native = has_native || text_at(each, {"name"}) == "projectcalico.org";
  }
  if (!group_ && (has_v1 || has_native)) {
    group_ = has_v1 ? CrdGroup::v1 : CrdGroup::native;
  }
  discovered_ = true;
}

CrdGroup KubernetesStore::group() {
  if (!group_) {
    discover();
  }
  return group_.value_or(CrdGroup::v1);
}

std::string KubernetesStore::collection(const Kind& kind, const std::string& in_namespace) {
  if (is_node(kind)) {
    return "/api/v1/nodes";
  }
  const std::string scope =
      kind.namespaced && !in_namespace.empty() ? "namespaces/" + path_segment(in_namespace) + "/" : "";
  return fmt::format("/apis/{}/{}{}", api_version_of(group()), scope,
                     group() == CrdGroup::v1 ? v1_plural(kind) : kind.plural);
}

std::string KubernetesStore::path_of(const Ref& ref) {
  return collection(*ref.kind, ref.in_namespace) + "/" + path_segment(ref.name);
}

KubernetesStore::Missing KubernetesStore::missing(const Kind& kind, const Reply& reply) {
  const Json status = KubernetesApi::status_in(reply);
  if (!text_at(status, {"details", "name"}).empty()) {
    journal_.answered(api_.server().text());
    return Missing::object;
  }
  // Any web server can say 404. Only the API server's own, from a server that is one, means "no CRD".
  if (is_node(kind) || (status.is_null() && trim(reply.body) != "404 page not found")) {
    throw unexpected_reply(api_.server(), reply, text_at(status, {"message"}), "a Kubernetes API server");
  }
  discover();
  return Missing::crd;
}

Reply KubernetesStore::read(const Kind& kind, const std::function<Request()>& request) {
  return retrying(deadline_, [&] {
    try {
      Reply reply = api_.ask(request());
      if (reply.status == 404) {
        missing(kind, reply);
      }
      return reply;
    } catch (const Error&) {
      // A server that is starting lists only some of its groups.
      discovered_ = false;
      throw;
    }
  });
}

Json KubernetesStore::converted(const Kind& kind, Json raw) const {
  if (text_at(raw, {"metadata", "name"}).empty() || text_at(raw, {"metadata", "resourceVersion"}).empty()) {
    throw Error(ErrorKind::protocol,
                fmt::format("{} sent an object without a name or a resourceVersion. Check any proxy in front of it.",
                            api_.server().text()));
  }
  return is_node(kind) ? node_from_kubernetes(std::move(raw), tunnel_, journal_)
                       : with_v3_types(kind, resource_from_crd(kind, std::move(raw), group_.value_or(CrdGroup::v1)));
}

std::optional<Stored> KubernetesStore::get(const Ref& ref) {
  const Reply reply = read(*ref.kind, [&] { return Request{.method = "GET", .path = path_of(ref)}; });
  if (reply.status == 404) {
    return std::nullopt;
  }
  if (reply.status != 200) {
    throw api_.refusal(reply);
  }
  // Left out of a write, managedFields stays as it is stored.
  Json raw =
      api_.object_in(reply, [](size_t depth, std::string_view key) { return depth != 2 || key != "managedFields"; });
  Stored stored{.resource = converted(*ref.kind, is_node(*ref.kind) ? mapped_part_of_node(raw) : raw),
                .version = text_at(raw, {"metadata", "resourceVersion"}),
                .identity = text_at(raw, {"metadata", "uid"})};
  stored.raw = std::move(raw);
  return stored;
}

Page KubernetesStore::page(const Kind& kind, const std::string& in_namespace, const std::string& cursor, size_t size) {
  const std::string query = fmt::format("?limit={}{}{}", size, cursor.empty() ? "" : "&continue=", url_encode(cursor));
  const Reply reply = read(kind, [&] {
    Request request{.method = "GET", .path = collection(kind, in_namespace) + query};
    if (is_node(kind)) {
      request.accept = fmt::format("{}, {}", kubernetes_protobuf, request.accept);
    }
    return request;
  });
  if (reply.status == 404 && cursor.empty()) {
    return {};
  }
  if (reply.status == 410) {
    return {.expired = api_.refusal(reply).what()};
  }
  if (reply.status != 200) {
    throw api_.refusal(reply);
  }
  Json listing = api_.object_in(reply, is_node(kind) ? matters_in_node_list : nullptr);
  if (!dig(listing, {"items"}).is_array()) {
    throw unexpected_reply(api_.server(), reply, "a list without items", "a Kubernetes API server");
  }
  Page result{.next = text_at(listing, {"metadata", "continue"})};
  for (Json& raw : listing["items"]) {
    const Ref ref{&kind, text_at(raw, {"metadata", "name"}), text_at(raw, {"metadata", "namespace"})};
    try {
      result.items.push_back(converted(kind, std::move(raw)));
    } catch (const Error& error) {
      journal_.warn(error.about(ref.label() + " is left out").what());
    }
  }
  return result;
}

std::vector<Json> KubernetesStore::list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  return read_pages([&](const std::string& cursor, size_t size) { return page(kind, in_namespace, cursor, size); },
                    keep, deadline_);
}

void KubernetesStore::probe() {
  // Without CRDs that 404 comes from the router. A Node, even a missing one, is looked up in storage.
  for (const Ref& ref : {Ref{&kind_named("ClusterInformation"), "default"}, Ref{&kind_named("Node"), "tortie-probe"}}) {
    const Reply reply = api_.ask({.method = "GET", .path = path_of(ref)});
    if (reply.status != 404) {
      if (reply.status != 200 || text_at(api_.object_in(reply), {"kind"}) != ref.kind->name) {
        throw api_.refusal(reply);
      }
      return;
    }
    if (missing(*ref.kind, reply) == Missing::object) {
      return;
    }
  }
}

Stored KubernetesStore::forecast(const Ref& ref, const std::optional<Stored>& current, Json resource) const {
  if (!is_node(*ref.kind)) {
    Json raw = resource_to_crd(ref, current, resource, group_.value_or(CrdGroup::v1));
    return {std::move(resource), std::move(raw)};
  }
  // Some of a Node's fields are derived, so go through the annotations and back.
  Json raw = node_to_kubernetes(mapped_part_of_node(current.value().raw), current->resource, resource);
  return {node_from_kubernetes(raw, tunnel_, journal_), std::move(raw)};
}

Request KubernetesStore::write_request(const Ref& ref, const std::optional<Stored>& current, const Json& resource) {
  Request request{.method = current ? "PUT" : "POST",
                  .path = current ? path_of(ref) : collection(*ref.kind, ref.in_namespace),
                  .writes = true};
  if (is_node(*ref.kind)) {
    // The status subresource is all that a worker may write, and it takes annotations too.
    request.path += "/status";
    request.body = to_text(node_to_kubernetes(current.value().raw, current->resource, resource));
  } else {
    request.body = to_text(resource_to_crd(ref, current, resource, group()));
  }
  request.path += "?fieldManager=tortie";
  return request;
}

std::optional<Json> KubernetesStore::rehearse(const Ref& ref, const std::optional<Stored>& current,
                                              const Json& resource) {
  const Reply reply = read(*ref.kind, [&] {
    Request request = write_request(ref, current, resource);
    request.path += "&dryRun=All";
    request.writes = false;
    return request;
  });
  if (reply.status == 404 && missing(*ref.kind, reply) == Missing::crd) {
    throw no_crd_error(*ref.kind, api_.server());
  }
  if (reply.status / 100 != 2) {
    return std::nullopt;
  }
  Json raw = api_.object_in(reply);
  // A dry run's new object has no version.
  raw["metadata"].emplace("resourceVersion", "0");
  return converted(*ref.kind, std::move(raw));
}

Written KubernetesStore::write(const Ref& ref, const Request& request) {
  const Exchange exchange = api_.send(request);
  const Reply& reply = exchange.reply;
  if (exchange.failure) {
    return {exchange.sent ? Written::Status::uncertain : Written::Status::refused, std::nullopt, exchange.failure};
  }
  if (reply.status / 100 == 2) {
    try {
      Json raw = api_.object_in(reply, is_node(*ref.kind) ? matters_in_node : nullptr);
      return {.resource =
                  request.method == "DELETE" ? std::nullopt : std::optional(converted(*ref.kind, std::move(raw)))};
    } catch (const Error& error) {
      return {Written::Status::uncertain, std::nullopt, error};
    }
  }
  if (reply.status == 404 && missing(*ref.kind, reply) == Missing::crd) {
    throw no_crd_error(*ref.kind, api_.server());
  }
  if (reply.status == 404 || reply.status == 409) {
    return {Written::Status::conflict};
  }
  // A 5xx can come after the write was stored: from a storage timeout, or from a proxy.
  return {reply.status >= 500 ? Written::Status::uncertain : Written::Status::refused, std::nullopt,
          api_.refusal(reply)};
}

Written KubernetesStore::create(const Ref& ref, const Json& resource) {
  return write(ref, write_request(ref, std::nullopt, resource));
}

Written KubernetesStore::replace(const Ref& ref, const Stored& current, const Json& resource) {
  return write(ref, write_request(ref, current, resource));
}

Written KubernetesStore::remove(const Ref& ref, const Stored& current) {
  const Json options = {{"kind", "DeleteOptions"},
                        {"apiVersion", "v1"},
                        {"preconditions", {{"uid", current.identity}, {"resourceVersion", current.version}}}};
  return write(ref, {.method = "DELETE", .path = path_of(ref), .body = to_text(options), .writes = true});
}

}  // namespace tortie
