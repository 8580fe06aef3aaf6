#include "write/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tortie {
namespace {

std::string few_names(Strings names) {
  constexpr size_t shown = 5;
  const std::string last = names.size() > shown ? fmt::format("{} more", names.size() - shown) : names.back();
  names.resize(std::min(shown, names.size() - 1));
  return names.empty() ? last : fmt::format("{} and {}", join(names, ", "), last);
}

/// "Node w1; BGPPeer a and b", with the kinds in the order of writing.
std::string objects_with(const std::vector<Outcome>& outcomes, Action action) {
  std::vector<std::pair<const Kind*, Strings>> by_kind;
  for (const Outcome& outcome : outcomes) {
    if (outcome.step.action == action) {
      const auto known = std::ranges::find(by_kind, outcome.ref.kind, [](const auto& entry) { return entry.first; });
      (known == by_kind.end() ? by_kind.emplace_back(outcome.ref.kind, Strings()) : *known)
          .second.push_back(outcome.ref.name);
    }
  }
  Strings parts;
  for (const auto& [kind, names] : by_kind) {
    parts.push_back(fmt::format("{} {}", kind->name, few_names(names)));
  }
  return join(parts, "; ");
}

}  // namespace

std::string summarise(const std::vector<Outcome>& outcomes, BatchMode mode) {
  struct Verb {
    Action action;
    std::string_view done, predicted;
  };
  constexpr std::array<Verb, 3> verbs{{{Action::created, "Created", "Would create"},
                                       {Action::updated, "Updated", "Would update"},
                                       {Action::deleted, "Deleted", "Would delete"}}};
  Strings sentences;
  for (const Verb& verb : verbs) {
    if (const std::string objects = objects_with(outcomes, verb.action); !objects.empty()) {
      sentences.push_back(fmt::format("{} {}.", mode == BatchMode::check ? verb.predicted : verb.done, objects));
    }
  }
  return sentences.empty() ? "Nothing to change." : join(sentences, " ");
}

}  // namespace tortie
