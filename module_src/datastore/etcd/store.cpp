#include "datastore/etcd/store.hpp"

#include <fmt/format.h>
#include <openssl/rand.h>

#include <array>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "datastore/ipam_mapping.hpp"
#include "datastore/policy_names.hpp"
#include "datastore/string_maps.hpp"
#include "net/retry.hpp"

namespace tortie {
namespace {

const std::string& key_segment(const std::string& name) {
  if (name.empty() || contains(name, "/") || has_control_characters(name)) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a valid name.", quote(name)));
  }
  return name;
}

std::string key_prefix(const Kind& kind, const std::string& in_namespace) {
  const std::string scope = kind.namespaced && !in_namespace.empty() ? key_segment(in_namespace) + "/" : "";
  return fmt::format("/calico/resources/v3/projectcalico.org/{}/{}", kind.plural, scope);
}

std::string key_of(const Ref& ref) { return key_prefix(*ref.kind, ref.in_namespace) + key_segment(ref.name); }

std::string bytes_at(const Json& pair, std::string_view field) {
  return from_base64(text_at(pair, {field})).value_or("");
}

std::string random_uid() {
  std::array<unsigned char, 16> bytes{};
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) {
    throw Error(ErrorKind::internal, "OpenSSL has no random numbers for a UID.");
  }
  bytes[6] = static_cast<unsigned char>((bytes[6] & 0x0fU) | 0x40U);
  bytes[8] = static_cast<unsigned char>((bytes[8] & 0x3fU) | 0x80U);
  std::string uid = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (const size_t dash : {8U, 13U, 18U, 23U}) {
    uid.insert(dash, "-");
  }
  return uid;
}

/// Calico kept a policy's name in an annotation, when the key had to begin with its tier.
void restore_etcd_policy_name(const Kind& kind, Json& resource) {
  if (!is_tiered(kind)) {
    return;
  }
  Json annotations = dig(resource, {"metadata", "annotations"});
  const Json recorded = parse_annotation(text_at(annotations, {"projectcalico.org/metadata"})).value_or(Json());
  set_unless_empty(annotations, "projectcalico.org/metadata", nullptr);
  set_unless_empty(resource["metadata"], "annotations", std::move(annotations));
  restore_policy_name(kind, resource, text_at(recorded, {"name"}));
}

Error undecodable(const Kind& kind, const std::string& key) {
  return {ErrorKind::protocol, fmt::format("the value of the etcd key {} cannot be decoded as a {}, so Calico "
                                           "ignores it. Repair or delete it with etcdctl.",
                                           quote(key), kind.name)};
}

bool is_whole_resource(const Json& resource) {
  const Json& spec = dig(resource, {"spec"});
  return !text_at(resource, {"metadata", "name"}).empty() && (spec.is_object() || spec.is_null()) &&
         is_string_map(dig(resource, {"metadata", "labels"})) &&
         is_string_map(dig(resource, {"metadata", "annotations"}));
}

/// Adds one of a range's key-value pairs to `listing`, unless it is another kind's.
void decode_pair(const Kind& kind, const Json& pair, Listing& listing) {
  Stored stored{.resource = parse_annotation(bytes_at(pair, "value")).value_or(Json()),
                .version = text_at(pair, {"mod_revision"}),
                .identity = text_at(pair, {"create_revision"}),
                .key = bytes_at(pair, "key")};
  // Comparing with an empty revision would be comparing with 0.
  if (stored.version.empty()) {
    throw Error(ErrorKind::protocol, "etcd's reply has a key without a revision. Check any proxy in front of it.");
  }
  Json& resource = stored.resource;
  if (!ipam_key_prefix(kind).empty()) {
    const bool is_object = resource.is_object();
    auto named = ipam_resource_from_etcd(kind, stored.key, std::move(resource));
    if (!named) {
      return;
    }
    resource = std::move(*named);
    if (!is_object) {
      listing.unreadable.push_back(
          {{&kind, text_at(resource, {"metadata", "name"})}, undecodable(kind, stored.key), resource["spec"]});
      return;
    }
  } else if (is_whole_resource(resource)) {
    resource["kind"] = kind.name;
    resource["apiVersion"] = calico_api_version;
    restore_etcd_policy_name(kind, resource);
  } else {
    const Strings parts = split(stored.key, '/');
    const auto part = [&](size_t back) { return parts.size() < back ? "" : parts[parts.size() - back]; };
    listing.unreadable.push_back(
        {{&kind, part(1), kind.namespaced ? part(2) : ""}, undecodable(kind, stored.key), dig(resource, {"spec"})});
    return;
  }
  resource["metadata"]["resourceVersion"] = stored.version;
  listing.objects.push_back(std::move(stored));
}

