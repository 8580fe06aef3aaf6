#pragma once

#include "datastore/datastore.hpp"
#include "datastore/policy_names.hpp"

/// Calico's objects as etcd's keys and values.
namespace tortie::etcd {

/// What the keys of a kind's objects begin with. An empty namespace means all.
std::string key_prefix(const Kind& kind, const std::string& in_namespace);
/// Not for a kind with an `etcd_prefix`, whose keys can't be worked out from a name.
std::string key_of(const Ref& ref);

/// A field of one of a range's key-value pairs, decoded.
std::string bytes_at(const Json& pair, std::string_view field);
/// Adds a pair to `listing`, unless it is another kind's.
void decode_pair(const Kind& kind, const Json& pair, Listing& listing);

struct Entry {
  std::string key;
  std::string value;
  /// What a read would then show, but for its version.
  Json resource;
};

/// A kind whose value is a bare spec has no place for labels or annotations.
Json storable_part(const Kind& kind, Json resource);

Entry new_entry(const Ref& ref, const StoredName& name, const Json& resource);
Entry entry_replacing(const Kind& kind, const Stored& current, const Json& resource);

}  // namespace tortie::etcd
