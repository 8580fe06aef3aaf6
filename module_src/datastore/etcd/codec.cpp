#include "datastore/etcd/codec.hpp"

#include <fmt/format.h>
#include <openssl/rand.h>

#include <array>

#include "base/encoding.hpp"
#include "datastore/string_maps.hpp"

namespace tortie::etcd {
namespace {

/// Calico kept a policy's name in this annotation, when the key had to begin with its tier.
constexpr const char* name_annotation = "projectcalico.org/metadata";

const std::string& key_segment(const std::string& name) {
  if (name.empty() || contains(name, "/") || has_control_characters(name)) {
    throw Error(ErrorKind::invalid_argument, fmt::format("{} is not a valid name.", quote(name)));
  }
  return name;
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

bool is_whole_resource(const Json& resource) {
  const Json& spec = dig(resource, {"spec"});
  return !text_at(resource, {"metadata", "name"}).empty() && (spec.is_object() || spec.is_null()) &&
         is_string_map(dig(resource, {"metadata", "labels"})) &&
         is_string_map(dig(resource, {"metadata", "annotations"}));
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

/// Leaves the recorded name, if there is one, in `raw`.
void restore_name(const Kind& kind, Stored& policy) {
  Json annotations = dig(policy.resource, {"metadata", "annotations"});
  const std::string recorded =
      text_at(parse_annotation(text_at(annotations, {name_annotation})).value_or(Json()), {"name"});
  set_unless_empty(annotations, name_annotation, nullptr);
  set_unless_empty(policy.resource["metadata"], "annotations", std::move(annotations));
  restore_policy_name(kind, policy.resource, recorded);
  policy.raw = {{"name", recorded}};
}

void add_unreadable(Ref ref, const Stored& stored, Listing& listing) {
  const Error cause(ErrorKind::protocol,
                    fmt::format("the value of the etcd key {} cannot be decoded as a {}, so Calico ignores it. Repair "
                                "or delete it with etcdctl.",
                                quote(stored.key), ref.kind->name));
  listing.unreadable.push_back({std::move(ref), cause, dig(stored.resource, {"spec"})});
}

/// For the kinds whose value is a bare spec, and whose key holds the rest.
void decode_spec(const Kind& kind, Stored stored, Listing& listing) {
  const Kind::Storage& storage = kind.storage;
  const bool is_object = stored.resource.is_object();
  Json spec = is_object ? std::move(stored.resource) : Json::object();
  const std::string rest = stored.key.substr(std::min(stored.key.size(), storage.etcd_prefix.size()));
  const std::string name = storage.from_etcd(split(rest, '/'), spec);
  if (name.empty()) {
    return;
  }
  const bool damaged = !is_object || (storage.is_damaged != nullptr && storage.is_damaged(spec));
  stored.resource = {{"apiVersion", calico_api_version},
                     {"kind", kind.name},
                     {"metadata", {{"name", name}, {"resourceVersion", stored.version}}},
                     {"spec", std::move(spec)}};
  if (damaged) {
    // Deleting it, which is fair advice for other objects, would free its addresses.
    const Error cause(ErrorKind::protocol,
                      fmt::format("the value of the etcd key {} is damaged, so what it holds is not "
                                  "known. Restore it from a backup.",
                                  quote(stored.key)));
    listing.unreadable.push_back({{&kind, name}, cause, std::move(stored.resource["spec"])});
  } else {
    listing.objects.push_back(std::move(stored));
  }
}

Entry spec_entry(const Kind& kind, const Json& resource) {
  Json spec = resource.value("spec", Json::object());
  const std::string rest = kind.storage.to_etcd(spec);
  return {std::string(kind.storage.etcd_prefix) + rest, to_text(spec), storable_part(kind, resource)};
}

Entry resource_entry(std::string key, const StoredName& name, const Json& resource) {
  Entry entry{.key = std::move(key), .resource = ready_to_store(resource)};
  Json value = entry.resource;
  if (!name.name.empty()) {
    value["metadata"]["name"] = name.name;
  }
  if (!name.recorded.empty()) {
    value["metadata"]["annotations"][name_annotation] = to_text({{"name", name.recorded}});
  }
  entry.value = to_text(value);
  return entry;
}

}  // namespace

std::string key_prefix(const Kind& kind, const std::string& in_namespace) {
  if (!kind.storage.etcd_prefix.empty()) {
    return std::string(kind.storage.etcd_prefix);
  }
  const std::string scope = kind.namespaced && !in_namespace.empty() ? key_segment(in_namespace) + "/" : "";
  return fmt::format("/calico/resources/v3/projectcalico.org/{}/{}", kind.plural, scope);
}

std::string key_of(const Ref& ref) { return key_prefix(*ref.kind, ref.in_namespace) + key_segment(ref.name); }

std::string bytes_at(const Json& pair, std::string_view field) {
  return from_base64(text_at(pair, {field})).value_or("");
}

void decode_pair(const Kind& kind, const Json& pair, Listing& listing) {
  Stored stored{.resource = parse_annotation(bytes_at(pair, "value")).value_or(Json()),
                .version = text_at(pair, {"mod_revision"}),
                .identity = text_at(pair, {"create_revision"}),
                .key = bytes_at(pair, "key")};
  // Comparing with an empty revision would be comparing with 0.
  if (stored.version.empty()) {
    throw Error(ErrorKind::protocol, "etcd's reply has a key without a revision. Check any proxy in front of it.");
  }
  if (kind.storage.from_etcd != nullptr) {
    decode_spec(kind, std::move(stored), listing);
    return;
  }
  if (!is_whole_resource(stored.resource)) {
    const Strings parts = split(stored.key, '/');
    const auto part = [&](size_t back) { return parts.size() < back ? "" : parts[parts.size() - back]; };
    add_unreadable({&kind, part(1), kind.namespaced ? part(2) : ""}, stored, listing);
    return;
  }
  stored.resource["kind"] = kind.name;
  stored.resource["apiVersion"] = calico_api_version;
  stored.resource["metadata"]["resourceVersion"] = stored.version;
  if (kind.storage.is_tiered) {
    restore_name(kind, stored);
  }
  listing.objects.push_back(std::move(stored));
}

Json storable_part(const Kind& kind, Json resource) {
  if (kind.storage.to_etcd != nullptr && dig(resource, {"metadata"}).is_object()) {
    resource["metadata"].erase("labels");
    resource["metadata"].erase("annotations");
  }
  return resource;
}

Entry new_entry(const Ref& ref, const StoredName& name, const Json& resource) {
  return ref.kind->storage.to_etcd != nullptr
             ? spec_entry(*ref.kind, resource)
             : resource_entry(key_of({ref.kind, name.name, ref.in_namespace}), name, resource);
}

Entry entry_replacing(const Kind& kind, const Stored& current, const Json& resource) {
  if (kind.storage.to_etcd != nullptr) {
    Entry entry = spec_entry(kind, resource);
    entry.key = current.key;
    return entry;
  }
  StoredName name{current.key.substr(current.key.rfind('/') + 1), text_at(current.raw, {"name"})};
  if (name.recorded.empty()) {
    name.recorded = name_to_record(kind, name.name, resource);
  }
  return resource_entry(current.key, kind.storage.is_tiered ? name : StoredName(), resource);
}

}  // namespace tortie::etcd