/// Calico refuses to update an object that lacks a UID or a creation time.
Json ready_to_store(Json resource) {
  Json& metadata = resource["metadata"];
  metadata.erase("resourceVersion");
  metadata.erase("selfLink");
  if (text_at(metadata, {"uid"}).empty()) {
    metadata["uid"] = random_uid();
  }
  if (text_at(metadata, {"creationTimestamp"}).empty()) {
    metadata["creationTimestamp"] = to_timestamp(std::time(nullptr));
  }
  return resource;
}

}  // namespace

EtcdStore::EtcdStore(const Connection& connection, const Deadline& deadline, Journal& journal)
    : gateway_(connection, deadline, journal), deadline_(deadline), journal_(journal) {}

Json EtcdStore::range(const Json& request) {
  EtcdGateway::Answer answer = gateway_.read("/kv/range", request);
  if (answer.failure) {
    throw Error(*answer.failure);
  }
  return std::move(answer.body);
}

std::optional<Stored> EtcdStore::get_key(const Kind& kind, const std::string& key) {
  const Json request = {{"key", to_base64(key)}};
  const Json reply = retrying(deadline_, [&] { return range(request); });
  Listing found;
  for (const Json& pair : dig(reply, {"kvs"})) {
    decode_pair(kind, pair, found);
  }
  if (!found.unreadable.empty()) {
    throw Error(found.unreadable.front().cause);
  }
  return found.objects.empty() ? std::nullopt : std::optional(std::move(found.objects.front()));
}

std::optional<Stored> EtcdStore::get(const Ref& ref) {
  if (ipam_key_prefix(*ref.kind).empty()) {
    return get_key(*ref.kind, key_of(ref));
  }
  // IPAM's keys can't be worked out from a name.
  Listing named = list_stored(*ref.kind, "", [&](const Json& each) {
    return text_at(each, {"metadata", "name"}) == ref.name;
  });
  for (const Unreadable& each : named.unreadable) {
    if (each.ref.name == ref.name) {
      throw Error(each.cause);
    }
  }
  return named.objects.empty() ? std::nullopt : std::optional(std::move(named.objects.front()));
}

Listing EtcdStore::list_stored(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  const std::string prefix = ipam_key_prefix(kind).empty() ? key_prefix(kind, in_namespace) : ipam_key_prefix(kind);
  std::string end = prefix;
  ++end.back();
  Json request = {{"range_end", to_base64(end)}};
  const auto attempt = [&](const std::string& cursor, size_t size) -> Page {
    if (cursor.empty()) {
      request.erase("revision");
    }
    request["key"] = to_base64(cursor.empty() ? prefix : cursor);
    request["limit"] = size;
    const EtcdGateway::Answer answer = gateway_.read("/kv/range", request);
    if (answer.failure) {
      if (answer.reason != EtcdRefusal::Reason::snapshot_gone) {
        throw Error(*answer.failure);
      }
      return {.expired = answer.failure->what()};
    }
    // Later pages come from the first one's snapshot.
    request.emplace("revision", dig(answer.body, {"header", "revision"}));
    Page page;
    const Json& pairs = dig(answer.body, {"kvs"});
    for (const Json& pair : pairs) {
      decode_pair(kind, pair, page.items);
    }
    if (dig(answer.body, {"more"}) == true && !pairs.empty()) {
      page.next = bytes_at(pairs.back(), "key") + '\0';
    }
    return page;
  };
  return read_pages([&](const std::string& cursor,
                        size_t size) { return retrying(deadline_, [&] { return attempt(cursor, size); }); },
                    keep, deadline_);
}

