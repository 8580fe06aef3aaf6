#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"

namespace tortie::topology {

enum class Severity { error, warning };

struct Finding {
  /// Public, like the names of options.
  std::string code;
  Severity severity = Severity::error;
  Strings nodes;
  /// What is wrong, and what to do.
  std::string msg;

  [[nodiscard]] bool costs_routes() const { return code == "isolated_node" || code == "partitioned"; }
};

using Findings = std::vector<Finding>;

/// Errors first.
Json to_json(Findings findings);

/// "a", "a and b", or "a, b, c, d, e and 7 more".
std::string listing(const Strings& names);
/// "1 node" or "2 nodes".
std::string counted(size_t count, std::string_view noun);
/// The task that takes a Node out of every peering, as a sentence without its subject or full stop.
std::string repair_for(std::string_view node);

}  // namespace tortie::topology
