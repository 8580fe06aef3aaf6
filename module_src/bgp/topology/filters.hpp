#pragma once

#include <map>
#include <string>
#include <vector>

#include "bgp/topology/resources.hpp"
#include "calico/values/address.hpp"

namespace tortie::topology {

/// Every prefix of one length within a range, such as the blocks of a pool.
struct Prefixes {
  Network range;
  int length = 0;
};

/// How a route meets a session's filters.
struct Passage {
  enum class Way { export_own, export_learnt, import };
  Way way = Way::export_own;
  bool internal = false;

  auto operator<=>(const Passage&) const = default;
};

/// What some BGPFilters do to some prefixes.
struct Rejection {
  enum class Share { none, some, all };
  Share share = Share::none;
  /// The filter with the first rule that rejects any.
  std::string filter;
};

/// A pool whose pods depend on BIRD for their routes.
struct RoutedPool {
  std::string name;
  Prefixes blocks;
  /// Empty for all nodes.
  std::string node_selector;
};

/// The rules of the BGPFilters, as confd writes them for BIRD. A rule on what only a live route has, such as its
/// communities, is given the benefit of the doubt: it matches if it accepts, and not if it rejects.
class Filters {
 public:
  struct Rule {
    std::string filter;
    bool accepts = false;
    std::optional<Network> cidr;
    bool negated = false;
    int shortest = 0;
    int longest = 0;
    bool only_learnt = false;
    /// A node's own block is a blackhole route, which has no interface.
    bool needs_interface = false;
    bool in_doubt = false;
    std::optional<bool> internal;
  };

  explicit Filters(const Resources& resources);

  /// `names` are a BGPPeer's filters, in its order. Like confd, this passes over those that don't exist.
  [[nodiscard]] Rejection judge(const Strings& names, const Prefixes& prefixes, Passage passage) const;
  /// The same for the blocks of one of `pools`, worked out beforehand.
  [[nodiscard]] const Rejection& of_pool(const Strings& names, size_t pool, Passage passage) const;
  /// Equal for lists of filters that reject as much of each pool. 0 for those that reject none.
  [[nodiscard]] size_t effect_of(const Strings& names) const;
  /// Whether any BGPPeer's filters reject a block of that pool.
  [[nodiscard]] bool affects(size_t pool) const { return affected_[pool]; }

  /// Both are empty unless a BGPPeer has filters.
  std::vector<RoutedPool> pools;
  /// The ranges that BGPConfiguration has every node advertise.
  std::vector<Network> services;

 private:
  struct Screen {
    std::map<std::pair<size_t, Passage>, Rejection> rejections;
    size_t effect = 0;
  };

  [[nodiscard]] Screen screen_of(const Strings& names);

  /// By the filter's name and the field, such as exportV4.
  std::map<std::pair<std::string, std::string>, std::vector<Rule>> rules_;
  std::map<Strings, Screen> screens_;
  std::map<std::vector<std::tuple<size_t, Passage, Rejection::Share>>, size_t> effects_;
  std::vector<bool> affected_;
};

/// The BGPFilters that a BGPPeer names.
Strings filters_named_by(const Json& peer);

}  // namespace tortie::topology
