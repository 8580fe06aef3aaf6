#include "bgp/topology/filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bgp/topology/pools.hpp"
#include "calico/kinds/kinds.hpp"
#include "calico/values/selector.hpp"

namespace tortie::topology {
namespace {

using FilterRules = std::vector<const Filters::Rule*>;
using Share = Rejection::Share;
using Way = Passage::Way;

constexpr int longest_prefix = 128;

int length_at(const Json& root, JsonPath path, int fallback) {
  const Json& value = dig(root, path);
  return value.is_number_integer() ? static_cast<int>(std::clamp<int64_t>(value.get<int64_t>(), 0, longest_prefix))
                                   : fallback;
}

/// confd's filterStatement.
Filters::Rule filter_rule_from(const Json& given, const std::string& filter) {
  const std::string& match = text_at(given, {"matchOperator"});
  Filters::Rule rule{
      .filter = filter,
      .accepts = text_at(given, {"action"}) != "Reject",
      .cidr = parse_network(text_at(given, {"cidr"})),
      .negated = match == "NotIn" || match == "NotEqual",
      .only_learnt = !text_at(given, {"source"}).empty(),
      .needs_interface = text_at(given, {"interface"}).find_first_not_of('*') != std::string::npos,
  };
  rule.in_doubt = (!rule.cidr && !text_at(given, {"cidr"}).empty()) || !dig(given, {"communities"}).is_null() ||
                  !dig(given, {"asPathPrefix"}).empty() || !dig(given, {"priority"}).is_null();
  if (const std::string& type = text_at(given, {"peerType"}); !type.empty()) {
    rule.internal = type == "iBGP";
  }
  if (rule.cidr) {
    rule.shortest = std::max(rule.cidr->prefix, length_at(given, {"prefixLength", "min"}, 0));
    rule.longest = length_at(given, {"prefixLength", "max"}, longest_prefix);
    if (match == "Equal" || match == "NotEqual") {
      // With a prefixLength BIRD is given a set, which no prefix equals.
      rule.longest = dig(given, {"prefixLength"}).is_null() ? rule.cidr->prefix : -1;
    }
  }
  return rule;
}

/// Whether all but the rule's CIDR matches.
bool rule_applies(const Filters::Rule& rule, Passage passage) {
  if ((passage.way == Way::export_own && (rule.only_learnt || rule.needs_interface)) ||
      rule.internal.value_or(passage.internal) != passage.internal) {
    return false;
  }
  return rule.accepts || !(rule.in_doubt || rule.needs_interface);
}

Share share_matched(const Filters::Rule& rule, const Prefixes& prefixes) {
  if (!rule.cidr) {
    return Share::all;
  }
  if (prefixes.length < rule.shortest || prefixes.length > rule.longest || !rule.cidr->overlaps(prefixes.range)) {
    return rule.negated ? Share::all : Share::none;
  }
  if (rule.cidr->contains(prefixes.range)) {
    return rule.negated ? Share::none : Share::all;
  }
  return Share::some;
}

/// The rule that decides each prefix is the first to match it. A range is halved until one rule decides all of it.
void find_deciders(const FilterRules& rules, const Prefixes& prefixes, std::set<const Filters::Rule*>& deciders) {
  FilterRules relevant;
  Share last = Share::none;
  for (auto rule = rules.begin(); rule != rules.end() && last != Share::all; ++rule) {
    if (last = share_matched(**rule, prefixes); last != Share::none) {
      relevant.push_back(*rule);
    }
  }
  if (relevant.empty() || (relevant.size() == 1 && last == Share::all)) {
    deciders.insert(relevant.empty() ? nullptr : relevant.front());
    return;
  }
  Prefixes half = prefixes;
  const auto bit = static_cast<size_t>(half.range.prefix++);
  find_deciders(relevant, half, deciders);
  half.range.address.bytes.at(bit / 8) |= static_cast<uint8_t>(0x80U >> (bit % 8));
  find_deciders(relevant, half, deciders);
}

std::vector<RoutedPool> routed_pools_of(const Resources& resources) {
  std::vector<RoutedPool> pools;
  for (const PodPool& pool : pod_pools(resources)) {
    const Json& spec = dig(*resources.find({&kinds::ip_pool, pool.name}), {"spec"});
    if (pool.by_felix || dig(spec, {"disableBGPExport"}) == true) {
      continue;
    }
    const int given = length_at(spec, {"blockSize"}, 0);
    const auto [usual, longest] = pool.network.address.family == 4 ? std::pair(26, 32) : std::pair(122, 128);
    const std::string& selector = text_at(spec, {"nodeSelector"});
    pools.push_back({pool.name,
                     {pool.network.masked(), std::clamp(given != 0 ? given : usual, pool.network.prefix, longest)},
                     selector_error(selector).empty() ? selector : ""});
  }
  return pools;
}

std::vector<Network> advertised_services(const Resources& resources) {
  std::vector<Network> ranges;
  const Json* settings = resources.find({&kinds::bgp_configuration, "default"});
  if (settings == nullptr) {
    return ranges;
  }
  for (const std::string_view field : {"serviceClusterIPs", "serviceExternalIPs", "serviceLoadBalancerIPs"}) {
    for (const Json& item : dig(*settings, {"spec", field})) {
      if (const auto range = parse_network(text_at(item, {"cidr"}))) {
        ranges.push_back(range->masked());
      }
    }
  }
  return ranges;
}

}  // namespace

Strings filters_named_by(const Json& peer) {
  Strings names;
  for (const Json& name : dig(peer, {"spec", "filters"})) {
    names.push_back(text_at(name, {}));
  }
  return names;
}

Filters::Filters(const Resources& resources) {
  std::set<Strings> lists;
  std::set<std::string> named;
  for (const Json& peer : resources.peers) {
    if (Strings names = filters_named_by(peer); !names.empty()) {
      named.insert(names.begin(), names.end());
      lists.insert(std::move(names));
    }
  }
  if (lists.empty()) {
    return;
  }
  for (const std::string& name : named) {
    const Json* filter = resources.find({&kinds::bgp_filter, name});
    if (filter == nullptr) {
      continue;
    }
    for (const char* field : {"exportV4", "importV4", "exportV6", "importV6"}) {
      for (const Json& rule : dig(*filter, {"spec", field})) {
        rules_[{name, field}].push_back(filter_rule_from(rule, name));
      }
    }
  }
  pools = routed_pools_of(resources);
  services = advertised_services(resources);
  affected_.resize(pools.size());
  effects_[{}] = 0;
  for (const Strings& names : lists) {
    screens_[names] = screen_of(names);
  }
}

Filters::Screen Filters::screen_of(const Strings& names) {
  Screen screen;
  decltype(effects_)::key_type shares;
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    for (const Way way : {Way::export_own, Way::export_learnt, Way::import}) {
      for (const Passage passage : {Passage{way, false}, Passage{way, true}}) {
        if (Rejection rejection = judge(names, pools[pool].blocks, passage); rejection.share != Share::none) {
          affected_[pool] = true;
          shares.emplace_back(pool, passage, rejection.share);
          screen.rejections[{pool, passage}] = std::move(rejection);
        }
      }
    }
  }
  screen.effect = effects_.try_emplace(std::move(shares), effects_.size()).first->second;
  return screen;
}

