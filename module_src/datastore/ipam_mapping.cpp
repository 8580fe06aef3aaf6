#include "datastore/ipam_mapping.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tortie {
namespace {

constexpr std::string_view ipam_root = "/calico/ipam/v2/";

/// The last part of a block's key is its CIDR with a dash for the slash.
std::string cidr_in_key(std::string part) {
  const size_t dash = part.rfind('-');
  return dash == std::string::npos ? part : part.replace(dash, 1, "/");
}

std::string name_for_cidr(std::string part) {
  std::ranges::replace_if(
      part, [](char c) { return c == '.' || c == ':'; }, '-');
  return part;
}

}  // namespace

std::string ipam_key_prefix(const Kind& kind) {
  for (const auto& [name, folder] : {std::pair("BlockAffinity", "host/"), std::pair("IPAMBlock", "assignment/"),
                                     std::pair("IPAMHandle", "handle/"), std::pair("IPAMConfiguration", "config")}) {
    if (kind.name == name) {
      return std::string(ipam_root) + folder;
    }
  }
  return "";
}

std::optional<Json> ipam_resource_from_etcd(const Kind& kind, std::string_view key, Json value) {
  const Strings parts = split(key.substr(std::min(key.size(), ipam_root.size())), '/');
  Json spec = value.is_object() ? std::move(value) : Json::object();
  std::string name;
  if (kind.name == "IPAMConfiguration" && parts.size() == 1) {
    name = "default";
    for (const auto& [stored, shown] :
         {std::pair("strict_affinity", "strictAffinity"), std::pair("auto_allocate_blocks", "autoAllocateBlocks")}) {
      spec[shown] = dig(spec, {stored}) == true;
      spec.erase(stored);
    }
  } else if (kind.name == "IPAMHandle" && parts.size() == 2) {
    name = lower(parts[1]);
    spec["handleID"] = parts[1];
  } else if (kind.name == "IPAMBlock" && parts.size() == 4) {
    name = name_for_cidr(parts[3]);
    spec["cidr"] = cidr_in_key(parts[3]);
  } else if (kind.name == "BlockAffinity" && parts.size() == 5) {
    name = parts[1] + "-" + name_for_cidr(parts[4]);
    spec.update({{"node", parts[1]}, {"type", parts[0]}, {"cidr", cidr_in_key(parts[4])}});
  } else {
    return std::nullopt;
  }
  return Json{{"apiVersion", calico_api_version},
              {"kind", kind.name},
              {"metadata", {{"name", name}}},
              {"spec", std::move(spec)}};
}

std::string_view v1_plural(const Kind& kind) { return kind.name == "IPAMConfiguration" ? "ipamconfigs" : kind.plural; }

Json with_v3_types(const Kind& kind, Json resource) {
  if (kind.name == "BlockAffinity" && dig(resource, {"spec", "deleted"}).is_string()) {
    resource["spec"]["deleted"] = resource["spec"]["deleted"] == "true";
  }
  return resource;
}

}  // namespace tortie
