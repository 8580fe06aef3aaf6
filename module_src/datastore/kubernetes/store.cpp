#include "datastore/kubernetes/store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "datastore/kubernetes/protobuf.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

bool is_node(const Kind& kind) { return kind.storage.is_kubernetes_node; }

/// Left out of a write, managedFields stays as it is stored.
bool matters_in_write(size_t depth, std::string_view key) { return depth != 2 || key != "managedFields"; }
bool matters_in_write_list(size_t depth, std::string_view key) { return depth < 3 || matters_in_write(depth - 2, key); }

/// The object under the name that it is stored by.
Ref as_stored(Ref ref, const Stored& current) {
  ref.name = current.key;
  return ref;
}

Error kubernetes_owns_nodes() {
  return {ErrorKind::unsupported,
          "with the Kubernetes datastore a Calico Node is the Kubernetes Node itself, so it is neither created nor "
          "deleted here. Use kubectl."};
}

/// One path segment. Encoding leaves dots alone, and a segment of dots would climb the path.
std::string path_segment(const std::string& name) {
  if (name.find_first_not_of('.') == std::string::npos) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a valid name.", quote(name)));
  }
  return url_encode(name);
}

/// The API server stores each of <, > and & as an escape of six bytes.
size_t stored_bytes(const Json& raw) {
  const std::string text = to_text(raw);
  const auto escaped = std::ranges::count_if(text, [](char each) { return each == '<' || each == '>' || each == '&'; });
  return text.size() + 5 * static_cast<size_t>(escaped);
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
      tunnel_(connection.use_pod_cidr ? TunnelAddress::pod_cidr : TunnelAddress::annotation),
      groups_(api_, connection.api_group, journal) {}

std::string KubernetesStore::collection(const Kind& kind, const std::string& in_namespace) {
  if (is_node(kind)) {
    return "/api/v1/nodes";
  }
  const std::string scope =
      kind.namespaced && !in_namespace.empty() ? "namespaces/" + path_segment(in_namespace) + "/" : "";
  const CrdGroup group = groups_.group();
  return fmt::format("/apis/{}/{}{}", api_version_of(group), scope, plural_in(group, kind));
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
  groups_.discover();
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
      groups_.doubt();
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
                       : resource_from_crd(kind, std::move(raw), groups_.assumed());
}

Stored KubernetesStore::stored_from(const Kind& kind, Json raw, Purpose purpose) const {
  if (purpose == Purpose::reading) {
    std::string name = text_at(raw, {"metadata", "name"});
    return {.resource = converted(kind, std::move(raw)), .key = std::move(name)};
  }
  Stored stored{.resource = converted(kind, is_node(kind) ? mapped_part_of_node(raw) : raw),
                .version = text_at(raw, {"metadata", "resourceVersion"}),
                .identity = text_at(raw, {"metadata", "uid"}),
                .key = text_at(raw, {"metadata", "name"})};
  stored.raw = std::move(raw);
  return stored;
}

std::optional<Stored> KubernetesStore::get(const Ref& ref) {
  auto stored = get_exactly(ref);
  if (const std::optional<Ref> older = stored ? std::nullopt : behind_default_tier(ref)) {
    stored = get_exactly(*older);
    return stored && answers_to(*this, *stored, ref) ? stored : std::nullopt;
  }
  return stored;
}

NamespaceState KubernetesStore::namespace_state(const std::string& name) {
  const Request request{.method = "GET", .path = "/api/v1/namespaces/" + path_segment(name)};
  try {
    const Reply reply = retrying(deadline_, [&] { return api_.ask(request); });
    if (reply.status == 404 && !KubernetesApi::status_in(reply).is_null()) {
      return NamespaceState::missing;
    }
    if (reply.status != 200) {
      throw api_.refusal(reply);
    }
    return text_at(api_.object_in(reply), {"status", "phase"}) == "Terminating" ? NamespaceState::in_doubt
                                                                                : NamespaceState::usable;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::forbidden) {
      return NamespaceState::in_doubt;
    }
    throw;
  }
}

