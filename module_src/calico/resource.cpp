#include "calico/resource.hpp"

#include <algorithm>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace {

Json normalised_spec(const Kind& kind, Json spec, Addresses addresses) {
  if (spec.is_null()) {
    spec = Json::object();
  }
  const WriteRules& rules = rules_of(kind);
  normalise_members(rules.fields, spec, addresses);
  if (rules.read_defaults != nullptr && spec.is_object()) {
    rules.read_defaults(spec);
  }
  return spec;
}

Json defaulted_spec(const Kind& kind, Json spec, Addresses addresses) {
  spec = normalised_spec(kind, std::move(spec), addresses);
  if (const WriteRules& rules = rules_of(kind); rules.write_defaults != nullptr && spec.is_object()) {
    rules.write_defaults(spec);
  }
  return spec;
}

}  // namespace

size_t annotation_bytes(const Json& holder) {
  size_t size = 0;
  for (const auto& annotation : dig(holder, {"metadata", "annotations"}).items()) {
    size += annotation.key().size() + text_at(annotation.value(), {}).size();
  }
  return size;
}

Json as_shown(const Kind& kind, Json resource) {
  if (kind.writable() && resource.is_object()) {
    resource["spec"] = normalised_spec(kind, std::move(resource["spec"]), Addresses::as_typed);
  }
  return resource;
}

Json as_written(const Kind& kind, Json spec) {
  return defaulted_spec(kind, std::move(spec), rules_of(kind).stored_addresses);
}

Json comparable(const Kind& kind, const Json& resource) {
  Json metadata = Json::object();
  for (const char* key : {"name", "namespace", "labels", "annotations"}) {
    if (const Json& value = dig(resource, {"metadata", key}); !value.empty()) {
      metadata[key] = value;
    }
  }
  Json result = Json::object();
  result["apiVersion"] = calico_api_version;
  result["kind"] = kind.name;
  result["metadata"] = std::move(metadata);
  result["spec"] = defaulted_spec(kind, dig(resource, {"spec"}), Addresses::canonical);
  if (const auto canonicalise = rules_of(kind).canonicalise; canonicalise != nullptr) {
    canonicalise(result);
  }
  return result;
}

Json schema_defaults(const Kind& kind, int release) {
  Json defaults = Json::object();
  for (const Field& field : rules_of(kind).fields) {
    if (!field.schema_default.empty() && field.holds_for(release)) {
      defaults[std::string(field.name)] = field.schema_default;
    }
  }
  return defaults;
}

Json stored_schema_defaults(const Kind& kind, const Json& resource) {
  Json defaults = schema_defaults(kind, newest_release);
  std::erase_if(defaults.get_ref<Json::object_t&>(), [&](const auto& entry) {
    return dig(resource, {"spec", entry.first}) != entry.second;
  });
  return defaults;
}

bool has_defaulted_fields(const Kind& kind, const Json& resource, int release) {
  const Json defaults = schema_defaults(kind, release);
  return std::ranges::none_of(defaults.get_ref<const Json::object_t&>(), [&](const auto& entry) {
    return dig(resource, {"spec", entry.first}).is_null();
  });
}

}  // namespace tortie
