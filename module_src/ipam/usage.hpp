#pragma once

#include "findings/finding.hpp"
#include "ipam/survey.hpp"

namespace tortie::ipam {

/// The counts of a wide IPv6 pool stop at 2^62.
struct PoolUse {
  const Pool* pool = nullptr;
  uint64_t size = 0;
  uint64_t in_use = 0;
  uint64_t blocks = 0;
  uint64_t free_blocks = 0;

  [[nodiscard]] double share() const { return static_cast<double>(in_use) / static_cast<double>(size); }
};

struct NodeUse {
  size_t blocks = 0;
  size_t in_use = 0;
  size_t borrowed = 0;
};

/// Narrows a report. An empty one takes everything.
struct Focus {
  std::optional<Network> range;
  std::string node;

  [[nodiscard]] bool takes(const Network& network) const { return !range || range->overlaps(network); }
  [[nodiscard]] bool takes(const Address& address, const std::string& its_node) const {
    return takes(alone(address)) && (node.empty() || node == its_node);
  }
};

PoolUse use_of(const Ledger& ledger, const Pool& pool);
std::map<std::string, NodeUse> use_by_node(const Survey& survey, const Focus& focus);
/// In order of address.
std::vector<const Allocation*> allocations_in(const Ledger& ledger, const Focus& focus);
/// At most one of each code, but for those about a pool or a damaged block.
Findings findings_of(const Survey& survey, const Focus& focus);

/// "10.0.0.1 (pod a/b on w1), ... and 7 more".
std::string list_holders(const std::vector<const Allocation*>& allocations);
/// "1 address" or "2 addresses".
std::string addresses_counted(size_t count);

}  // namespace tortie::ipam
