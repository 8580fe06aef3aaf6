#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"

namespace tortie {

class Journal;

/// Names a text in messages, and says what kind of failure it is when the text is bad.
/// Messages give a line and column, never the text: it may be a credentials file.
struct Origin {
  std::string name;
  ErrorKind error_kind;
  /// Hears of keys that are given twice. The warning names them, so a credentials file gets none.
  Journal* journal = nullptr;
  /// With a journal, whether such keys are an error instead.
  bool refuses_repeats = false;
};

/// The refusal of a text that passes limits::values.
Error too_many_values(const Origin& origin);

/// Says whether a member is worth building. `depth` is 1 for the outermost object's members.
using KeepMember = bool (*)(size_t depth, std::string_view key);

/// One JSON value, within the limits on nesting and size.
Json parse_json(std::string_view text, const Origin& origin, KeepMember keep = nullptr);

/// Every non-empty document of a YAML or JSON text, however it was saved: UTF-8 or UTF-16, BOM, CRLF.
/// Scalars are typed by YAML 1.1, as kubectl and calicoctl type them. The last of two equal keys wins.
/// A task's own text (`invalid_argument`) may hold no tag that we don't know, where those tools would drop it.
std::vector<Json> parse_documents(std::string_view text, const Origin& origin);

/// One YAML document in block style, with sorted keys, which YAML 1.1 and 1.2 both read back as `value`.
std::string to_yaml(const Json& value);

}  // namespace tortie
