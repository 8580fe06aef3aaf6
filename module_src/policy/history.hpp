#pragma once

#include <deque>
#include <span>

#include "calico/values/version.hpp"
#include "datastore/datastore.hpp"
#include "policy/times.hpp"
#include "write/batch.hpp"

namespace tortie::policy {

/// An object, for as long as it stays as it is.
struct Era {
  Ref ref;
  const Json* resource;
  Times when;

  [[nodiscard]] const Json& spec() const { return dig(*resource, {"spec"}); }
  [[nodiscard]] const Json& labels() const { return dig(*resource, {"metadata", "labels"}); }
};

/// What is stored, read once for any number of histories.
class Stock {
 public:
  explicit Stock(Datastore& store) : store_(store) {}

  /// Throws when the kind can't be listed.
  const Listing& of(const Kind& kind);
  /// A Profile's spec, or null where there is none. Kubernetes stores none, and has one for each namespace.
  const Json& profile(const std::string& name);
  /// ClusterInformation's spec.
  const Json& information();
  [[nodiscard]] Datastore& store() const { return store_; }

 private:
  Datastore& store_;
  std::map<const Kind*, Listing> listed_;
  std::map<std::string, Json> profiles_;
  std::optional<Json> information_;
};

/// The objects through a batch.
class History {
 public:
  History(Stock& stored, std::vector<const PlannedWrite*> made) : stock(stored), writes(std::move(made)) {}

  /// In order of name, and then of time.
  [[nodiscard]] std::vector<Era> eras(const Kind& kind) const;
  /// The spec that an object has in the end, or null.
  [[nodiscard]] const Json& last_spec(const Kind& kind, std::string_view name) const;
  [[nodiscard]] Moment last() const { return static_cast<Moment>(writes.size()); }
  /// The write that leads to a moment after the first.
  [[nodiscard]] const PlannedWrite& write_before(Moment moment) const { return *writes.at(moment - 1); }
  /// The objects of `kind` that can't be decoded, and that no write replaces.
  [[nodiscard]] std::vector<Unreadable> unreadable(const Kind& kind) const;
  [[nodiscard]] bool is_at_least(uint32_t minor) const;

  Stock& stock;
  const std::vector<const PlannedWrite*> writes;
};

inline constexpr std::string_view allow_all_profile = "projectcalico-default-allow";

}  // namespace tortie::policy
