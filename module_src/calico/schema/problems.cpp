#include "calico/schema/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/limits.hpp"

namespace tortie {

bool Problem::is_same_fault(const Problem& other) const {
  return code == other.code && field == other.field && other_field == other.other_field && value == other.value;
}

Problems::Problems(const Ref& ref, const std::string& subject)
    : kind_(ref.kind->name),
      name_(ref.name),
      namespace_(ref.in_namespace),
      subject_(subject.empty() ? ref.label() : subject) {}

void Problems::record(Problem problem, std::string_view text) {
  if (!full()) {
    const bool closed = text.ends_with('?') || text.ends_with('.');
    problem.kind = kind_;
    problem.name = name_;
    problem.in_namespace = namespace_;
    problem.msg = fmt::format("{}: {}{}", subject_, text, closed ? "" : ".");
    list_.push_back(std::move(problem));
  }
}

void Problems::bad_value(ProblemCode code, std::string_view field, const Json& value, std::string_view rule,
                         std::string_view other_field) {
  const std::string shown = value.is_string() ? quote(value.get_ref<const std::string&>()) : excerpt(to_text(value));
  record({.code = code, .field = std::string(field), .value = value, .other_field = std::string(other_field)},
         fmt::format("{}: {} {}", field, shown, rule));
}

void Problems::bad_key(std::string_view map, std::string_view key, std::string_view rule) {
  record({.field = member_path(map, key)}, fmt::format("{}: the key {} {}", map, quote(key), rule));
}

void Problems::add(ProblemCode code, std::string_view field, std::string_view sentence, std::string_view other_field) {
  record({.code = code, .field = std::string(field), .other_field = std::string(other_field)},
         fmt::format("{}{}{}", field, field.empty() ? "" : " ", sentence));
}

bool Problems::full() const { return list_.size() > limits::listed_problems; }

void append(ProblemList& problems, const ProblemList& more) {
  problems.insert(problems.end(), more.begin(), more.end());
}

void name_file(ProblemList& problems, const std::string& file) {
  if (file.empty()) {
    return;
  }
  for (Problem& problem : problems) {
    problem.msg = fmt::format("{}: {}", file, problem.msg);
    problem.file = file;
  }
}

Strings messages_of(const ProblemList& problems) {
  Strings messages;
  std::ranges::transform(problems, std::back_inserter(messages), &Problem::msg);
  return messages;
}

std::string member_path(std::string_view path, std::string_view key) {
  if (key.empty() || key.size() > 64 || has_control_characters(key) ||
      key.find_first_of(" ./") != std::string_view::npos) {
    return fmt::format("{}[{}]", path, quote(key));
  }
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
}

std::string item_path(std::string_view path, size_t index) { return fmt::format("{}[{}]", path, index); }

ErrorKind error_kind_of(const ProblemList& problems) {
  const auto is_unsupported = [](const Problem& each) {
    return each.code == ProblemCode::unsupported || each.code == ProblemCode::missing_object;
  };
  if (std::ranges::all_of(problems, is_unsupported)) {
    return ErrorKind::unsupported;
  }
  const auto all_are = [&](ProblemCode code) {
    return std::ranges::all_of(problems, [&](const Problem& each) { return each.code == code; });
  };
  if (all_are(ProblemCode::missing_parent)) {
    return ErrorKind::not_found;
  }
  if (all_are(ProblemCode::in_use)) {
    return ErrorKind::in_use;
  }
  return all_are(ProblemCode::rejected) ? ErrorKind::rejected : ErrorKind::invalid_argument;
}

Error refusal(const ProblemList& problems) { return refusal(messages_of(problems), error_kind_of(problems)); }

Error refusal(const Strings& problems, ErrorKind kind) {
  if (problems.size() == 1) {
    return {kind, problems.front() + " Nothing was written."};
  }
  const auto listed = std::span(problems).first(std::min(problems.size(), limits::listed_problems));
  return {kind,
          fmt::format("{}{} problems, so nothing was written:\n- {}",
                      listed.size() < problems.size() ? "More than " : "", listed.size(), fmt::join(listed, "\n- "))};
}

}  // namespace tortie