std::optional<Stored> KubernetesStore::get_exactly(const Ref& ref) {
  const Reply reply = read(*ref.kind, [&] { return Request{.method = "GET", .path = path_of(ref)}; });
  if (reply.status == 404) {
    return std::nullopt;
  }
  if (reply.status != 200) {
    throw api_.refusal(reply);
  }
  return stored_from(*ref.kind, api_.object_in(reply, matters_in_write), Purpose::writing);
}

Page KubernetesStore::page(const Kind& kind, const std::string& in_namespace, Purpose purpose,
                           const std::string& cursor, size_t size) {
  const bool trims_nodes = is_node(kind) && purpose == Purpose::reading;
  const std::string query = fmt::format("?limit={}{}{}", size, cursor.empty() ? "" : "&continue=", url_encode(cursor));
  const Reply reply = read(kind, [&] {
    Request request{.method = "GET", .path = collection(kind, in_namespace) + query};
    if (trims_nodes) {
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
  Json listing = api_.object_in(reply, trims_nodes ? matters_in_node_list : matters_in_write_list);
  if (!dig(listing, {"items"}).is_array()) {
    throw unexpected_reply(api_.server(), reply, "a list without items", "a Kubernetes API server");
  }
  Page result{.next = text_at(listing, {"metadata", "continue"})};
  for (Json& raw : listing["items"]) {
    const Ref ref{&kind, text_at(raw, {"metadata", "name"}), text_at(raw, {"metadata", "namespace"})};
    Json cidr = dig(raw, {"spec", "cidr"});
    try {
      result.items.objects.push_back(stored_from(kind, std::move(raw), purpose));
    } catch (const Error& error) {
      result.items.unreadable.push_back({ref, error, {{"cidr", std::move(cidr)}}});
    }
  }
  return result;
}

Listing KubernetesStore::pages(const Kind& kind, const std::string& in_namespace, Purpose purpose,
                               const ListFilter& keep) {
  return read_pages(
      [&](const std::string& cursor, size_t size) { return page(kind, in_namespace, purpose, cursor, size); }, keep,
      deadline_);
}

std::vector<Json> KubernetesStore::list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  return readable_resources(pages(kind, in_namespace, Purpose::reading, keep), journal_);
}

Listing KubernetesStore::list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  return pages(kind, in_namespace, Purpose::writing, keep);
}

void KubernetesStore::probe() {
  // Without CRDs that 404 comes from the router. A Node, even a missing one, is looked up in storage.
  for (const Ref& ref : {Ref{&kinds::cluster_information, "default"}, Ref{&kinds::node, "tortie-probe"}}) {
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
    Json raw = resource_to_crd(ref, current, resource, groups_.assumed());
    return {.resource = std::move(resource), .raw = std::move(raw), .key = current ? current->key : ref.name};
  }
  // Some of a Node's fields are derived, so go through the annotations and back.
  Json raw = node_to_kubernetes(mapped_part_of_node(current.value().raw), current->resource, resource);
  Json node = node_from_kubernetes(raw, tunnel_, journal_);
  return {.resource = std::move(node), .raw = std::move(raw), .key = ref.name};
}

Json KubernetesStore::raw_to_write(const Ref& ref, const std::optional<Stored>& current, const Json& resource,
                                   const StoredName& new_name) const {
  if (!is_node(*ref.kind)) {
    return resource_to_crd(ref, current, resource, groups_.assumed(), new_name);
  }
  if (!current) {
    throw kubernetes_owns_nodes();
  }
  return node_to_kubernetes(current->raw, current->resource, resource);
}

Request KubernetesStore::write_request(const Ref& ref, const std::optional<Stored>& current, const Json& resource) {
  const std::string path = current ? path_of(as_stored(ref, *current)) : collection(*ref.kind, ref.in_namespace);
  const bool may_be_renamed = !current && groups_.assumed() == CrdGroup::v1;
  const StoredName new_name = may_be_renamed ? name_to_create(*this, ref, resource) : StoredName();
  // A Node's status subresource is all that a worker may write, and it takes annotations too.
  // We look for dropped fields ourselves. The server would also warn of defaults that an older CRD lacks.
  return {.method = current ? "PUT" : "POST",
          .path = path + (is_node(*ref.kind) ? "/status" : "") + "?fieldManager=tortie&fieldValidation=Ignore",
          .body = to_text(raw_to_write(ref, current, resource, new_name)),
          .writes = true};
}

/// A dry run stops short of etcd, so the server can't be asked.
std::optional<Error> KubernetesStore::size_refusal(const Ref& ref, const std::optional<Stored>& current,
                                                   const Json& resource) {
  constexpr size_t annotation_limit = 256 * limits::kibibyte;
  // Less what etcd's request and the server's own metadata add.
  constexpr size_t object_limit = 1536 * limits::kibibyte - limits::kibibyte;
  const Json raw = raw_to_write(ref, current, resource, {});
  size_t annotation_bytes = 0;
  for (const auto& annotation : dig(raw, {"metadata", "annotations"}).items()) {
    annotation_bytes += annotation.key().size() + text_at(annotation.value(), {}).size();
  }
  if (annotation_bytes > annotation_limit) {
    return Error(ErrorKind::rejected,
                 fmt::format("its annotations, with Calico's copy of them and of its labels, take {} bytes, and "
                             "Kubernetes' limit is 256 KiB. Shorten them.",
                             annotation_bytes));
  }
  // An object that is already over the limit shows that it was raised.
  const size_t bytes = stored_bytes(raw);
  if (bytes <= object_limit || (current && stored_bytes(current->raw) > object_limit + limits::kibibyte)) {
    return std::nullopt;
  }
  return Error(
      ErrorKind::rejected,
      fmt::format("it takes {} bytes, and the limit of the etcd behind Kubernetes is 1.5 MiB. Split it.", bytes));
}

/// Throws unless a write's 404 means that the object has gone, which is a conflict.
void KubernetesStore::check_not_found(const Ref& ref, const Reply& reply) {
  if (missing(*ref.kind, reply) == Missing::crd) {
    throw no_crd_error(*ref.kind, api_.server());
  }
  if (text_at(KubernetesApi::status_in(reply), {"details", "kind"}) == "namespaces") {
    throw Error(ErrorKind::not_found,
                fmt::format("the namespace {} does not exist. Create it first.", quote(ref.in_namespace)));
  }
}

std::optional<Json> KubernetesStore::rehearse(const Ref& ref, const std::optional<Stored>& current,
                                              const Json& resource) {
  const Reply reply = read(*ref.kind, [&] {
    Request request = write_request(ref, current, resource);
    request.path += "&dryRun=All";
    request.writes = false;
    return request;
  });
  if (reply.status == 404) {
    check_not_found(ref, reply);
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
  if (reply.status == 404) {
    check_not_found(ref, reply);
  }
  if (reply.status == 404 || reply.status == 409) {
    return {Written::Status::conflict};
  }
  // A 5xx can come after the write was stored: from a storage timeout, or from a proxy.
  const bool uncertain = reply.status >= 500 && !KubernetesApi::is_too_large(reply);
  return {uncertain ? Written::Status::uncertain : Written::Status::refused, std::nullopt, api_.refusal(reply)};
}

Written KubernetesStore::create(const Ref& ref, const Json& resource) {
  return write(ref, write_request(ref, std::nullopt, resource));
}

Written KubernetesStore::replace(const Ref& ref, const Stored& current, const Json& resource) {
  return write(ref, write_request(ref, current, resource));
}

Written KubernetesStore::remove(const Ref& ref, const Stored& current) {
  if (is_node(*ref.kind)) {
    throw kubernetes_owns_nodes();
  }
  const Json options = {{"kind", "DeleteOptions"},
                        {"apiVersion", "v1"},
                        {"preconditions", {{"uid", current.identity}, {"resourceVersion", current.version}}}};
  return write(
      ref, {.method = "DELETE", .path = path_of(as_stored(ref, current)), .body = to_text(options), .writes = true});
}

}  // namespace tortie
