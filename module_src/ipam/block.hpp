#pragma once

#include <limits>
#include <span>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "calico/values/address.hpp"

/// Who holds which address, and the writes that free one.
namespace tortie::ipam {

/// What an address was allocated for. The names are public.
enum class Use : uint8_t {
  pod,
  tunnel,
  load_balancer,
  virtual_machine,
  windows_reserved,
  manual,
  /// Released, and waiting out ipCooldownSeconds.
  cooling,
};

std::string_view name_of(Use use);

struct Allocation {
  static constexpr int64_t unreadable_time = std::numeric_limits<int64_t>::max();

  Address address;
  uint32_t ordinal = 0;
  uint64_t sequence = 0;
  /// Seconds since 1970, or 0 where Calico records none, as for a tunnel.
  int64_t time = 0;
  std::string handle;
  std::string node;
  /// NAMESPACE/NAME of its pod or Service, or "".
  std::string owner;
  Use use = Use::manual;

  // find_owners sets these.
  bool is_live = false;
  bool is_leaked = false;
  /// Something on another node than `node` has the address.
  bool is_used_elsewhere = false;

  /// False once the address has been released and allocated again.
  [[nodiscard]] bool is_same(const Allocation& other) const {
    return ordinal == other.ordinal && sequence == other.sequence && time == other.time && handle == other.handle &&
           owner == other.owner;
  }
  /// Whether it keeps its block, and its pool, from being deleted.
  [[nodiscard]] bool occupies() const { return use != Use::windows_reserved && use != Use::cooling; }
  /// "pod shop/web on w1", "the tunnel of w1" and so on.
  [[nodiscard]] std::string holder() const;
};

struct Block {
  Network network;
  /// host:NODE, virtual:load-balancer, or "".
  std::string affinity;
  /// In order of address.
  std::vector<Allocation> allocations;
  /// Calico was stopped between marking and deleting it. It holds nothing, and must not be written again.
  bool is_deleted = false;

  /// The node that it is affine to, or "".
  [[nodiscard]] std::string node() const;
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool is_borrowed(const Allocation& allocation) const;
  [[nodiscard]] const Allocation* at(const Address& address) const;
};

/// Throws `protocol` for a spec that contradicts itself.
Block parse_block(const Json& spec);

// The edits take a spec that parse_block accepts, and keep whatever else it holds.

/// As allocationBlock.release, and updateBlock's count.
void free_ordinals(Json& spec, std::span<const uint32_t> ordinals);
void drop_affinity(Json& spec);

inline Network alone(const Address& address) { return {address, address.family == 4 ? 32 : 128}; }

}  // namespace tortie::ipam
