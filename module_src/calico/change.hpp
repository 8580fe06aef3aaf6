#pragma once

#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "calico/kinds/kinds.hpp"
#include "calico/schema/problems.hpp"

namespace tortie {

enum class State { present, patched, replaced, absent };
enum class UnknownFields { refuse, allow };
enum class MissingFilters { refuse, warn };

/// How a change treats the owner that an object is labelled with.
struct Claim {
  enum class Reach {
    /// Another owner's object is a problem.
    unless_owned,
    any,
    /// A deletion that passes over an object which isn't this owner's, or is in use.
    pruning,
  };
  /// Empty for a change that doesn't care.
  std::string owner;
  Reach reach = Reach::unless_owned;
};

/// What a task asks for one object.
struct Change {
  Ref ref;
  State state = State::present;
  /// A JSON merge patch on the v3 resource, coerced by field type: metadata.labels, metadata.annotations and spec.
  Json patch = Json::object();
  UnknownFields unknown_fields = UnknownFields::refuse;
  /// The cluster's minor release, such as 31. Without one, whatever any release accepts is accepted.
  std::optional<int> release;
  /// Values for `spec` that Calico's schema supplies where the result has none.
  Json schema_defaults = Json::object();
  MissingFilters missing_filters = MissingFilters::refuse;
  /// What was ignored in the definition, and its author should hear of.
  Strings warnings;
  /// Calico's datastores differ in the empty dicts that they keep.
  bool is_for_kubernetes = false;
  /// Whether the stored labels that the patch doesn't name are dropped, but for the owner's.
  bool replaces_labels = false;
  Claim claim = {};
  /// The file that it came from, if any.
  std::string file = {};
};

/// The sound definitions of a batch, and what is wrong with the others.
struct Definitions {
  std::vector<Change> changes;
  ProblemList problems;
  /// The others, as far as their specs could be read. They are only fit for finding more problems.
  std::vector<Change> flawed = {};
};

/// What becomes of a sign that objects went missing from the input: a key that is given twice, or an empty folder.
enum class Gaps { allow, refuse };

/// What holds for all the definitions of a task.
struct ReadingTerms {
  /// For a namespaced object that names none.
  std::string in_namespace = "default";
  /// Whether `replaced` means `present` for a kind that can't be replaced.
  bool merges_irreplaceable = false;
  /// Whether `replaced` covers the labels that policy selects by.
  bool replaces_labels = false;
  Gaps gaps = Gaps::allow;
};

/// As read_changes, but hands the problems back, so that those which need the datastore can join them.
Definitions read_definitions(const std::vector<Json>& documents, State state, UnknownFields unknown_fields,
                             const ReadingTerms& terms = {});

/// Reads definitions: objects, lists of them and `...List`s. Checks all that needs no datastore, and throws one
/// `invalid_argument` that lists every problem, or `unsupported` for a kind or state that we don't write.
std::vector<Change> read_changes(const std::vector<Json>& documents, State state, UnknownFields unknown_fields);

/// The v3 resource to store once `change` (not `absent`) is applied to `current`, defaulted and normalised as Calico
/// would store it. Whatever the change doesn't name is kept as it is, server metadata and unknown fields included.
Json apply_change(const Change& change, const std::optional<Json>& current);

/// What is wrong with `desired`, by itself and against what it was. A fault that `current` has too is `already_stored`.
ProblemList check_change(const Change& change, const Json& desired, const std::optional<Json>& current);

/// What is wrong with a change's patch in its release, whatever is stored.
ProblemList check_patch(const Change& change);

/// The messages of those problems that stop the change.
Strings problems_with(const Change& change, const Json& desired, const std::optional<Json>& current);

/// Makes `change` follow the schema of the cluster's release, if it is known. For etcd, which has no schema of its own,
/// and for a kind that `follows_release`.
void follow_release(Change& change, std::optional<int> release, const std::optional<Json>& current);

/// Whether every release accepts `desired`. If not, only the server can say what becomes of it.
bool suits_every_release(const Change& change, const Json& desired);

/// The new values in `desired` that `release` refuses. Some of its rules are in no CRD, so the API server can't say.
ProblemList problems_in_release(const Change& change, const Json& desired, const std::optional<Json>& current,
                                int release);

}  // namespace tortie
