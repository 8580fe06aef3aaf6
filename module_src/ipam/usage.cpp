#include "ipam/usage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/kinds/ipam.hpp"

namespace tortie::ipam {
namespace {

constexpr double nearly_full = 0.9;

uint64_t two_to_the(int bits) {
  constexpr int most_bits = 62;
  return bits < 0 ? 0 : uint64_t{1} << std::min(bits, most_bits);
}

uint64_t size_of(const Network& network) { return two_to_the(alone(network.address).prefix - network.prefix); }

/// The cases of one fault.
struct Tally {
  Strings cases;
  std::set<std::string> nodes;
  std::set<int> families;
  std::vector<Ref> objects;

  void add(const Address& address, const std::string& node, const std::string& text) {
    cases.push_back(text);
    families.insert(address.family);
    if (!node.empty()) {
      nodes.insert(node);
    }
  }
  void add(const Allocation& allocation) {
    add(allocation.address, allocation.node, fmt::format("{} ({})", allocation.address.text(), allocation.holder()));
  }
  void add(const Block& block) {
    add(block.network.address, block.node(), block.network.text());
    objects.push_back(block_ref(block.network));
  }
  void report(Findings& findings, FindingCode code, Severity severity, const std::string& msg) const {
    if (!cases.empty()) {
      findings.push_back(
          {code, severity, {nodes.begin(), nodes.end()}, msg, objects, {families.begin(), families.end()}});
    }
  }
};

void check_pool(const PoolUse& use, Findings& findings) {
  const Pool& pool = *use.pool;
  const auto add = [&](FindingCode code, const std::string& msg) {
    findings.push_back(
        {code, Severity::warning, {}, msg, {{&kinds::ip_pool, pool.name}}, {pool.network.address.family}});
  };
  if (use.share() >= nearly_full) {
    add(FindingCode::pool_nearly_full,
        fmt::format("IPPool {} has {} of its {} addresses left. Add a pool, or move to a wider one with the playbook "
                    "migrate_pool.",
                    pool.name, use.size - use.in_use, use.size));
  }
  if (use.free_blocks == 0 && use.blocks > 0 && use.in_use < use.size) {
    add(FindingCode::pool_out_of_blocks,
        fmt::format("IPPool {} has given out its last block, with {} of its {} addresses still free. A node that "
                    "needs more must borrow each address, and gets none under strict affinity. Remove the nodes that "
                    "are gone, add a pool, or move to a larger blockSize with the playbook migrate_pool.",
                    pool.name, use.size - use.in_use, use.size));
  }
}

void check_blocks(const Survey& survey, const Focus& focus, Findings& findings) {
  Tally orphaned;
  Tally outside;
  for (const auto& [network, block] : survey.ledger.blocks) {
    const std::string node = block.node();
    if (block.is_deleted || !focus.takes(network) || (!focus.node.empty() && focus.node != node)) {
      continue;
    }
    if (survey.gone.contains(node) || survey.nodes.is_stale(node)) {
      orphaned.add(block);
    }
    if (survey.ledger.pool_of(network) == nullptr) {
      outside.add(block);
    }
  }
  orphaned.report(findings, FindingCode::orphaned_block, Severity::warning,
                  fmt::format("Nodes that are gone ({}) still have {}: {}. Remove each with the role "
                              "calico_remove_node, or calico_node with state: absent.",
                              listing({orphaned.nodes.begin(), orphaned.nodes.end()}),
                              counted(orphaned.cases.size(), "block"), listing(orphaned.cases)));
  outside.report(findings, FindingCode::block_outside_pools, Severity::warning,
                 fmt::format("No IPPool covers {}, so the pods there get no encapsulation or NAT. Restart them, or "
                             "create the pool again with disabled: true.",
                             listing(outside.cases)));
}

void check_addresses(const Survey& survey, const Focus& focus, Findings& findings) {
  Tally leaked;
  Tally borrowed;
  Tally strays;
  for (const Allocation* each : allocations_in(survey.ledger, focus)) {
    if (each->is_leaked) {
      leaked.add(*each);
    } else if (survey.ledger.block_of(each->address)->is_borrowed(*each)) {
      borrowed.add(*each);
    }
  }
  for (const auto& [address, stray] : survey.strays) {
    if (focus.takes(address, stray.node)) {
      strays.add(address, stray.node, fmt::format("{} ({})", address.text(), stray.holder));
    }
  }
  strays.report(findings, FindingCode::unallocated_address, Severity::error,
                fmt::format("In use, but free in IPAM, which may give it out again: {}. Restart each such pod, or "
                            "for a tunnel, calico-node.",
                            listing(strays.cases)));
  leaked.report(findings, FindingCode::leaked_address, Severity::warning,
                fmt::format("The owner is gone of {}: {}. calico_ipam_release with leaked: true frees them.",
                            addresses_counted(leaked.cases.size()), listing(leaked.cases)));
  borrowed.report(findings, FindingCode::borrowed_address, Severity::warning,
                  fmt::format("Outside its node's own blocks, and so with a route of its own: {}. That happens when a "
                              "pool runs out of blocks, or a pod asks for an address.",
                              listing(borrowed.cases)));
}

}  // namespace

PoolUse use_of(const Ledger& ledger, const Pool& pool) {
  PoolUse use{.pool = &pool, .size = size_of(pool.network)};
  for (auto at = ledger.blocks.lower_bound(pool.network); at != ledger.blocks.end() && pool.network.contains(at->first);
       ++at) {
    use.blocks += at->second.is_deleted ? 0U : 1U;
    use.in_use += at->second.allocations.size();
  }
  for (const Damage& damage : ledger.damaged) {
    if (damage.network && pool.network.contains(*damage.network)) {
      ++use.blocks;
      use.in_use = std::min(use.size, use.in_use + size_of(*damage.network));
    }
  }
  const uint64_t room = two_to_the(pool.block_size - pool.network.prefix);
  use.free_blocks = room - std::min(room, use.blocks);
  return use;
}

std::map<std::string, NodeUse> use_by_node(const Survey& survey, const Focus& focus) {
  std::map<std::string, NodeUse> uses;
  for (const auto& [name, facts] : survey.nodes.calico) {
    uses[name];
  }
  for (const auto& [network, block] : survey.ledger.blocks) {
    if (block.is_deleted || !focus.takes(network)) {
      continue;
    }
    ++uses[block.node()].blocks;
    for (const Allocation& allocation : block.allocations) {
      NodeUse& use = uses[allocation.node.empty() ? block.node() : allocation.node];
      ++use.in_use;
      use.borrowed += block.is_borrowed(allocation) ? 1U : 0U;
    }
  }
  std::erase_if(uses, [&](const auto& entry) {
    return entry.first.empty() || (!focus.node.empty() && entry.first != focus.node);
  });
  return uses;
}

std::vector<const Allocation*> allocations_in(const Ledger& ledger, const Focus& focus) {
  std::vector<const Allocation*> found;
  for (const auto& [network, block] : ledger.blocks) {
    for (const Allocation& allocation : block.allocations) {
      if (focus.takes(allocation.address, allocation.node)) {
        found.push_back(&allocation);
      }
    }
  }
  return found;
}

Findings findings_of(const Survey& survey, const Focus& focus) {
  Findings findings;
  for (const Damage& damage : survey.ledger.damaged) {
    if (!damage.network || focus.takes(*damage.network)) {
      findings.push_back({FindingCode::damaged_block, Severity::error, {}, damage.error().what(), {damage.ref}});
    }
  }
  check_addresses(survey, focus, findings);
  check_blocks(survey, focus, findings);
  for (const Pool& pool : survey.ledger.pools) {
    if (!pool.is_disabled && focus.takes(pool.network)) {
      check_pool(use_of(survey.ledger, pool), findings);
    }
  }
  return findings;
}

std::string list_holders(const std::vector<const Allocation*>& allocations) {
  Tally tally;
  for (const Allocation* each : allocations) {
    tally.add(*each);
  }
  return listing(tally.cases);
}

std::string addresses_counted(size_t count) { return fmt::format("{} address{}", count, count == 1 ? "" : "es"); }

}  // namespace tortie::ipam
