#include <algorithm>
#include <array>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array community_match{text("values", text_rule::filter_community).list().items(1, 1).required()};
constexpr std::array add_community{text("value", text_rule::filter_community).required()};
constexpr std::array prepend_as_path{as_number("prefix").list().items(1, 10).required()};
constexpr std::array set_priority{route_priority("value").required()};

constexpr std::array filter_operation{
    object("addCommunity", add_community),
    object("prependASPath", prepend_as_path),
    object("setPriority", set_priority),
};

constexpr auto filter_rule(TextRule network, TextRule cidr, std::size_t longest_cidr,
                           std::span<const Field> prefix_length) {
  return std::array{
      choice("action", "Accept Reject").required(),
      address("cidr", network).until(31),
      address("cidr", cidr).longest(longest_cidr).since(32),
      choice("matchOperator", "Equal NotEqual In NotIn"),
      object("prefixLength", prefix_length).since(29),
      choice("source", "RemotePeers"),
      text("interface", text_rule::interface_glob),
      choice("peerType", "eBGP iBGP").since(32),
      object("communities", community_match).since(32),
      as_number("asPathPrefix").list().since(32),
      route_priority("priority"),
      object("operations", filter_operation).list().items(1, 10).since(32),
  };
}

constexpr std::array prefix_length_v4{integer("min").between(0, 32), integer("max").between(0, 32)};
constexpr std::array prefix_length_v6{integer("min").between(0, 128), integer("max").between(0, 128)};
constexpr auto filter_rule_v4 = filter_rule(text_rule::network_v4, text_rule::cidr_v4, 18, prefix_length_v4);
constexpr auto filter_rule_v6 = filter_rule(text_rule::network_v6, text_rule::cidr_v6, 43, prefix_length_v6);

constexpr std::array bgp_filter{
    object("exportV4", filter_rule_v4).list(),
    object("importV4", filter_rule_v4).list(),
    object("exportV6", filter_rule_v6).list(),
    object("importV6", filter_rule_v6).list(),
};

}  // namespace
}  // namespace row

namespace {

void relate_filter_rule(const Relations& rule) {
  rule.needs("cidr", "matchOperator");
  rule.needs("matchOperator", "cidr");
  rule.needs("prefixLength", "cidr");
  if (rule.value("action") == "Reject") {
    rule.refuse("operations", "may be set only where the action is Accept");
  }
  for (const Relations& operation : rule.items("operations")) {
    if (operation.object.is_object() && operation.object.size() != 1) {
      rule.problems.bad_value(ProblemCode::conflicting_fields, operation.path, operation.object,
                              "must hold exactly one of addCommunity, prependASPath and setPriority");
    }
  }
}

void relate_filter(const std::string& /*name*/, const Relations& spec) {
  for (const char* direction : {"exportV4", "importV4", "exportV6", "importV6"}) {
    std::ranges::for_each(spec.items(direction), relate_filter_rule);
  }
}

constexpr WriteRules bgp_filter_rules{
    .fields = row::bgp_filter,
    .rank = ranks::named_by_others,
    .check_fields = relate_filter,
};

}  // namespace

constinit const Kind kinds::bgp_filter{
    .name = "BGPFilter",
    .plural = "bgpfilters",
    .aliases = "bgpf bgpfs bf bfs",
    .rules = &bgp_filter_rules,
};

}  // namespace tortie
