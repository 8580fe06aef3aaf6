// IPAM's kinds are older than the v3 API, and are stored in forms of their own.

#include "calico/kinds/ipam.hpp"

#include <algorithm>
#include <array>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array ipam_configuration{
    boolean("strictAffinity").required(),
    boolean("autoAllocateBlocks").required(),
    integer("maxBlocksPerHost").omit_zero().between(0, 2147483647).until(31),
    integer("maxBlocksPerHost").omit_zero().between(0, 1000000).since(32),
    choice("kubeVirtVMAddressPersistence", enabled_or_disabled).since(32),
    integer("ipCooldownSeconds").omit_zero().between(0, 1200).since(33),
};

}  // namespace
}  // namespace row

namespace {

constexpr std::string_view kept_by_ipam = "Only Calico's IPAM should write it. calico_ipam_release frees addresses.";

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
    if (dig(spec, {shown}) == true) {
      spec[stored] = true;
    }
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

std::string virtual_affinity_from_etcd(const Strings& key_parts, Json& spec) {
  std::string name = affinity_from_etcd(key_parts, spec);
  spec["type"] = "virtual";
  return name;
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

/// What Calico's IPAM stores when it finds none.
void add_ipam_defaults(Json& spec) {
  spec.emplace("strictAffinity", false);
  spec.emplace("autoAllocateBlocks", true);
}

void check_ipam_name(Json& definition, Problems& problems) {
  if (const Json& name = dig(definition, {"metadata", "name"}); name != "default") {
    problems.bad_value(ProblemCode::bad_value, "metadata.name", name, "must be default: Calico reads no other");
  }
}

/// As SetIPAMConfig.
void relate_ipam_configuration(const std::string& /*name*/, const Relations& spec) {
  if (spec.value("strictAffinity") != false) {
    return;
  }
  if (spec.value("autoAllocateBlocks") == false) {
    spec.refuse("autoAllocateBlocks", "must be true unless spec.strictAffinity is", "strictAffinity");
  }
  spec.refuse("maxBlocksPerHost", "must not be set unless spec.strictAffinity is true", "strictAffinity");
}

constexpr WriteRules ipam_configuration_rules{
    .fields = row::ipam_configuration,
    .write_defaults = add_ipam_defaults,
    .read_definition = check_ipam_name,
    .check_fields = relate_ipam_configuration,
    // etcd stores only its spec.
    .has_owner = false,
};

}  // namespace

Ref block_ref(const Network& block) {
  Json spec = {{"cidr", block.text()}};
  std::string key = block_to_etcd(spec);
  return {&kinds::ipam_block, name_for_cidr(key.substr(key.rfind('/') + 1)), "", key};
}

Ref handle_ref(const std::string& handle) { return {&kinds::ipam_handle, lower(handle), "", handle}; }

Ref affinity_ref(const Kind& kind, const Json& affinity) {
  Json spec = dig(affinity, {"spec"});
  return {&kind, text_at(affinity, {"metadata", "name"}), "", affinity_to_etcd(spec)};
}

constinit const Kind kinds::workload_endpoint{
    .name = "WorkloadEndpoint",
    .plural = "workloadendpoints",
    .namespaced = true,
};

constinit const Kind kinds::virtual_affinity{
    .name = "BlockAffinity",
    .plural = "blockaffinities",
    .storage = {.etcd_prefix = "/calico/ipam/v2/virtual/",
                .from_etcd = virtual_affinity_from_etcd,
                .to_etcd = affinity_to_etcd},
};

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
                .v1_name = "IPAMConfig",
                .etcd_prefix = "/calico/ipam/v2/config",
                .from_etcd = ipam_configuration_from_etcd,
                .to_etcd = ipam_configuration_to_etcd},
    .rules = &ipam_configuration_rules,
};

constinit const Kind kinds::ipam_handle{
    .name = "IPAMHandle",
    .plural = "ipamhandles",
    .storage = {.etcd_prefix = "/calico/ipam/v2/handle/", .from_etcd = handle_from_etcd, .to_etcd = handle_to_etcd},
    .other_writer = kept_by_ipam,
};

}  // namespace tortie
