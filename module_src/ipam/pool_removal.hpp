#pragma once

#include "ipam/writer.hpp"
#include "write/batch.hpp"

namespace tortie::ipam {

/// What keeps a pool from being deleted: its allocations, but for those in blocks that another pool has too.
/// Throws `in_use` when one of its blocks can't be read.
std::vector<const Allocation*> holders_of(const Ledger& ledger, const Pool& pool);

/// Lets a batch delete IPPools. It refuses one with holders unless `force`, and otherwise disables it and gives up
/// its blocks.
std::unique_ptr<Clearance> pool_clearance(Cluster cluster, Witness witness, bool force);

}  // namespace tortie::ipam
