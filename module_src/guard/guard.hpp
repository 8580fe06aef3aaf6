#pragma once

#include "findings/on_harm.hpp"
#include "guard/subject.hpp"

namespace tortie::guard {

using Subjects = std::span<const Subject* const>;

/// A subject that could not be read.
struct Unchecked {
  std::string_view subject;
  std::string cause;
};

struct Verdict {
  Findings findings;
  std::vector<Unchecked> unchecked;

  /// One sentence on all that was not looked at, with the first cause; or "". It names no host, so Ansible shows it
  /// once for a whole play.
  [[nodiscard]] std::string blind_spots() const;
};

/// Every finding of the cluster as it is, the topology's included. Throws only when the datastore doesn't answer.
Verdict all_findings(Sight& sight, Subjects subjects = all_subjects());

struct Terms {
  OnHarm on_harm = OnHarm::automatic;
  /// What the user sets that with.
  std::string_view setting = "on_harm";
  /// Whether a finding belongs to a state that a later batch or role completes. It then doesn't count.
  std::function<bool(const Finding& finding, View& after)> is_passing;
  /// What the caller has warned of in its own words. It counts, and gets no second warning.
  Findings told;
  /// That of the store's requests. Where the guard only warns, it takes half of the time left, and the write the rest.
  std::optional<Deadline> store_deadline;
};

/// Compares the cluster as a batch would leave it with the cluster as it is.
class Guard {
 public:
  Guard(Sight& sight, Terms terms, Journal& journal, Subjects subjects = all_subjects())
      : sight_(sight), terms_(std::move(terms)), journal_(journal), subjects_(subjects) {}

  /// Runs the batch, unless the terms make its harm a failure: that is `harmful`.
  void run(Batch& batch, BatchMode mode, const Batch::Listener& listener = nullptr);
  /// What the batch brings. It is there after a failure too.
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  void judge(Batch& batch, Writes writes);
  void look_again(const std::vector<Outcome>& outcomes);
  void warn_of(const Findings& findings);

  Sight& sight_;
  Terms terms_;
  Journal& journal_;
  Subjects subjects_;
  Verdict verdict_;
};

}  // namespace tortie::guard
