#include "guard/guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "guard/pools.hpp"

namespace tortie::guard {
namespace {

/// `findings` has the rest.
constexpr size_t most_told = 10;

template <typename Look>
Findings look_at(const Subject& subject, bool needs_answer, Verdict& verdict, const Look& look) {
  try {
    return look();
  } catch (const Error& error) {
    if (needs_answer && is_transient(error.kind())) {
      throw error.about(fmt::format("Looking at {}", subject.name));
    }
    verdict.unchecked.push_back({subject.name, error.what()});
    return {};
  }
}

std::string itemised(const Findings& findings) {
  std::string text;
  for (const Finding& finding : std::span(findings).first(std::min(findings.size(), most_told))) {
    text += fmt::format("\n- {}: {}", name_of(finding.code), finding.msg);
  }
  return findings.size() > most_told
             ? fmt::format("{}\n- and {} more: see findings.", text, findings.size() - most_told)
             : text;
}

}  // namespace

std::string Verdict::blind_spots() const {
  Strings names;
  for (const Unchecked& each : unchecked) {
    names.emplace_back(each.subject);
  }
  return names.empty() ? "" : fmt::format("Not checked for harm: {}. {}", listing(names), unchecked.front().cause);
}

Verdict all_findings(Sight& sight, Subjects subjects) {
  Verdict verdict;
  View view(sight);
  for (const Subject* subject : subjects) {
    if (subject->present != nullptr) {
      std::ranges::move(look_at(*subject, true, verdict, [&] { return subject->present(view); }),
                        std::back_inserter(verdict.findings));
    }
  }
  return verdict;
}

void Guard::run(Batch& batch, BatchMode mode, const Batch::Listener& listener) {
  if (terms_.on_harm == OnHarm::ignore) {
    batch.run(mode, listener);
    return;
  }
  batch.run(mode, listener, [&](Writes writes) { judge(batch, writes); });
  if (mode == BatchMode::write) {
    look_again(batch.outcomes());
  }
}

void Guard::judge(Batch& batch, Writes writes) {
  View before(sight_);
  View after(sight_, writes);
  Findings fatal;
  const std::optional<Deadline>& reads = terms_.store_deadline;
  const double spared = reads ? reads->remaining() / 2 : 0;
  for (const Subject* subject : subjects_) {
    const bool may_fail =
        terms_.on_harm == OnHarm::fail ||
        (terms_.on_harm == OnHarm::automatic && subject->fails_unasked != nullptr && subject->fails_unasked(writes));
    const auto haste = reads && !may_fail ? reads->shortened(reads->remaining() - spared) : nullptr;
    for (Finding& finding : look_at(*subject, may_fail, verdict_, [&] { return subject->brought(before, after); })) {
      if (terms_.is_passing && terms_.is_passing(finding, after)) {
        continue;
      }
      if (finding.severity == Severity::error && may_fail) {
        fatal.push_back(finding);
      }
      verdict_.findings.push_back(std::move(finding));
    }
  }
  if (!fatal.empty()) {
    throw Error(ErrorKind::harmful,
                fmt::format("The change would do harm, so nothing was written:{}\nTo make it anyway, set {}: warn.",
                            itemised(fatal), terms_.setting));
  }
  if (const std::string unseen = verdict_.blind_spots(); !unseen.empty()) {
    if (terms_.on_harm == OnHarm::fail) {
      throw Error(ErrorKind::harmful, fmt::format("{} Nothing was written. To write without that check, set {}: warn.",
                                                  unseen, terms_.setting));
    }
    journal_.warn(unseen);
  }
  for (const PlannedWrite* write : after.in_turn) {
    batch.keep_in_turn(*write);
  }
  std::ranges::stable_sort(verdict_.findings, {}, &Finding::severity);
  warn_of(newly(terms_.told, verdict_.findings));
}

// No datastore can make a create depend on other objects. Of two runs that race, the later to write sees both pools.
void Guard::look_again(const std::vector<Outcome>& outcomes) {
  std::set<std::string> created;
  for (const Outcome& outcome : outcomes) {
    if (outcome.ref.kind == &kinds::ip_pool && outcome.step.action == Action::created) {
      created.insert(outcome.ref.name);
    }
  }
  if (created.empty()) {
    return;
  }
  Findings found;
  try {
    Sight now = sight_.afresh();
    found = overlapping_pools(now.all(kinds::ip_pool));
  } catch (const Error& error) {
    // The pool is written, and was checked before.
    verdict_.unchecked.push_back({"pools created at the same time", error.what()});
    journal_.warn(Verdict{.unchecked = {verdict_.unchecked.back()}}.blind_spots());
  }
  std::erase_if(found, [&](const Finding& finding) {
    return std::ranges::none_of(finding.objects, [&](const Ref& ref) { return created.contains(ref.name); });
  });
  found = newly(verdict_.findings, std::move(found));
  verdict_.findings.insert(verdict_.findings.end(), found.begin(), found.end());
  if (!found.empty() && terms_.on_harm == OnHarm::fail) {
    throw Error(ErrorKind::harmful, "The change was written, and so was another writer's pool:" + itemised(found));
  }
  warn_of(found);
}

void Guard::warn_of(const Findings& findings) {
  for (const Finding& finding : std::span(findings).first(std::min(findings.size(), most_told))) {
    journal_.warn(fmt::format("{} change ({}): {}", finding.severity == Severity::error ? "Harmful" : "Doubtful",
                              name_of(finding.code), finding.msg));
  }
  if (findings.size() > most_told) {
    journal_.warn(
        fmt::format("The change brings {}: see findings.", counted(findings.size() - most_told, "more finding")));
  }
}

}  // namespace tortie::guard
