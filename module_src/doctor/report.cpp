#include "doctor/report.hpp"

#include <fmt/chrono.h>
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

constexpr std::array<Section, 7> all_sections{{{"Endpoints", &Report::endpoints},
                                               {"Version", &Report::version},
                                               {"Certificates", &Report::certificates},
                                               {"Drift", &Report::drift},
                                               {"Topology", &Report::topology},
                                               {"Sessions", &Report::sessions},
                                               {"Addresses", &Report::addresses}}};
constexpr std::array<std::string_view, 4> level_names{"ok", "info", "warning", "error"};

/// Servers and stored objects supply parts of the text, which must not steer a terminal.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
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

/// A heading of the printed forms, and the lines under it.
struct Part {
  std::string_view title;
  Strings lines;
};

/// The errors and the warnings of all sections, and then what is left of each.
std::vector<Part> parts_of(const Report& report) {
  std::vector<Part> parts = {{"Errors"}, {"Warnings"}};
  for (const auto& [title, entries] : all_sections) {
    Part rest{title};
    for (const auto& [level, text] : report.*entries) {
      if (level >= Level::warning) {
        parts[level == Level::error ? 0 : 1].lines.push_back(fmt::format("{}: {}", title, on_one_line(text)));
      } else {
        rest.lines.push_back(on_one_line(text));
      }
    }
    parts.push_back(std::move(rest));
  }
  std::erase_if(parts, [](const Part& part) { return part.lines.empty(); });
  return parts;
}

std::string title_of(const Report& report) { return "Calico report on " + on_one_line(report.cluster); }

std::string date_of(const Report& report) { return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(report.time)); }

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

}  // namespace

Level level_of(Severity severity) { return severity == Severity::error ? Level::error : Level::warning; }

void abridge(Entries& entries, size_t most, std::string_view noun, std::string_view where) {
  if (entries.size() <= most) {
    return;
  }
  const auto rest = entries.begin() + static_cast<std::ptrdiff_t>(most);
  Entry last{std::ranges::max_element(rest, entries.end(), {}, &Entry::level)->level,
             fmt::format("And {}. {}", counted(entries.size() - most, fmt::format("more {}", noun)), where)};
  entries.erase(rest, entries.end());
  entries.push_back(std::move(last));
}

size_t Report::count(Level level) const {
  size_t total = 0;
  for (const Section& section : all_sections) {
    total += static_cast<size_t>(std::ranges::count(this->*section.entries, level, &Entry::level));
  }
  return total;
}

std::string Report::verdict() const {
  const size_t errors = count(Level::error);
  const size_t warnings = count(Level::warning);
  const std::string_view faultless = unchecked.empty() ? "Healthy" : "No fault in what was checked";
  return fmt::format("{}. Errors: {}. Warnings: {}.{}",
                     errors > 0 ? "Faulty" : (warnings > 0 ? "Needs attention" : faultless), errors, warnings,
                     unchecked.empty() ? "" : fmt::format(" Not checked: {}.", join(unchecked, ", ")));
}

Json sections_of(const Report& report) {
  Json list = Json::array();
  for (const auto& [title, entries] : all_sections) {
    Json pairs = Json::array();
    for (const auto& [level, text] : report.*entries) {
      pairs.push_back(Json::array({level_names.at(static_cast<size_t>(level)), text}));
    }
    list.push_back({{"title", title}, {"entries", std::move(pairs)}});
  }
  return list;
}

Json to_json(const Report& report) {
  return {{"cluster", report.cluster},
          {"sections", sections_of(report)},
          {"diagram", report.diagram},
          {"unchecked", report.unchecked}};
}

Report report_from(const Json& whole) {
  Report report{.cluster = text_at(whole, {"cluster"}), .diagram = text_at(whole, {"diagram"})};
  for (const Json& given : dig(whole, {"sections"})) {
    const auto* section = std::ranges::find(all_sections, text_at(given, {"title"}), &Section::title);
    if (section == all_sections.end()) {
      throw Error(ErrorKind::invalid_argument, "A section of the report has no known title.");
    }
    report.*section->entries = entries_from(dig(given, {"entries"}));
  }
  for (const Json& subject : dig(whole, {"unchecked"})) {
    report.unchecked.push_back(text_at(subject, {}));
  }
  return report;
}

std::string text_of(const Report& report) {
  std::string text = fmt::format("{}\n{}\n{}\n", title_of(report), date_of(report), report.verdict());
  for (const auto& [title, lines] : parts_of(report)) {
    text += fmt::format("\n{}\n  - {}\n", title, fmt::join(lines, "\n  - "));
  }
  return text;
}

std::string markdown_of(const Report& report) {
  std::string page =
      fmt::format("# {}\n\n{}\n\n**{}**\n", without_markup(title_of(report)), date_of(report), report.verdict());
  for (const auto& [title, lines] : parts_of(report)) {
    page += fmt::format("\n## {}\n\n", title);
    for (const std::string& line : lines) {
      page += fmt::format("- {}\n", without_markup(line));
    }
  }
  if (!report.diagram.empty()) {
    page += fmt::format("\n## Diagram\n\n```mermaid\n{}\n```\n", trim(report.diagram));
  }
  return page;
}

}  // namespace tortie::doctor
