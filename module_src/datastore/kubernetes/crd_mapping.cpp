#include "datastore/kubernetes/crd_mapping.hpp"

#include <fmt/format.h>

#include "base/encoding.hpp"
#include "datastore/string_maps.hpp"

namespace tortie {
namespace {

constexpr const char* metadata_annotation = "projectcalico.org/metadata";

/// Calico's ConvertUID: the bits of each byte reversed, but for the version and variant bytes.
std::string converted_uid(const std::string& uid) {
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::string_view reversed = "084c2a6e195d3b7f";
  std::string result = uid;
  for (size_t at = 0, byte = 0; at + 1 < uid.size(); at += 2, ++byte) {
    at += uid[at] == '-' ? 1U : 0U;
    const size_t high = digits.find(uid[at]);
    const size_t low = digits.find(uid[at + 1]);
    if (high == std::string_view::npos || low == std::string_view::npos) {
      return uid;
    }
    if (byte != 6 && byte != 8) {
      result[at] = reversed[low];
      result[at + 1] = reversed[high];
    }
  }
  return result;
}

/// Calico's copy of the metadata, or null when the object has none.
Json calico_metadata(const Json& metadata) {
  const Json& text = dig(metadata, {"annotations", metadata_annotation});
  if (text.is_null()) {
    return nullptr;
  }
  const auto inner = parse_annotation(text_at(text, {}));
  if (!inner || !(inner->is_object() || inner->is_null()) || !is_string_map(dig(*inner, {"labels"})) ||
      !is_string_map(dig(*inner, {"annotations"}))) {
    throw Error(ErrorKind::protocol,
                fmt::format("it cannot be decoded: its annotation {} is malformed. Repair or remove that with kubectl.",
                            metadata_annotation));
  }
  return inner->is_null() ? Json::object() : *inner;
}

/// Follows Calico's ConvertK8sResourceToCalicoResource: where both have a label, the annotation's copy wins.
Json merged_metadata(Json real, Json inner) {
  real["annotations"].erase(metadata_annotation);
  for (const char* map : {"labels", "annotations"}) {
    Json both = dig(real, {map});
    if (!dig(inner, {map}).empty()) {
      both.update(inner[map]);
    }
    set_unless_empty(inner, map, std::move(both));
  }
  for (const char* key : {"name", "namespace", "resourceVersion", "uid"}) {
    set_unless_empty(inner, key, dig(real, {key}));
  }
  if (text_at(inner, {"creationTimestamp"}).empty()) {
    set_unless_empty(inner, "creationTimestamp", dig(real, {"creationTimestamp"}));
  }
  if (dig(inner, {"ownerReferences"}).is_array()) {
    for (Json& owner : inner["ownerReferences"]) {
      if (const std::string& version = text_at(owner, {"apiVersion"});
          version == api_version_of(CrdGroup::v1) || version == calico_api_version) {
        owner["apiVersion"] = calico_api_version;
        owner["uid"] = converted_uid(text_at(owner, {"uid"}));
      }
    }
  }
  return inner;
}

}  // namespace

std::string_view api_version_of(CrdGroup group) {
  return group == CrdGroup::native ? calico_api_version : "crd.projectcalico.org/v1";
}

std::string_view plural_in(CrdGroup group, const Kind& kind) {
  return group == CrdGroup::v1 && !kind.storage.v1_plural.empty() ? kind.storage.v1_plural : kind.plural;
}

Json resource_from_crd(const Kind& kind, Json raw, CrdGroup group) {
  if (kind.storage.is_damaged != nullptr && kind.storage.is_damaged(dig(raw, {"spec"}))) {
    throw Error(ErrorKind::protocol, "its spec is damaged, so what it holds is not known. Restore it from a backup.");
  }
  raw["kind"] = kind.name;
  raw["apiVersion"] = calico_api_version;
  Json& metadata = raw["metadata"];
  metadata.erase("managedFields");
  if (group == CrdGroup::native) {
    return raw;
  }
  if (const std::string& uid = text_at(metadata, {"uid"}); !uid.empty()) {
    metadata["uid"] = converted_uid(uid);
  }
  if (const Json inner = calico_metadata(metadata); !inner.is_null()) {
    metadata = merged_metadata(std::move(metadata), inner);
    restore_policy_name(kind, raw, text_at(inner, {"name"}));
  }
  if (kind.storage.from_v1 != nullptr) {
    kind.storage.from_v1(raw);
  }
  return raw;
}

Json resource_to_crd(const Ref& ref, const std::optional<Stored>& current, const Json& resource, CrdGroup group,
                     const StoredName& new_name) {
  const std::string_view v1_name = group == CrdGroup::v1 ? ref.kind->storage.v1_name : "";
  Json raw = current ? current->raw
                     : Json{{"kind", v1_name.empty() ? ref.kind->name : v1_name},
                            {"apiVersion", api_version_of(group)},
                            {"metadata", {{"name", new_name.name.empty() ? ref.name : new_name.name}}}};
  raw["spec"] = resource.value("spec", Json::object());
  Json& metadata = raw["metadata"];
  Json inner;
  if (group == CrdGroup::v1) {
    inner = current ? calico_metadata(metadata) : Json{{"creationTimestamp", to_timestamp(std::time(nullptr))}};
    const std::string recorded =
        current ? name_to_record(*ref.kind, text_at(metadata, {"name"}), resource) : new_name.recorded;
    if (!recorded.empty()) {
      inner["name"] = recorded;
    }
    if (ref.kind->storage.to_v1 != nullptr) {
      ref.kind->storage.to_v1(raw["spec"]);
    }
  }
  // Calico before v3.28 reads only the real maps, and later ones prefer the annotation's copy: edit both.
  for (const char* map : {"labels", "annotations"}) {
    for (Json* holder : {&metadata, &inner}) {
      if (holder->is_object()) {
        Json edited = dig(*holder, {map});
        copy_edits(current ? dig(current->resource, {"metadata", map}) : Json(), dig(resource, {"metadata", map}),
                   edited);
        set_unless_empty(*holder, map, std::move(edited));
      }
    }
  }
  if (inner.is_object()) {
    metadata["annotations"][metadata_annotation] = to_text(inner);
  }
  return raw;
}

}  // namespace tortie