std::vector<Json> EtcdStore::list(const Kind& kind, const std::string& in_namespace, const ListFilter& keep) {
  return readable_resources(list_stored(kind, in_namespace, keep), journal_);
}

void EtcdStore::probe() { range({{"key", to_base64(key_of({&kind_named("ClusterInformation"), "default"}))}}); }

/// The limit is the server's own setting, so the server is asked: with a transaction of the same size, whose condition
/// can't hold.
std::optional<Error> EtcdStore::size_refusal(const Ref& ref, const std::optional<Stored>& /*current*/,
                                             const Json& resource) {
  constexpr size_t ordinary_bytes = 64 * limits::kibibyte;
  const std::string value = to_text(ready_to_store(resource));
  if (value.size() <= ordinary_bytes) {
    return std::nullopt;
  }
  const std::string key = to_base64(key_of(ref));
  const Json never = {{"key", key}, {"target", "VERSION"}, {"result", "LESS"}, {"version", "0"}};
  // In a put, the value would count against the quota, and could raise its alarm.
  const Json ballast = {{"key", key}, {"target", "VALUE"}, {"result", "EQUAL"}, {"value", to_base64(value)}};
  const Json put = {{"request_put", {{"key", key}}}};
  const Json trial = {{"compare", Json::array({never, ballast})}, {"success", Json::array({put})}};
  return retrying(deadline_, [&]() -> std::optional<Error> {
    const EtcdGateway::Answer answer = gateway_.transact(trial, EtcdGateway::Copies::harmless);
    if (answer.reason == EtcdRefusal::Reason::request_too_large) {
      return answer.failure;
    }
    if (answer.failure && is_transient(answer.failure->kind())) {
      throw Error(*answer.failure);
    }
    return std::nullopt;
  });
}

/// Stores `resource`, or deletes without one, if the key is still at `revision`. Revision 0 is an absent key.
Written EtcdStore::commit(const std::string& plain_key, const std::string& revision, std::optional<Json> resource) {
  const std::string key = to_base64(plain_key);
  Json operation;
  if (resource) {
    operation["request_put"] = {{"key", key}, {"value", to_base64(to_text(*resource))}};
  } else {
    operation["request_delete_range"] = {{"key", key}};
  }
  const Json unchanged = {{"key", key}, {"target", "MOD"}, {"result", "EQUAL"}, {"mod_revision", revision}};
  // A revision never returns, but absence does: a late copy of a create would undo a later delete.
  const auto copies = revision == "0" ? EtcdGateway::Copies::harmful : EtcdGateway::Copies::harmless;
  const EtcdGateway::Answer answer =
      gateway_.transact({{"compare", Json::array({unchanged})}, {"success", Json::array({operation})}}, copies);
  if (dig(answer.body, {"succeeded"}) == true) {
    if (resource) {
      (*resource)["metadata"]["resourceVersion"] = dig(answer.body, {"header", "revision"});
    }
    return {.resource = std::move(resource)};
  }
  if (answer.in_doubt) {
    return {
        Written::Status::uncertain, std::nullopt,
        answer.failure.value_or(Error(
            ErrorKind::conflict, "one etcd member did not answer the write, and another found the object changed."))};
  }
  return {answer.failure ? Written::Status::refused : Written::Status::conflict, std::nullopt, answer.failure};
}

Written EtcdStore::create(const Ref& ref, const Json& resource) {
  return commit(key_of(ref), "0", ready_to_store(resource));
}

Written EtcdStore::replace(const Ref& /*ref*/, const Stored& current, const Json& resource) {
  return commit(current.key, current.version, ready_to_store(resource));
}

Written EtcdStore::remove(const Ref& /*ref*/, const Stored& current) {
  return commit(current.key, current.version, std::nullopt);
}

}  // namespace tortie
