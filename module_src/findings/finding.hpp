#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "calico/kinds/kinds.hpp"

namespace tortie {

enum class Severity { error, warning };

/// The names are public, like those of options.
enum class FindingCode {
  isolated_node,
  partitioned,
  single_reflector,
  shared_cluster_id,
  duplicate_address,
  unknown_node,
  empty_selector,
  as_mismatch,
  stale_node,
  one_sided_session,
  duplicate_session,
  invalid_peer,
  peer_down,
  unknown_peer,
  missing_session,
  graceful_restart,
  bird_unreachable,
  filtered_routes,
  filtered_services,
  unrouted_pool,
  encapsulation_off,
  pool_over_nodes,
  too_few_blocks,
  node_without_pool,
  pool_over_services,
  overlapping_pools,
  unexported_pool,
  missing_filter,
  missing_password,
  unreadable_password,
  conflicting_peers,
  unused_configuration,
  operator_managed,
  withdrawn_range,
  leaked_address,
  unallocated_address,
  orphaned_block,
  borrowed_address,
  block_outside_pools,
  damaged_block,
  pool_nearly_full,
  pool_out_of_blocks,
  lockout,
};

std::string_view name_of(FindingCode code);

struct Finding {
  FindingCode code = FindingCode::isolated_node;
  Severity severity = Severity::error;
  Strings nodes;
  /// What is wrong, and what to do. For people only.
  std::string msg;
  /// The resources at fault, other than Nodes.
  std::vector<Ref> objects;
  /// 4, 6 or both. None for a fault that has nothing to do with an address.
  std::vector<int> families;

  [[nodiscard]] bool costs_routes() const {
    return code == FindingCode::isolated_node || code == FindingCode::partitioned;
  }
};

using Findings = std::vector<Finding>;

/// Errors first.
Json to_json(Findings findings);
/// The reverse, without the objects. Leaves out what has no known code.
Findings findings_from(const Json& list);

/// "a", "a and b", or "a, b, c, d, e and 7 more".
std::string listing(const Strings& names);
/// "1 node" or "2 nodes".
std::string counted(size_t count, std::string_view noun);

}  // namespace tortie
