#include "datastore/etcd/store.hpp"

#include <fmt/format.h>
#include <openssl/rand.h>

#include <array>

#include "base/encoding.hpp"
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

Json decode_resource(const Kind& kind, const Json& pair) {
  Json resource = parse_annotation(bytes_at(pair, "value")).value_or(Json());
  const Json& spec = dig(resource, {"spec"});
  if (text_at(resource, {"metadata", "name"}).empty() || !(spec.is_object() || spec.is_null()) ||
      !is_string_map(dig(resource, {"metadata", "labels"})) ||
      !is_string_map(dig(resource, {"metadata", "annotations"}))) {
    throw Error(ErrorKind::protocol, fmt::format("the value of the etcd key {} cannot be decoded as a {}, so Calico "
                                                 "ignores it. Repair or delete it with etcdctl.",
                                                 quote(bytes_at(pair, "key")), kind.name));
  }
  // Comparing with an empty revision would be comparing with 0.
  if (text_at(pair, {"mod_revision"}).empty()) {
    throw Error(ErrorKind::protocol, "etcd's reply has a key without a revision. Check any proxy in front of it.");
  }
  resource["kind"] = kind.name;
  resource["apiVersion"] = calico_api_version;
  resource["metadata"]["resourceVersion"] = text_at(pair, {"mod_revision"});
  restore_etcd_policy_name(kind, resource);
  return resource;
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

std::optional<Stored> EtcdStore::get(const Ref& ref) {
  // IPAM's keys can't be worked out from a name.
  if (!ipam_key_prefix(*ref.kind).empty()) {
    auto named = list_ipam(*ref.kind, [&](const Json& each) {
      return text_at(each, {"metadata", "name"}) == ref.name;
    });
    return named.empty() ? std::nullopt : std::optional(Stored{std::move(named.front())});
  }
  const Json request = {{"key", to_base64(key_of(ref))}};
  const Json reply = retrying(deadline_, [&] { return range(request); });
  const Json& pairs = dig(reply, {"kvs"});
  if (pairs.empty()) {
    return std::nullopt;
  }
  const Json& pair = pairs.front();
  return Stored{.resource = decode_resource(*ref.kind, pair),
                .version = text_at(pair, {"mod_revision"}),
                .identity = text_at(pair, {"create_revision"})};
}

std::vector<Json> EtcdStore::scan(const std::string& prefix, const Decoder& decode, const ListFilter& keep) {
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
      const std::string problem = answer.failure->what();
      if (!contains(problem, "has been compacted") && !contains(problem, "is a future revision")) {
        throw Error(*answer.failure);
      }
      return {.expired = problem};
    }
    // Later pages come from the first one's snapshot.
    request.emplace("revision", dig(answer.body, {"header", "revision"}));
    Page page;
    const Json& pairs = dig(answer.body, {"kvs"});
    for (const Json& pair : pairs) {
      if (auto item = decode(pair)) {
        page.items.push_back(std::move(*item));
      }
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
  if (!ipam_key_prefix(kind).empty()) {
    return list_ipam(kind, keep);
  }
  const auto decode = [&](const Json& pair) -> std::optional<Json> {
    try {
      return decode_resource(kind, pair);
    } catch (const Error& error) {
      journal_.warn(error.about(fmt::format("A {} is left out", kind.name)).what());
      return std::nullopt;
    }
  };
  return scan(key_prefix(kind, in_namespace), decode, keep);
}

std::vector<Json> EtcdStore::list_ipam(const Kind& kind, const ListFilter& keep) {
  const auto decode = [&](const Json& pair) {
    auto resource = ipam_resource_from_etcd(kind, bytes_at(pair, "key"),
                                            parse_annotation(bytes_at(pair, "value")).value_or(Json()));
    if (resource) {
      (*resource)["metadata"]["resourceVersion"] = text_at(pair, {"mod_revision"});
    }
    return resource;
  };
  return scan(ipam_key_prefix(kind), decode, keep);
}

void EtcdStore::probe() { range({{"key", to_base64(key_of({&kind_named("ClusterInformation"), "default"}))}}); }

/// Stores `resource`, or deletes without one, if the key is still at `revision`. Revision 0 is an absent key.
Written EtcdStore::commit(const Ref& ref, const std::string& revision, std::optional<Json> resource) {
  const std::string key = to_base64(key_of(ref));
  Json operation;
  if (resource) {
    operation["request_put"] = {{"key", key}, {"value", to_base64(to_text(*resource))}};
  } else {
    operation["request_delete_range"] = {{"key", key}};
  }
  const Json unchanged = {{"key", key}, {"target", "MOD"}, {"result", "EQUAL"}, {"mod_revision", revision}};
  const EtcdGateway::Answer answer =
      gateway_.transact({{"compare", Json::array({unchanged})}, {"success", Json::array({operation})}});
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

Written EtcdStore::create(const Ref& ref, const Json& resource) { return commit(ref, "0", ready_to_store(resource)); }

Written EtcdStore::replace(const Ref& ref, const Stored& current, const Json& resource) {
  return commit(ref, current.version, ready_to_store(resource));
}

Written EtcdStore::remove(const Ref& ref, const Stored& current) { return commit(ref, current.version, std::nullopt); }

}  // namespace tortie
