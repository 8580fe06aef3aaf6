#include "calico/portable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/documents.hpp"
#include "base/encoding.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/ownership.hpp"
#include "calico/resource.hpp"

namespace tortie {
namespace {

/// The task that applies a file decides who owns it.
constexpr std::array derived_labels{owner_label};
constexpr auto tools_annotations =
    std::to_array<std::string_view>({"kubectl.kubernetes.io/last-applied-configuration", "projectcalico.org/metadata",
                                     "operator.tigera.io/bpfEnabled"});

Json without_keys(Json map, std::span<const std::string_view> keys) {
  if (map.is_object()) {
    for (const std::string_view key : keys) {
      map.erase(key);
    }
  }
  return map;
}

/// A valid name is safe as it is, unless it is too long for a file. etcd may hold any other.
std::string path_part(std::string name) {
  constexpr size_t longest = 200;
  constexpr size_t digest_length = 16;
  if (is_valid_name(name) && name.size() <= longest) {
    return name;
  }
  const std::string digest = sha256(name).substr(0, digest_length);
  name = lower(name.substr(0, longest));
  std::ranges::replace_if(
      name, [](char each) { return (each < 'a' || each > 'z') && (each < '0' || each > '9'); }, '-');
  // No valid name has an underscore.
  return fmt::format("{}_{}", name, digest);
}

}  // namespace

std::optional<Json> portable(const Kind& kind, const Json& resource) {
  if (is_kept_by_calico(kind, resource)) {
    return std::nullopt;
  }
  Json definition = bare_definition(kind, text_at(resource, {"metadata", "name"}));
  // With the defaults that any write adds, so that the first one doesn't show as drift.
  definition["spec"] = as_written(kind, dig(resource, {"spec"}));
  Json& metadata = definition["metadata"];
  if (kind.namespaced) {
    metadata["namespace"] = text_at(resource, {"metadata", "namespace"});
  }
  metadata["labels"] = without_keys(dig(resource, {"metadata", "labels"}), derived_labels);
  metadata["annotations"] = without_keys(dig(resource, {"metadata", "annotations"}), tools_annotations);
  if (const auto canonicalise = kind.rules->canonicalise; canonicalise != nullptr) {
    canonicalise(definition);
  }
  if (const auto make_portable = kind.rules->make_portable; make_portable != nullptr && !make_portable(definition)) {
    return std::nullopt;
  }
  for (const char* map : {"labels", "annotations"}) {
    if (metadata[map].empty()) {
      metadata.erase(map);
    }
  }
  return std::make_optional(std::move(definition));
}

std::string export_path(const Json& definition) {
  const Kind& kind = kind_named(text_at(definition, {"kind"}));
  const std::string folder = kind.namespaced ? path_part(text_at(definition, {"metadata", "namespace"})) + "/" : "";
  return fmt::format("{}/{}{}.yaml", kind.plural, folder, path_part(text_at(definition, {"metadata", "name"})));
}

Json export_files(const std::vector<Json>& definitions) {
  Json files = Json::object();
  for (const Json& definition : definitions) {
    const std::string path = export_path(definition);
    if (!files.emplace(path, fmt::format("{}{}\n{}", export_mark, path, to_yaml(definition))).second) {
      throw Error(ErrorKind::protocol,
                  fmt::format("two stored objects have the same name, and would both be {}. Delete one.", path));
    }
  }
  return files;
}

}  // namespace tortie
