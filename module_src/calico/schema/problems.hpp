#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "calico/kinds/kinds.hpp"

namespace tortie {

enum class ProblemCode {
  malformed_definition,
  /// A kind or a state that we don't write.
  unsupported,
  /// The object is missing, and is not ours to create.
  missing_object,
  unknown_field,
  repeated_field,
  /// The cluster's release, or its CRD, has no such field.
  not_in_release,
  required,
  bad_value,
  conflicting_fields,
  immutable,
  shadowed_label,
  too_large,
  overlap,
  missing_reference,
  /// The namespace or the tier that it would be in does not exist.
  missing_parent,
  /// It is to be deleted, and others need it.
  in_use,
  /// The object carries another owner's label.
  other_owner,
  /// The server refuses what only some releases accept.
  refused_by_schema,
  /// The server refuses for a reason of its own, such as an admission policy.
  rejected,
  /// A fault that the change leaves as it found it. It is worth a warning, and stops nothing.
  already_stored,
  /// Likewise only a warning: the change is sound, and may not do what its author expects.
  caveat,
};

/// One thing that is wrong with one object.
struct Problem {
  ProblemCode code = ProblemCode::bad_value;
  /// Empty where the definition doesn't say.
  std::string kind;
  std::string name;
  /// A path such as spec.importV4[1].cidr, or "" for the whole object.
  std::string field;
  /// Whole sentences, which begin with the object.
  std::string msg;
  /// The value at fault, unless it may be a secret.
  Json value;
  /// The other field of a rule between two.
  std::string other_field;
  std::string in_namespace;
  std::string file;

  [[nodiscard]] bool is_warning() const { return code == ProblemCode::already_stored || code == ProblemCode::caveat; }
  /// Whether both say that the same value breaks the same rule.
  [[nodiscard]] bool is_same_fault(const Problem& other) const;
};

using ProblemList = std::vector<Problem>;

/// Collects what is wrong with one object.
class Problems {
 public:
  /// For problems that are only counted.
  Problems() = default;
  /// `subject` begins each message, and is by default the label: "IPPool blue".
  explicit Problems(const Ref& ref, const std::string& subject = "");

  /// "IPPool blue: spec.blockSize: 99 must be between 20 and 32."
  void bad_value(ProblemCode code, std::string_view field, const Json& value, std::string_view rule,
                 std::string_view other_field = "");
  /// "BGPPeer tor: metadata.labels: the key 'a b' must be ..."
  void bad_key(std::string_view map, std::string_view key, std::string_view rule);
  /// "IPPool blue: spec.cidr is required." Without a field, the sentence is about the object.
  void add(ProblemCode code, std::string_view field, std::string_view sentence, std::string_view other_field = "");

  /// Whether there are more than a message can hold, so that looking further is wasted.
  [[nodiscard]] bool full() const;
  [[nodiscard]] const ProblemList& list() const { return list_; }

 private:
  void record(Problem problem, std::string_view text);

  std::string kind_;
  std::string name_;
  std::string namespace_;
  std::string subject_;
  ProblemList list_;
};

void append(ProblemList& problems, const ProblemList& more);
/// Begins each message with the file that the definition came from, unless that is empty.
void name_file(ProblemList& problems, const std::string& file);
Strings messages_of(const ProblemList& problems);

/// "spec" and "cidr" give "spec.cidr". A key that is no plain word is quoted.
std::string member_path(std::string_view path, std::string_view key);
std::string item_path(std::string_view path, size_t index);

/// `unsupported`, `rejected`, `not_found` or `in_use` when all the problems are of that sort, and otherwise
/// `invalid_argument`.
ErrorKind error_kind_of(const ProblemList& problems);

/// The failure of a batch with these problems.
Error refusal(const ProblemList& problems);
Error refusal(const Strings& problems, ErrorKind kind = ErrorKind::invalid_argument);

}  // namespace tortie
