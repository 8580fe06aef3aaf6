#pragma once

#include "bgp/topology/finding.hpp"

/// The doctor's report, and its forms.
namespace tortie::doctor {

/// The names are public.
enum class Level { ok, info, warning, error };

Level level_of(topology::Severity severity);

struct Entry {
  Level level = Level::ok;
  std::string text;
};

using Entries = std::vector<Entry>;

struct Report {
  Entries endpoints;
  Entries version;
  Entries certificates;
  Entries drift;
  Entries topology;
  Entries sessions;
  /// The topology as Mermaid text, or "".
  std::string diagram;

  [[nodiscard]] size_t count(Level level) const;
  /// The counts of errors and warnings, as a line.
  [[nodiscard]] std::string verdict() const;
};

/// A list of [level, text].
Json to_json(const Entries& entries);
/// The reverse. Throws `invalid_argument` for anything else.
Entries entries_from(const Json& list);

/// The fact calico_doctor_report: a list of {title, entries}.
Json sections_of(const Report& report);
/// The reverse, without the diagram.
Report report_from(const Json& sections);

/// For a terminal. The last line is the verdict.
Strings lines_of(const Report& report);
std::string markdown_of(const Report& report);

}  // namespace tortie::doctor
