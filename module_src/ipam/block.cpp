#include "ipam/block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "base/error.hpp"

namespace tortie::ipam {
namespace {

/// Calico's widest block has 4,096 addresses.
constexpr int most_block_bits = 12;

[[noreturn]] void refuse_block(std::string_view fault) {
  throw Error(ErrorKind::protocol,
              fmt::format("it is damaged: {}. What it holds is not known. Restore it from a backup.", fault));
}

bool is_index(const Json& value, size_t size) { return value.is_number_integer() && value >= 0 && value < size; }

uint64_t sequence_in(const Json& value) {
  if (!value.is_null() && !value.is_number_integer()) {
    refuse_block("a sequence number is no integer");
  }
  return value.is_null() ? 0 : value.get<uint64_t>();
}

/// As Go prints one: 2025-01-15 10:00:00.123456789 +0000 UTC. Calico writes no other zone.
int64_t time_in(const std::string& text) {
  if (text.empty()) {
    return 0;
  }
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
  return rest != nullptr && contains(rest, " +0000") ? timegm(&parts) : Allocation::unreadable_time;
}

Use use_of(const Json& attribute, const std::string& handle) {
  const Json& notes = dig(attribute, {"secondary"});
  const auto names = [&](std::string_view key) {
    return !text_at(notes, {key}).empty() && !text_at(notes, {"namespace"}).empty();
  };
  if (!dig(attribute, {"releasedAt"}).is_null()) {
    return Use::cooling;
  }
  // Such an address outlives its pods, and moves between nodes.
  if (names("vmi-name") || !dig(attribute, {"alternateOwnerAttrs"}).empty()) {
    return Use::virtual_machine;
  }
  if (names("pod")) {
    return Use::pod;
  }
  if (names("service")) {
    return Use::load_balancer;
  }
  if (text_at(notes, {"type"}).ends_with("TunnelAddress")) {
    return Use::tunnel;
  }
  return lower(handle) == "windows-reserved-ipam-handle" ? Use::windows_reserved : Use::manual;
}

Allocation allocation_at(const Json& spec, const Network& network, uint32_t ordinal, const Json& attribute) {
  const Json& notes = dig(attribute, {"secondary"});
  const std::string& handle = text_at(attribute, {"handle_id"});
  Allocation allocation{.address = network.address,
                        .ordinal = ordinal,
                        .sequence = sequence_in(dig(spec, {"sequenceNumberForAllocation", std::to_string(ordinal)})),
                        .time = time_in(text_at(notes, {"timestamp"})),
                        // As sanitizeHandle.
                        .handle = handle.substr(0, handle.find('\r')),
                        .node = text_at(notes, {"node"})};
  const size_t last = network.address.family == 4 ? 3 : 15;
  allocation.address.bytes.at(last) |= static_cast<uint8_t>(ordinal & 0xffU);
  allocation.address.bytes.at(last - 1) |= static_cast<uint8_t>(ordinal >> 8U);
  allocation.use = use_of(attribute, allocation.handle);
  if (const std::string& name = text_at(notes, {allocation.use == Use::load_balancer ? "service" : "pod"});
      !name.empty()) {
    allocation.owner = fmt::format("{}/{}", text_at(notes, {"namespace"}), name);
  }
  return allocation;
}

void check_free_list(const Json& spec) {
  const Json& allocations = dig(spec, {"allocations"});
  std::vector<bool> listed(allocations.size());
  for (const Json& entry : dig(spec, {"unallocated"})) {
    if (!is_index(entry, listed.size())) {
      refuse_block("its list of free addresses has one from outside it");
    }
    const auto ordinal = entry.get<size_t>();
    if (listed[ordinal] || !allocations[ordinal].is_null()) {
      refuse_block("its list of free addresses has one twice, or one that is allocated");
    }
    listed[ordinal] = true;
  }
}

void count_write(Json& spec) { spec["sequenceNumber"] = sequence_in(dig(spec, {"sequenceNumber"})) + 1; }

}  // namespace

std::string_view name_of(Use use) {
  constexpr std::array<std::string_view, 7> names{
      "pod", "tunnel", "load_balancer", "virtual_machine", "windows_reserved", "manual", "cooling"};
  return names.at(static_cast<size_t>(use));
}

std::string Allocation::holder() const {
  const std::string place = node.empty() ? "" : " on " + node;
  switch (use) {
    case Use::pod:
      return "pod " + owner + place;
    case Use::tunnel:
      return "the tunnel of " + node;
    case Use::load_balancer:
      return "Service " + owner;
    case Use::virtual_machine:
      return "the virtual machine " + quote(handle);
    case Use::windows_reserved:
      return "a Windows node's reservation";
    default:
      return (handle.empty() ? "an assignment by hand" : "the handle " + quote(handle)) + place;
  }
}

std::string Block::node() const {
  constexpr std::string_view prefix = "host:";
  return affinity.starts_with(prefix) ? affinity.substr(prefix.size()) : "";
}

bool Block::is_empty() const { return std::ranges::none_of(allocations, &Allocation::occupies); }

bool Block::is_borrowed(const Allocation& allocation) const {
  return allocation.occupies() && !allocation.node.empty() && allocation.node != node();
}

const Allocation* Block::at(const Address& address) const {
  const auto found = std::ranges::lower_bound(allocations, address, {}, &Allocation::address);
  return found != allocations.end() && found->address == address ? &*found : nullptr;
}

Block parse_block(const Json& spec) {
  const auto network = parse_network(text_at(spec, {"cidr"}));
  const int bits = network ? alone(network->address).prefix - network->prefix : 0;
  if (!network || *network != network->masked() || bits > most_block_bits) {
    refuse_block("its CIDR is not a block's");
  }
  Block block{*network, text_at(spec, {"affinity"}), {}, dig(spec, {"deleted"}) == true};
  if (block.is_deleted) {
    return block;
  }
  const Json& allocations = dig(spec, {"allocations"});
  const Json& attributes = dig(spec, {"attributes"});
  const Json& sequences = dig(spec, {"sequenceNumberForAllocation"});
  const auto is_list = [](const Json& value) { return value.is_array() || value.is_null(); };
  if (!allocations.is_array() || allocations.size() > size_t{1} << bits || !is_list(attributes) ||
      !is_list(dig(spec, {"unallocated"})) || !(sequences.is_object() || sequences.is_null())) {
    refuse_block("its lists have the wrong form or length");
  }
  sequence_in(dig(spec, {"sequenceNumber"}));
  check_free_list(spec);
  for (uint32_t ordinal = 0; ordinal < allocations.size(); ++ordinal) {
    if (const Json& index = allocations[ordinal]; !index.is_null()) {
      if (!is_index(index, attributes.size())) {
        refuse_block("an allocation has no attributes");
      }
      block.allocations.push_back(allocation_at(spec, *network, ordinal, attributes[index.get<size_t>()]));
    }
  }
  block.allocations.shrink_to_fit();
  return block;
}

void free_ordinals(Json& spec, std::span<const uint32_t> ordinals) {
  Json& allocations = spec["allocations"];
  std::set<size_t> unused;
  for (const uint32_t ordinal : ordinals) {
    unused.insert(allocations[ordinal].get<size_t>());
    allocations[ordinal] = nullptr;
    // At the end, so that it is the last to be given out again.
    spec["unallocated"].push_back(ordinal);
    if (dig(spec, {"sequenceNumberForAllocation"}).is_object()) {
      spec["sequenceNumberForAllocation"].erase(std::to_string(ordinal));
    }
  }
  for (const Json& index : allocations) {
    if (!index.is_null()) {
      unused.erase(index.get<size_t>());
    }
  }
  Json kept = Json::array();
  std::vector<size_t> moved_to;
  for (Json& attribute : spec["attributes"]) {
    const bool stays = !unused.contains(moved_to.size());
    moved_to.push_back(kept.size());
    if (stays) {
      kept.push_back(std::move(attribute));
    }
  }
  spec["attributes"] = std::move(kept);
  for (Json& index : allocations) {
    if (!index.is_null()) {
      index = moved_to[index.get<size_t>()];
    }
  }
  count_write(spec);
}

void drop_affinity(Json& spec) {
  spec["affinity"] = nullptr;
  spec.erase("affinityClaimTime");
  spec.erase("affinity_claim_time");
  count_write(spec);
}

}  // namespace tortie::ipam
