#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace tortie::policy {

/// A state of the cluster: 0 as it is, and N after a batch's first N writes.
using Moment = uint32_t;

/// A set of moments. With these, one walk through the rules judges a flow in every state on the way.
class Times {
 public:
  Times() = default;
  static Times always() { return from(0); }
  static Times from(Moment first) { return Times(Edges(1, first)); }
  static Times before(Moment end) { return always() - from(end); }

  [[nodiscard]] bool empty() const { return edges_.empty(); }
  [[nodiscard]] bool has(Moment moment) const;
  /// Not for an empty set.
  [[nodiscard]] Moment first() const { return edges_.front(); }
  /// The moment after its last, for a set that ends.
  [[nodiscard]] Moment end() const { return edges_.back(); }
  /// Whether it holds every moment from some point on.
  [[nodiscard]] bool lasts() const { return edges_.size() % 2 == 1; }

  Times operator&(const Times& other) const;
  Times operator|(const Times& other) const;
  Times operator-(const Times& other) const;
  Times& operator|=(const Times& other) { return *this = *this | other; }
  Times& operator-=(const Times& other) { return *this = *this - other; }
  auto operator<=>(const Times&) const = default;

 private:
  /// Where it begins, ends, begins again and so on. A string, since a short one needs no allocation.
  using Edges = std::u32string;

  explicit Times(Edges edges) : edges_(std::move(edges)) {}
  template <typename Keep>
  [[nodiscard]] Times combined(const Times& other, Keep keep) const;

  Edges edges_;
};

/// When something holds, where not all is known. `sure` is part of `possible`.
struct Odds {
  Times sure;
  Times possible;

  static Odds at(const Times& times) { return {times, times}; }
  static Odds unknown() { return {{}, Times::always()}; }

  Odds operator&(const Odds& other) const { return {sure & other.sure, possible & other.possible}; }
  Odds operator|(const Odds& other) const { return {sure | other.sure, possible | other.possible}; }
  Odds operator!() const { return {Times::always() - possible, Times::always() - sure}; }
  auto operator<=>(const Odds&) const = default;
};

}  // namespace tortie::policy
