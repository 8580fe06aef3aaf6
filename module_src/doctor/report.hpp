#pragma once

#include "findings/finding.hpp"

/// The doctor's report, and its forms.
namespace tortie::doctor {

/// The names are public.
enum class Level { ok, info, warning, error };

Level level_of(Severity severity);

struct Entry {
  Level level = Level::ok;
  std::string text;
};

using Entries = std::vector<Entry>;

/// Ends a list that would fill pages with a count of the rest, at the worst level among them.
void abridge(Entries& entries, size_t most, std::string_view noun, std::string_view where);

struct Report {
  /// Which cluster it is about.
  std::string cluster;
  /// Seconds since 1970.
  int64_t time = 0;
  Entries endpoints;
  Entries version;
  Entries certificates;
  Entries drift;
  Entries topology;
  Entries addresses;
  Entries sessions;
  /// The topology as Mermaid text, or "".
  std::string diagram;
  /// What was not looked at, such as "live sessions".
  Strings unchecked;

  [[nodiscard]] size_t count(Level level) const;
  /// A judgement, the counts of errors and warnings, and what was not checked, as a line.
  [[nodiscard]] std::string verdict() const;
};

/// The fact calico_doctor_report: a list of {title, entries}, in which an entry is [level, text].
Json sections_of(const Report& report);

/// The whole, for a later task.
Json to_json(const Report& report);
/// The reverse. Throws `invalid_argument` for anything else.
Report report_from(const Json& whole);

/// For a terminal.
std::string text_of(const Report& report);
std::string markdown_of(const Report& report);

}  // namespace tortie::doctor
