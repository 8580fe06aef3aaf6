#include "calico/schema/relations.hpp"

#include <set>

namespace tortie {

void Relations::refuse(std::string_view field, std::string_view rule, std::string_view because_of) const {
  if (!has(field)) {
    return;
  }
  const std::string cause = because_of.empty() ? "" : member_path(path, because_of);
  if (contains(field, "Password")) {
    problems.add(ProblemCode::conflicting_fields, member_path(path, field), rule, cause);
  } else {
    problems.bad_value(ProblemCode::conflicting_fields, member_path(path, field), value(field), rule, cause);
  }
}

void Relations::excludes(std::string_view field, std::string_view other) const {
  if (has(other)) {
    refuse(field, "must not be set together with " + member_path(path, other), other);
  }
}

void Relations::needs(std::string_view field, std::string_view other) const {
  if (!has(other) && extent == Extent::whole) {
    refuse(field, "needs " + member_path(path, other), other);
  }
}

void Relations::no_repeats(std::string_view field) const {
  std::set<Json> seen;
  for (const Relations& item : items(field)) {
    if (!seen.insert(item.object).second) {
      problems.bad_value(ProblemCode::bad_value, item.path, item.object, "is in the list twice");
    }
  }
}

Relations Relations::member(std::string_view field) const {
  return {value(field), member_path(path, field), extent, problems, release};
}

std::vector<Relations> Relations::items(std::string_view field) const {
  const Json& list = value(field);
  std::vector<Relations> result;
  for (size_t i = 0; list.is_array() && i < list.size(); ++i) {
    result.push_back({list[i], item_path(member_path(path, field), i), Extent::whole, problems, release});
  }
  return result;
}

}  // namespace tortie
