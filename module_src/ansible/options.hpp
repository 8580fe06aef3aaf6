#pragma once

#include <string_view>
#include <vector>

#include "base/journal.hpp"
#include "base/json.hpp"

namespace tortie {

/// Ansible's option types. `raw` is passed on as it comes.
enum class Type { str, path, boolean, integer, number, list, dict, raw };

/// The one declaration of an option: validation, usage and the documentation all come from it.
struct Option {
  std::string_view name;
  Type type = Type::str;
  std::string_view description;
  bool required = false;
  /// The default as JSON text, or empty for none.
  std::string_view fallback;
  /// For a string or a list's items. Matched in any letter case.
  std::vector<std::string_view> choices;
  std::vector<std::string_view> aliases;
  /// The type of a list's items.
  Type elements = Type::str;
  /// Never shown in a message.
  bool secret = false;
  /// The keys of a dict, or of each dict in a list. They are read like a module's own. With none, any key is allowed.
  std::vector<Option> options;
  /// The release that brought it, when that is later than its module's.
  std::string_view version_added;
};

/// A key of a module's result, for the documentation.
struct Returned {
  std::string_view name;
  /// Ansible's name for the type: str, bool, int, float, list or dict.
  std::string_view type;
  std::string_view description;
  std::string_view when = "success";
  std::string_view version_added;
};

/// Checks and coerces `given`. The result has every option under its real name, null when unset.
/// A null is an omitted option. Throws one `invalid_argument` that lists every problem.
Json read_options(const std::vector<Option>& options, Json given, Journal& journal);

/// The declaration in the form of Ansible's documentation.
Json describe(const std::vector<Option>& options);

}  // namespace tortie
