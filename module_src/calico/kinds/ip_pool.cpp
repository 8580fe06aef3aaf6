#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calico/kinds/rules.hpp"
#include "calico/resource.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::string_view encapsulation_modes = "Never Always CrossSubnet";
constexpr std::string_view pool_uses = "Workload Tunnel LoadBalancer";

constexpr std::array ip_pool{
    address("cidr", text_rule::cidr).required(),
    integer("blockSize").omit_zero(),
    choice("ipipMode", encapsulation_modes),
    choice("vxlanMode", encapsulation_modes),
    boolean("natOutgoing").omit_zero(),
    boolean("disabled").omit_zero(),
    boolean("disableBGPExport").omit_zero(),
    text("nodeSelector", text_rule::pool_selector).until(32),
    text("nodeSelector", text_rule::pool_selector).longest(1024).since(33),
    text("namespaceSelector", text_rule::pool_selector).since(31).until(32),
    text("namespaceSelector", text_rule::pool_selector).longest(1024).since(33),
    choice("allowedUses", "Workload Tunnel").set().until(29),
    choice("allowedUses", pool_uses).set().since(30).until(31),
    choice("allowedUses", pool_uses).set().items(0, 10).since(32),
    choice("assignmentMode", "Automatic Manual").keep_zero().since(30),
};

}  // namespace
}  // namespace row

