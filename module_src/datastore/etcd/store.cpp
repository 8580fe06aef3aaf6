#include "datastore/etcd/store.hpp"

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "net/retry.hpp"

namespace tortie {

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
    etcd::decode_pair(kind, pair, found);
  }
  if (!found.unreadable.empty()) {
    throw Error(found.unreadable.front().cause);
  }
  return found.objects.empty() ? std::nullopt : std::optional(std::move(found.objects.front()));
}

std::optional<Stored> EtcdStore::get(const Ref& ref) {
  if (ref.kind->storage.etcd_prefix.empty()) {
    auto stored = get_key(*ref.kind, etcd::key_of(ref));
    if (const std::optional<Ref> older = stored ? std::nullopt : behind_default_tier(ref)) {
      stored = get_key(*ref.kind, etcd::key_of(*older));
      return stored && answers_to(*this, *stored, ref) ? stored : std::nullopt;
    }
    return stored;
  }
  if (!ref.key_suffix.empty()) {
    return get_key(*ref.kind, etcd::key_prefix(*ref.kind, "") + ref.key_suffix);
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
  const std::string prefix = etcd::key_prefix(kind, in_namespace);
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
      etcd::decode_pair(kind, pair, page.items);
    }
    if (dig(answer.body, {"more"}) == true && !pairs.empty()) {
      page.next = etcd::bytes_at(pairs.back(), "key") + '\0';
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

Stored EtcdStore::forecast(const Ref& ref, const std::optional<Stored>& /*current*/, Json resource) const {
  return {etcd::storable_part(*ref.kind, std::move(resource))};
}

void EtcdStore::probe() { range({{"key", to_base64(etcd::key_of({&kinds::cluster_information, "default"}))}}); }

/// The limit is the server's own setting, so the server is asked: with a transaction of the same size, whose condition
/// can't hold.
std::optional<Error> EtcdStore::size_refusal(const Ref& ref, const std::optional<Stored>& /*current*/,
                                             const Json& resource) {
  constexpr size_t ordinary_bytes = 64 * limits::kibibyte;
  const etcd::Entry entry = etcd::new_entry(ref, {ref.name}, resource);
  if (entry.value.size() <= ordinary_bytes) {
    return std::nullopt;
  }
  const std::string key = to_base64(entry.key);
  const Json never = {{"key", key}, {"target", "VERSION"}, {"result", "LESS"}, {"version", "0"}};
  // In a put, the value would count against the quota, and could raise its alarm.
  const Json ballast = {{"key", key}, {"target", "VALUE"}, {"result", "EQUAL"}, {"value", to_base64(entry.value)}};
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

/// Stores `entry`, or deletes without one, if the key is still at `revision`. Revision 0 is an absent key.
Written EtcdStore::commit(const std::string& plain_key, const std::string& revision, std::optional<etcd::Entry> entry) {
  const std::string key = to_base64(plain_key);
  Json operation;
  if (entry) {
    operation["request_put"] = {{"key", key}, {"value", to_base64(entry->value)}};
  } else {
    operation["request_delete_range"] = {{"key", key}};
  }
  const Json unchanged = {{"key", key}, {"target", "MOD"}, {"result", "EQUAL"}, {"mod_revision", revision}};
  // A revision never returns, but absence does: a late copy of a create would undo a later delete.
  const auto copies = revision == "0" ? EtcdGateway::Copies::harmful : EtcdGateway::Copies::harmless;
  const EtcdGateway::Answer answer =
      gateway_.transact({{"compare", Json::array({unchanged})}, {"success", Json::array({operation})}}, copies);
  if (dig(answer.body, {"succeeded"}) == true) {
    if (!entry) {
      return {};
    }
    entry->resource["metadata"]["resourceVersion"] = dig(answer.body, {"header", "revision"});
    return {.resource = std::move(entry->resource)};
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
  etcd::Entry entry = etcd::new_entry(ref, name_to_create(*this, ref, resource), resource);
  const std::string key = entry.key;
  return commit(key, "0", std::move(entry));
}

Written EtcdStore::replace(const Ref& ref, const Stored& current, const Json& resource) {
  return commit(current.key, current.version, etcd::entry_replacing(*ref.kind, current, resource));
}

Written EtcdStore::remove(const Ref& /*ref*/, const Stored& current) {
  return commit(current.key, current.version, std::nullopt);
}

}  // namespace tortie
