#pragma once

#include <vector>

#include "base/json.hpp"

namespace tortie {

/// A value that differs. Null stands for a missing one.
struct ChangedField {
  std::string path;
  Json before;
  Json after;
};

/// Adds the innermost members that differ, with dotted paths under `path`. Lists are compared whole.
void add_changed_fields(const std::string& path, const Json& before, const Json& after,
                        std::vector<ChangedField>& fields);

}  // namespace tortie
