#pragma once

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

  [[nodiscard]] const Json& value(std::string_view field) const { return dig(object, {field}); }
  [[nodiscard]] bool has(std::string_view field) const { return !value(field).is_null(); }

  /// Reports `field` if it is set. `because_of` is the field that rules it out, if one does.
  void refuse(std::string_view field, std::string_view rule, std::string_view because_of = "") const;
  void excludes(std::string_view field, std::string_view other) const;
  void needs(std::string_view field, std::string_view other) const;
  /// The items of a list, which are whole even in a patch.
  [[nodiscard]] std::vector<Relations> items(std::string_view field) const;
};

}  // namespace tortie