Rejection Filters::judge(const Strings& names, const Prefixes& prefixes, Passage passage) const {
  const std::string field =
      fmt::format("{}V{}", passage.way == Way::import ? "import" : "export", prefixes.range.address.family);
  FilterRules rules;
  for (const std::string& name : names) {
    if (const auto found = rules_.find({name, field}); found != rules_.end()) {
      for (const Rule& rule : found->second) {
        if (rule_applies(rule, passage)) {
          rules.push_back(&rule);
        }
      }
    }
  }
  std::set<const Rule*> deciders;
  find_deciders(rules, prefixes, deciders);
  const auto rejects = [&](const Rule* rule) { return rule != nullptr && !rule->accepts && deciders.contains(rule); };
  const auto first = std::ranges::find_if(rules, rejects);
  if (first == rules.end()) {
    return {};
  }
  return {std::ranges::all_of(deciders, rejects) ? Share::all : Share::some, (*first)->filter};
}

const Rejection& Filters::of_pool(const Strings& names, size_t pool, Passage passage) const {
  static const Rejection none;
  const auto screen = screens_.find(names);
  if (screen == screens_.end()) {
    return none;
  }
  const auto found = screen->second.rejections.find({pool, passage});
  return found == screen->second.rejections.end() ? none : found->second;
}

size_t Filters::effect_of(const Strings& names) const {
  const auto screen = screens_.find(names);
  return screen == screens_.end() ? 0 : screen->second.effect;
}

}  // namespace tortie::topology
