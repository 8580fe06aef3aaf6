#include "calico/standalone_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/kinds/tier.hpp"
#include "calico/resource.hpp"
#include "calico/schema/validate.hpp"

namespace tortie {
namespace {

/// The definitions that were checked so far. Whatever one of them names may be in the cluster.
class EarlierDefinitions final : public Neighbours {
 public:
  void add(const Ref& ref, Json resource) { objects_[ref.kind][ref.label()] = std::move(resource); }

  bool exists(const Ref& /*ref*/) override { return true; }
  const std::map<std::string, Json>& all(const Kind& kind) override { return objects_[&kind]; }
  Strings unreadable(const Kind& /*kind*/) override { return {}; }
  const Strings& ipam_blocks() override { return no_blocks_; }

 private:
  std::map<const Kind*, std::map<std::string, Json>> objects_;
  Strings no_blocks_;
};

class StandaloneCheck {
 public:
  explicit StandaloneCheck(int release) : release_(release) {}

  ProblemList check(Change& change) {
    follow_release(change, release_, std::nullopt);
    const WriteRules& rules = rules_of(*change.ref.kind);
    const Json desired = apply_change(change, std::nullopt);
    Problems problems(change.ref);
    check_repetition(change, problems);
    ProblemList found;
    if (change.state == State::patched || !rules.why_not_created.empty()) {
      found = check_patch(change);
    } else {
      found = check_change(change, desired, std::nullopt);
      if (rules.check_neighbours != nullptr) {
        rules.check_neighbours(desired, std::nullopt, earlier_, problems);
      }
    }
    check_sets(rules.fields, {dig(desired, {"spec"}), "spec", Extent::whole, problems, release_});
    append(found, problems.list());
    if (rules.references != nullptr) {
      for (const Ref& named : rules.references(desired)) {
        named_.insert(named.label());
      }
    }
    earlier_.add(change.ref, desired);
    return found;
  }

  /// The objects that a definition names, and none defines.
  [[nodiscard]] Strings undefined() const {
    Strings labels;
    std::ranges::copy_if(named_, std::back_inserter(labels), [&](const auto& each) { return !files_.contains(each); });
    return labels;
  }

 private:
  void check_repetition(const Change& change, Problems& problems) {
    Ref ref = change.ref;
    if (ref.kind->storage.is_tiered && release_ < first_release_with_free_names && !contains(ref.name, ".")) {
      ref.name = fmt::format("{}.{}", default_tier, ref.name);
    }
    if (const auto [first, is_new] = files_.try_emplace(ref.label(), change.file);
        !is_new && !change.ref.name.empty()) {
      problems.add(ProblemCode::repeated_field, "metadata.name",
                   fmt::format("names an object that is already defined{}{}", first->second.empty() ? "" : " in ",
                               first->second));
    }
  }

  int release_;
  EarlierDefinitions earlier_;
  /// Where each object was first defined, by the label that it would be stored under.
  std::map<std::string, std::string> files_;
  std::set<std::string> named_;
};

std::string place_of(const Problem& problem) {
  return join({problem.file, problem.kind, problem.in_namespace, problem.name, problem.field}, "\n");
}

}  // namespace

ProblemList check_standalone(Definitions definitions, int release) {
  ProblemList problems = std::move(definitions.problems);
  std::set<std::string> reported;
  std::ranges::transform(problems, std::inserter(reported, reported.end()), place_of);
  StandaloneCheck standalone(release);
  for (std::vector<Change>* changes : {&definitions.changes, &definitions.flawed}) {
    for (Change& change : *changes) {
      if (problems.size() > limits::listed_problems) {
        return problems;
      }
      ProblemList found = standalone.check(change);
      name_file(found, change.file);
      // Reading has told of most faults of a flawed definition.
      std::erase_if(found, [&](const Problem& each) { return reported.contains(place_of(each)); });
      append(problems, found);
    }
  }
  if (const Strings undefined = standalone.undefined(); !undefined.empty()) {
    problems.push_back({.code = ProblemCode::caveat,
                        .msg = fmt::format("These are named and not defined, so the cluster must have them: {}.",
                                           excerpt(join(undefined, ", ")))});
  }
  return problems;
}

}  // namespace tortie