namespace {

/// As convertIpPoolFromStorage.
void add_pool_defaults(Json& spec) {
  if (const auto network = parse_network(text_at(spec, {"cidr"}))) {
    spec.emplace("blockSize", network->address.family == 4 ? 26 : 122);
  }
  spec.emplace("allowedUses", Json::array({"Workload", "Tunnel"}));
  spec.emplace("assignmentMode", "Automatic");
  spec.emplace("ipipMode", "Never");
  spec.emplace("nodeSelector", "all()");
  spec.emplace("vxlanMode", "Never");
}

/// Calico takes the address of ::ffff:10.0.0.0/104 for IPv4 and the length for IPv6, and so finds the pool too small.
void refuse_mapped_cidr(Json& definition, Problems& problems) {
  const std::string& cidr = text_at(definition, {"spec", "cidr"});
  if (const auto network = parse_network(cidr); network && network->address.family == 4 && contains(cidr, ":")) {
    problems.bad_value(ProblemCode::bad_value, "spec.cidr", cidr,
                       "must be written as the IPv4 network that it is, " + network->text());
  }
}

/// v3.32's CRD compares a pool's CIDR as text, so one that is stored in another spelling keeps it.
void keep_cidr_spelling(const Json& stored, Json& desired) {
  const auto network = parse_network(text_at(stored, {"spec", "cidr"}));
  if (network && network->text() == text_at(desired, {"spec", "cidr"})) {
    desired["spec"]["cidr"] = dig(stored, {"spec", "cidr"});
  }
}

bool pool_allows(const Json& spec, const char* use) {
  const Json& uses = dig(spec, {"allowedUses"});
  return uses.is_array() && std::find(uses.begin(), uses.end(), use) != uses.end();
}

bool pool_encapsulates(const Json& spec, std::string_view field) {
  const std::string& mode = text_at(spec, {field});
  return mode == "Always" || mode == "CrossSubnet";
}

void check_pool_network(const Relations& spec, const Network& network) {
  const bool v4 = network.address.family == 4;
  const Network link_local = *parse_network(v4 ? "169.254.0.0/16" : "fe80::/10");
  if (network.overlaps(link_local)) {
    spec.refuse("cidr", "must not overlap the link-local range " + link_local.text());
  }
  if (!v4 && pool_encapsulates(spec.object, "ipipMode")) {
    spec.refuse("ipipMode", "must be Never in an IPv6 pool", "cidr");
  }
  const Json& block_size = spec.value("blockSize");
  if (!block_size.is_number_integer()) {
    return;
  }
  const int longest = v4 ? 32 : 128;
  if (block_size < longest - 12 || block_size > longest) {
    spec.refuse("blockSize",
                fmt::format("must be between {} and {} in an IPv{} pool", longest - 12, longest, v4 ? 4 : 6), "cidr");
  } else if (spec.extent == Extent::whole && block_size < network.prefix && spec.value("disabled") != true) {
    spec.refuse("cidr",
                fmt::format("is too small: it must hold a block, and spec.blockSize is {}", to_text(block_size)),
                "blockSize");
  }
}

void check_load_balancer_pool(const Relations& spec) {
  const auto require = [&](bool sound, std::string_view field, std::string_view value) {
    if (!sound) {
      spec.refuse(field, fmt::format("must be {} in a LoadBalancer pool", value), "allowedUses");
    }
  };
  const Json& pool = spec.object;
  const std::string& selector = text_at(pool, {"nodeSelector"});
  require(!pool_allows(pool, "Workload") && !pool_allows(pool, "Tunnel"), "allowedUses", "LoadBalancer alone");
  require(!pool_encapsulates(pool, "ipipMode"), "ipipMode", "Never");
  require(!pool_encapsulates(pool, "vxlanMode"), "vxlanMode", "Never");
  require(dig(pool, {"disableBGPExport"}) != true, "disableBGPExport", "false");
  require(selector.empty() || selector == "all()", "nodeSelector", "all()");
}

void relate_pool(const std::string& /*name*/, const Relations& spec) {
  const Json& pool = spec.object;
  if (const auto network = parse_network(text_at(pool, {"cidr"}))) {
    check_pool_network(spec, *network);
  }
  if (pool_encapsulates(pool, "ipipMode") && pool_encapsulates(pool, "vxlanMode")) {
    spec.refuse("ipipMode", "must be Never unless spec.vxlanMode is: a pool can't use both IPIP and VXLAN",
                "vxlanMode");
  }
  if (pool_allows(pool, "LoadBalancer")) {
    check_load_balancer_pool(spec);
  }
  if (pool_allows(pool, "Tunnel") && !text_at(pool, {"namespaceSelector"}).empty()) {
    spec.refuse("namespaceSelector", "must not be set while spec.allowedUses has Tunnel, as by default", "allowedUses");
  }
}

void check_pool_update(const Json& desired, const Json& stored, Problems& problems) {
  const Json spec = as_written(kinds::ip_pool, dig(desired, {"spec"}));
  const Json stored_spec = as_written(kinds::ip_pool, dig(stored, {"spec"}));
  for (const char* field : {"cidr", "blockSize"}) {
    const Json& was = dig(stored_spec, {field});
    if (!was.is_null() && spec.contains(field) && dig(spec, {field}) != was) {
      problems.bad_value(ProblemCode::immutable, member_path("spec", field), dig(spec, {field}),
                         fmt::format("cannot be changed from {}: the field is immutable. Create a new pool, and set "
                                     "disabled on this one",
                                     was.is_string() ? quote(text_at(was, {})) : excerpt(to_text(was))));
    }
  }
  if (pool_allows(stored_spec, "LoadBalancer") && (pool_allows(spec, "Workload") || pool_allows(spec, "Tunnel")) &&
      dig(spec, {"allowedUses"}) != dig(stored_spec, {"allowedUses"})) {
    problems.bad_value(ProblemCode::immutable, "spec.allowedUses", dig(spec, {"allowedUses"}),
                       "cannot be changed from LoadBalancer to another use");
  }
}

void check_new_pool(const Json& pool, const std::optional<Json>& stored, Neighbours& neighbours, Problems& problems) {
  const Json& spec = dig(pool, {"spec"});
  const auto network = parse_network(text_at(spec, {"cidr"}));
  if (stored || !network) {
    return;
  }
  for (const auto& [label, other] : neighbours.all(kinds::ip_pool)) {
    const auto taken = parse_network(text_at(other, {"spec", "cidr"}));
    if (taken && taken->overlaps(*network) && dig(other, {"metadata", "name"}) != dig(pool, {"metadata", "name"})) {
      problems.bad_value(ProblemCode::overlap, "spec.cidr", dig(spec, {"cidr"}),
                         fmt::format("overlaps {} ({})", label, taken->text()));
    }
  }
  for (const std::string& cidr : neighbours.ipam_blocks()) {
    const auto block = parse_network(cidr);
    if (block && block->overlaps(*network) && dig(spec, {"blockSize"}) != block->prefix) {
      problems.bad_value(ProblemCode::overlap, "spec.blockSize", dig(spec, {"blockSize"}),
                         fmt::format("must be {}: spec.cidr overlaps the IPAM block {}, which is still allocated",
                                     block->prefix, block->text()));
      break;
    }
  }
}

constexpr WriteRules ip_pool_rules{
    .fields = row::ip_pool,
    .stored_addresses = Addresses::canonical,
    .read_defaults = add_pool_defaults,
    .read_definition = refuse_mapped_cidr,
    .keep_stored = keep_cidr_spelling,
    .check_fields = relate_pool,
    .check_update = check_pool_update,
    .check_neighbours = check_new_pool,
    .needs_clearance = true,
};

}  // namespace

constinit const Kind kinds::ip_pool{
    .name = "IPPool",
    .plural = "ippools",
    .aliases = "ipp ipps pool pools",
    .rules = &ip_pool_rules,
};

}  // namespace tortie
