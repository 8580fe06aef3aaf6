#include "calico/exports.hpp"

#include "base/documents.hpp"
#include "calico/schema/problems.hpp"

namespace tortie {
namespace {

constexpr const char* packed_metadata_key = "projectcalico.org/metadata";
constexpr const char* last_applied_key = "kubectl.kubernetes.io/last-applied-configuration";

/// Null when there is none or it is malformed. Validation then refuses the annotation.
Json packed_metadata(const Json& metadata) {
  const std::string& text = text_at(metadata, {"annotations", packed_metadata_key});
  try {
    Json packed = text.empty() ? Json() : parse_json(text, {packed_metadata_key, ErrorKind::invalid_argument});
    const auto is_map = [&](const char* key) { return dig(packed, {key}).is_null() || dig(packed, {key}).is_object(); };
    return packed.is_object() && is_map("labels") && is_map("annotations") ? packed : Json();
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

Strings unpack_exported_metadata(Json& metadata) {
  Strings overridden;
  if (const Json packed = packed_metadata(metadata); !packed.is_null()) {
    metadata["annotations"].erase(packed_metadata_key);
    for (const char* map : {"labels", "annotations"}) {
      if (!dig(metadata, {map}).is_null() && !dig(metadata, {map}).is_object()) {
        continue;
      }
      for (const auto& entry : dig(packed, {map}).items()) {
        if (metadata[map].contains(entry.key()) && metadata[map][entry.key()] != entry.value() &&
            entry.key() != last_applied_key) {
          overridden.push_back(member_path(member_path("metadata", map), entry.key()));
        }
        metadata[map][entry.key()] = entry.value();
      }
    }
  }
  // A stale copy would mislead the next kubectl apply. Null still removes the stored one.
  if (dig(metadata, {"annotations", last_applied_key}).is_string()) {
    metadata["annotations"].erase(last_applied_key);
  }
  return overridden;
}

}  // namespace tortie
