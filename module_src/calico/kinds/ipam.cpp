// IPAM's kinds are older than the v3 API, and are stored in forms of their own.

#include <algorithm>
#include <array>

#include "calico/kinds/kinds.hpp"

namespace tortie {
namespace {

constexpr std::string_view kept_by_ipam = "Only Calico's IPAM should write it.";

/// The last part of a block's key is its CIDR with a dash for the slash.
std::string cidr_in_key(std::string part) {
  const size_t dash = part.rfind('-');
  return dash == std::string::npos ? part : part.replace(dash, 1, "/");
}

std::string name_for_cidr(std::string part) {
  std::ranges::replace(part, '.', '-');
  std::ranges::replace(part, ':', '-');
  return part;
}

/// ipv4/block/CIDR
std::string block_to_etcd(Json& spec) {
  std::string cidr = text_at(spec, {"cidr"});
  std::ranges::replace(cidr, '/', '-');
  return (contains(cidr, ":") ? "ipv6/block/" : "ipv4/block/") + cidr;
}

bool is_damaged_block(const Json& spec) {
  const Json& allocations = dig(spec, {"allocations"});
  const auto is_list = [&](std::string_view field) {
    return dig(spec, {field}).is_array() || dig(spec, {field}).is_null();
  };
  return !allocations.is_array() || !is_list("attributes") || !is_list("unallocated") ||
         !std::all_of(allocations.begin(), allocations.end(),
                      [](const Json& each) { return each.is_null() || each.is_number_integer(); });
}

std::string affinity_to_etcd(Json& spec) {
  std::string key = text_at(spec, {"node"}) + "/" + block_to_etcd(spec);
  for (const char* in_key : {"node", "type", "cidr"}) {
    spec.erase(in_key);
  }
  return key;
}

void affinity_to_v1(Json& spec) { spec["deleted"] = dig(spec, {"deleted"}) == true ? "true" : "false"; }

std::string handle_to_etcd(Json& spec) {
  std::string key = text_at(spec, {"handleID"});
  spec.erase("handleID");
  return key;
}

/// In etcd, and as shown.
constexpr std::array ipam_configuration_names{std::pair("strict_affinity", "strictAffinity"),
                                              std::pair("auto_allocate_blocks", "autoAllocateBlocks")};

std::string ipam_configuration_to_etcd(Json& spec) {
  for (const auto& [stored, shown] : ipam_configuration_names) {
    spec[stored] = dig(spec, {shown}) == true;
    spec.erase(shown);
  }
  return "";
}

/// NODE/ipv4/block/CIDR
std::string affinity_from_etcd(const Strings& key_parts, Json& spec) {
  if (key_parts.size() != 4) {
    return "";
  }
  spec.update({{"node", key_parts[0]}, {"type", "host"}, {"cidr", cidr_in_key(key_parts[3])}});
  return key_parts[0] + "-" + name_for_cidr(key_parts[3]);
}

void affinity_from_v1(Json& resource) {
  if (dig(resource, {"spec", "deleted"}).is_string()) {
    resource["spec"]["deleted"] = resource["spec"]["deleted"] == "true";
  }
}

/// ipv4/block/CIDR
std::string block_from_etcd(const Strings& key_parts, Json& spec) {
  if (key_parts.size() != 3) {
    return "";
  }
  spec["cidr"] = cidr_in_key(key_parts[2]);
  return name_for_cidr(key_parts[2]);
}

std::string ipam_configuration_from_etcd(const Strings& key_parts, Json& spec) {
  if (!key_parts.empty()) {
    return "";
  }
  for (const auto& [stored, shown] : ipam_configuration_names) {
    spec[shown] = dig(spec, {stored}) == true;
    spec.erase(stored);
  }
  return "default";
}

std::string handle_from_etcd(const Strings& key_parts, Json& spec) {
  if (key_parts.size() != 1) {
    return "";
  }
  spec["handleID"] = key_parts[0];
  return lower(key_parts[0]);
}

}  // namespace

constinit const Kind kinds::block_affinity{
    .name = "BlockAffinity",
    .plural = "blockaffinities",
    .storage = {.from_v1 = affinity_from_v1,
                .to_v1 = affinity_to_v1,
                .etcd_prefix = "/calico/ipam/v2/host/",
                .from_etcd = affinity_from_etcd,
                .to_etcd = affinity_to_etcd},
    .other_writer = kept_by_ipam,
};

constinit const Kind kinds::ipam_block{
    .name = "IPAMBlock",
    .plural = "ipamblocks",
    .storage = {.etcd_prefix = "/calico/ipam/v2/assignment/",
                .from_etcd = block_from_etcd,
                .to_etcd = block_to_etcd,
                .is_damaged = is_damaged_block},
    .other_writer = kept_by_ipam,
};

constinit const Kind kinds::ipam_configuration{
    .name = "IPAMConfiguration",
    .plural = "ipamconfigurations",
    .aliases = "ipamconfig ipamconfigs",
    .storage = {.v1_plural = "ipamconfigs",
                .etcd_prefix = "/calico/ipam/v2/config",
                .from_etcd = ipam_configuration_from_etcd,
                .to_etcd = ipam_configuration_to_etcd},
    .other_writer = "Use kubectl, or `calicoctl ipam configure`.",
};

constinit const Kind kinds::ipam_handle{
    .name = "IPAMHandle",
    .plural = "ipamhandles",
    .storage = {.etcd_prefix = "/calico/ipam/v2/handle/", .from_etcd = handle_from_etcd, .to_etcd = handle_to_etcd},
    .other_writer = kept_by_ipam,
};

}  // namespace tortie
