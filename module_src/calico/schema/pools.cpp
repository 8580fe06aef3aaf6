// An IPPool's rules: between its fields, against what it was, and against other pools and IPAM blocks.

#include <fmt/format.h>

#include <algorithm>

#include "calico/change.hpp"
#include "calico/schema/validate.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace {

bool pool_allows(const Json& spec, const char* use) {
  const Json& uses = dig(spec, {"allowedUses"});
  return uses.is_array() && std::find(uses.begin(), uses.end(), use) != uses.end();
}

bool pool_encapsulates(const Json& spec, std::string_view field) {
  const std::string& mode = text_at(spec, {field});
  return mode == "Always" || mode == "CrossSubnet";
}

void refuse_pool_field(const Json& spec, std::string_view field, std::string_view rule, Problems& problems) {
  problems.bad_value(member_path("spec", field), dig(spec, {field}), rule);
}

void check_pool_network(const Json& spec, const Network& network, Extent extent, Problems& problems) {
  const bool v4 = network.address.family == 4;
  const Network link_local = *parse_network(v4 ? "169.254.0.0/16" : "fe80::/10");
  if (network.overlaps(link_local)) {
    refuse_pool_field(spec, "cidr", "must not overlap the link-local range " + link_local.text(), problems);
  }
  if (!v4 && pool_encapsulates(spec, "ipipMode")) {
    refuse_pool_field(spec, "ipipMode", "must be Never in an IPv6 pool", problems);
  }
  const Json& block_size = dig(spec, {"blockSize"});
  if (!block_size.is_number_integer()) {
    return;
  }
  const int longest = v4 ? 32 : 128;
  if (block_size < longest - 12 || block_size > longest) {
    refuse_pool_field(spec, "blockSize",
                      fmt::format("must be between {} and {} in an IPv{} pool", longest - 12, longest, v4 ? 4 : 6),
                      problems);
  } else if (extent == Extent::whole && block_size < network.prefix && dig(spec, {"disabled"}) != true) {
    refuse_pool_field(spec, "cidr",
                      fmt::format("is too small: it must hold a block, and spec.blockSize is {}", to_text(block_size)),
                      problems);
  }
}

void check_load_balancer_pool(const Json& spec, Problems& problems) {
  const auto require = [&](bool sound, std::string_view field, std::string_view value) {
    if (!sound) {
      refuse_pool_field(spec, field, fmt::format("must be {} in a LoadBalancer pool", value), problems);
    }
  };
  const std::string& selector = text_at(spec, {"nodeSelector"});
  require(!pool_allows(spec, "Workload") && !pool_allows(spec, "Tunnel"), "allowedUses", "LoadBalancer alone");
  require(!pool_encapsulates(spec, "ipipMode"), "ipipMode", "Never");
  require(!pool_encapsulates(spec, "vxlanMode"), "vxlanMode", "Never");
  require(dig(spec, {"disableBGPExport"}) != true, "disableBGPExport", "false");
  require(selector.empty() || selector == "all()", "nodeSelector", "all()");
}

}  // namespace

void check_pool(const Json& spec, Extent extent, Problems& problems) {
  if (const auto network = parse_network(text_at(spec, {"cidr"}))) {
    check_pool_network(spec, *network, extent, problems);
  }
  if (pool_encapsulates(spec, "ipipMode") && pool_encapsulates(spec, "vxlanMode")) {
    refuse_pool_field(spec, "ipipMode", "must be Never unless spec.vxlanMode is: a pool can't use both IPIP and VXLAN",
                      problems);
  }
  if (pool_allows(spec, "LoadBalancer")) {
    check_load_balancer_pool(spec, problems);
  }
  if (pool_allows(spec, "Tunnel") && !text_at(spec, {"namespaceSelector"}).empty()) {
    refuse_pool_field(spec, "namespaceSelector", "must not be set while spec.allowedUses has Tunnel, as by default",
                      problems);
  }
}

void check_pool_update(const Json& spec, const Json& stored_spec, Problems& problems) {
  for (const char* field : {"cidr", "blockSize"}) {
    const Json& stored = dig(stored_spec, {field});
    if (!stored.is_null() && spec.contains(field) && dig(spec, {field}) != stored) {
      refuse_pool_field(spec, field,
                        fmt::format("cannot be changed from {}: the field is immutable. Create a new pool, and set "
                                    "disabled on this one",
                                    stored.is_string() ? quote(text_at(stored, {})) : excerpt(to_text(stored))),
                        problems);
    }
  }
  if (pool_allows(stored_spec, "LoadBalancer") && (pool_allows(spec, "Workload") || pool_allows(spec, "Tunnel"))) {
    refuse_pool_field(spec, "allowedUses", "cannot be changed from LoadBalancer to another use", problems);
  }
}

Strings problems_with_new_pool(const Json& pool, const std::vector<Json>& other_pools, const Strings& block_cidrs) {
  const Json& spec = dig(pool, {"spec"});
  const auto network = parse_network(text_at(spec, {"cidr"}));
  if (!network) {
    return {};
  }
  const std::string& name = text_at(pool, {"metadata", "name"});
  Problems problems("IPPool " + name);
  for (const Json& other : other_pools) {
    const auto taken = parse_network(text_at(other, {"spec", "cidr"}));
    const std::string& other_name = text_at(other, {"metadata", "name"});
    if (taken && other_name != name && taken->overlaps(*network)) {
      refuse_pool_field(spec, "cidr", fmt::format("overlaps IPPool {} ({})", other_name, taken->text()), problems);
    }
  }
  for (const std::string& cidr : block_cidrs) {
    const auto block = parse_network(cidr);
    if (block && block->overlaps(*network) && dig(spec, {"blockSize"}) != block->prefix) {
      refuse_pool_field(spec, "blockSize",
                        fmt::format("must be {}: spec.cidr overlaps the IPAM block {}, which is still allocated",
                                    block->prefix, block->text()),
                        problems);
      break;
    }
  }
  return problems.lines();
}

}  // namespace tortie
