#pragma once

#include <vector>

#include "base/json.hpp"

namespace tortie {

struct PoolProblem {
  std::string pool;
  int ip_version = 4;
  /// The key of the wanted pool that is at fault.
  std::string key;
  std::string wanted;
  /// Empty when the wanted value is wrong in itself.
  std::string stored;
  std::string msg;
};

/// `wanted` is one of calico_pool_check's pools. `stored` is the list of all IPPools, or null when that is unknown.
std::vector<PoolProblem> compare_pool(const Json& wanted, const Json& stored);

}  // namespace tortie
