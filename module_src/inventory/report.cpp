#include "inventory/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"

namespace tortie::doctor {
namespace {

struct Section {
  std::string_view title;
  Entries Report::*entries;
};

constexpr std::array<Section, 6> all_sections{{{"Endpoints", &Report::endpoints},
                                               {"Version", &Report::version},
                                               {"Certificates", &Report::certificates},
                                               {"Drift", &Report::drift},
                                               {"Topology", &Report::topology},
                                               {"Sessions", &Report::sessions}}};
constexpr std::array<std::string_view, 4> level_names{"ok", "info", "warning", "error"};
constexpr std::array<std::string_view, 4> printed_levels{"ok", "info", "WARNING", "ERROR"};
constexpr std::array<std::string_view, 4> marked_levels{"ok", "info", "**warning**", "**error**"};

std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');
  return join(split(text, ' '), " ");
}

/// Messages quote names and selectors, which must not turn into Markdown. An underscore inside a word is harmless.
std::string without_markup(const std::string& text) {
  const auto in_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_markup = text[at] == '_' ? at == 0 || !in_word(at - 1) || !in_word(at + 1)
                                           : contains(R"([]\`*<>&~)", std::string_view(&text[at], 1));
    escaped += is_markup ? "\\" : "";
    escaped += text[at];
  }
  return escaped;
}

}  // namespace

Level level_of(topology::Severity severity) {
  return severity == topology::Severity::error ? Level::error : Level::warning;
}

size_t Report::count(Level level) const {
  size_t total = 0;
  for (const Section& section : all_sections) {
    total += static_cast<size_t>(std::ranges::count(this->*section.entries, level, &Entry::level));
  }
  return total;
}

std::string Report::verdict() const {
  return fmt::format("Errors: {}. Warnings: {}.", count(Level::error), count(Level::warning));
}

Json to_json(const Entries& entries) {
  Json list = Json::array();
  for (const auto& [level, text] : entries) {
    list.push_back(Json::array({level_names.at(static_cast<size_t>(level)), text}));
  }
  return list;
}

Entries entries_from(const Json& list) {
  Entries entries;
  for (const Json& pair : list) {
    const bool is_pair = pair.is_array() && pair.size() == 2 && pair[1].is_string();
    const auto* name = is_pair ? std::ranges::find(level_names, text_at(pair[0], {})) : level_names.end();
    if (name == level_names.end()) {
      throw Error(ErrorKind::invalid_argument, "An entry of the report is not a level and a text.");
    }
    entries.push_back({static_cast<Level>(name - level_names.begin()), pair[1].get<std::string>()});
  }
  return entries;
}

Json sections_of(const Report& report) {
  Json list = Json::array();
  for (const auto& [title, entries] : all_sections) {
    list.push_back({{"title", title}, {"entries", to_json(report.*entries)}});
  }
  return list;
}

Report report_from(const Json& sections) {
  Report report;
  for (const Json& given : sections) {
    const auto* section = std::ranges::find(all_sections, text_at(given, {"title"}), &Section::title);
    if (section == all_sections.end()) {
      throw Error(ErrorKind::invalid_argument, "A section of the report has no known title.");
    }
    report.*section->entries = entries_from(dig(given, {"entries"}));
  }
  return report;
}

Strings lines_of(const Report& report) {
  Strings lines;
  for (const auto& [title, entries] : all_sections) {
    lines.emplace_back(title);
    for (const auto& [level, text] : report.*entries) {
      lines.push_back(fmt::format("  {:8}{}", printed_levels.at(static_cast<size_t>(level)), on_one_line(text)));
    }
  }
  lines.push_back(report.verdict());
  return lines;
}

std::string markdown_of(const Report& report) {
  std::string page = fmt::format("# Calico report\n\n{}\n", report.verdict());
  for (const auto& [title, entries] : all_sections) {
    page += fmt::format("\n## {}\n\n", title);
    for (const auto& [level, text] : report.*entries) {
      page +=
          fmt::format("- {}: {}\n", marked_levels.at(static_cast<size_t>(level)), without_markup(on_one_line(text)));
    }
    if (entries == &Report::topology && !report.diagram.empty()) {
      page += fmt::format("\n```mermaid\n{}\n```\n", trim(report.diagram));
    }
  }
  return page;
}

}  // namespace tortie::doctor
