#pragma once

#include <optional>
#include <vector>

#include "calico/schema/problems.hpp"

namespace tortie {

/// Whether a `spec` is all that will be stored, or a part that the stored object may complete.
enum class Extent { whole, part };

/// One object within a `spec`, and the sentences that relate its fields.
struct Relations {
  const Json& object;
  std::string path;
  Extent extent;
  Problems& problems;
  /// Without one, only the rules of every release apply.
  std::optional<int> release = {};

  /// Whether the release is known, and is that one or a later one; or an earlier one.
  [[nodiscard]] bool is_since(int first) const { return release && *release >= first; }
  [[nodiscard]] bool is_before(int first) const { return release && *release < first; }
  [[nodiscard]] const Json& value(std::string_view field) const { return dig(object, {field}); }
  [[nodiscard]] bool has(std::string_view field) const { return !value(field).is_null(); }

  /// Reports `field` if it is set. `because_of` is the field that rules it out, if one does.
  void refuse(std::string_view field, std::string_view rule, std::string_view because_of = "") const;
  void excludes(std::string_view field, std::string_view other) const;
  void needs(std::string_view field, std::string_view other) const;
  /// Reports each item of a list that an earlier one equals.
  void no_repeats(std::string_view field) const;
  /// A dict within this one, which may be missing.
  [[nodiscard]] Relations member(std::string_view field) const;
  /// The items of a list, which are whole even in a patch.
  [[nodiscard]] std::vector<Relations> items(std::string_view field) const;
};

}  // namespace tortie
