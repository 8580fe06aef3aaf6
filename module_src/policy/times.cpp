#include "policy/times.hpp"

#include <algorithm>
#include <limits>

namespace tortie::policy {

bool Times::has(Moment moment) const { return (std::ranges::upper_bound(edges_, moment) - edges_.begin()) % 2 == 1; }

template <typename Keep>
Times Times::combined(const Times& other, Keep keep) const {
  constexpr char32_t none = std::numeric_limits<char32_t>::max();
  Edges edges;
  for (size_t own = 0, theirs = 0; own < edges_.size() || theirs < other.edges_.size();) {
    const char32_t left = own < edges_.size() ? edges_[own] : none;
    const char32_t right = theirs < other.edges_.size() ? other.edges_[theirs] : none;
    own += left <= right ? 1 : 0;
    theirs += right <= left ? 1 : 0;
    if (keep(own % 2 == 1, theirs % 2 == 1) != (edges.size() % 2 == 1)) {
      edges.push_back(std::min(left, right));
    }
  }
  return Times(std::move(edges));
}

Times Times::operator&(const Times& other) const {
  return combined(other, [](bool own, bool theirs) { return own && theirs; });
}

Times Times::operator|(const Times& other) const {
  return combined(other, [](bool own, bool theirs) { return own || theirs; });
}

Times Times::operator-(const Times& other) const {
  return combined(other, [](bool own, bool theirs) { return own && !theirs; });
}

}  // namespace tortie::policy
