#include "base/json_changes.hpp"

#include <fmt/format.h>

#include <set>

namespace tortie {

void add_changed_fields(const std::string& path, const Json& before, const Json& after,
                        std::vector<ChangedField>& fields) {
  const auto has_members = [](const Json& value) { return value.is_object() || value.is_null(); };
  if (before == after) {
    return;
  }
  if (!has_members(before) || !has_members(after)) {
    fields.push_back({path, before, after});
    return;
  }
  std::set<std::string> keys;
  for (const Json* side : {&before, &after}) {
    for (const auto& member : side->items()) {
      keys.insert(member.key());
    }
  }
  for (const std::string& key : keys) {
    add_changed_fields(path.empty() ? key : fmt::format("{}.{}", path, key), dig(before, {key}), dig(after, {key}),
                       fields);
  }
}

}  // namespace tortie
