#include <array>

#include "calico/kinds/bgp_password.hpp"
#include "calico/kinds/rules.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::array bgp_peer{
    text("node", text_rule::name).until(31),
    text("node", text_rule::object_name).since(32),
    text("nodeSelector", text_rule::selector).until(31),
    text("nodeSelector", text_rule::selector).longest(4096).since(32).until(32),
    text("nodeSelector", text_rule::selector).longest(1024).since(33),
    address("peerIP", text_rule::peer_ip).until(31),
    address("peerIP", text_rule::peer_ip).longest(64).since(32),
    text("peerSelector", text_rule::selector).until(31),
    text("peerSelector", text_rule::selector).longest(4096).since(32).until(32),
    text("peerSelector", text_rule::selector).longest(1024).since(33),
    text("localWorkloadSelector", text_rule::selector).since(30).until(31),
    text("localWorkloadSelector", text_rule::selector).longest(4096).since(32).until(32),
    text("localWorkloadSelector", text_rule::selector).longest(1024).since(33),
    as_number("asNumber").omit_zero(),
    as_number("localASNumber").since(31),
    boolean("keepOriginalNextHop").omit_zero(),
    choice("nextHopMode", "Auto Self Keep").keep_zero().since(30),
    object("password", password),
    choice("sourceAddress", "UseNodeIP None"),
    duration("maxRestartTime"),
    duration("keepaliveTime").since(32),
    integer("numAllowedLocalASNumbers").between(-2147483648, 2147483647),
    integer("ttlSecurity").between(0, 255),
    address("reachableBy", text_rule::ip),
    text("filters", text_rule::name).list(),
    choice("reversePeering", "Auto Manual").keep_zero().since(30),
};

}  // namespace
}  // namespace row

namespace {

void relate_peer(const std::string& /*name*/, const Relations& spec) {
  spec.excludes("node", "nodeSelector");
  spec.excludes("peerIP", "peerSelector");
  spec.excludes("asNumber", "peerSelector");
  spec.excludes("peerIP", "localWorkloadSelector");
  spec.excludes("peerSelector", "localWorkloadSelector");
  spec.excludes("keepOriginalNextHop", "nextHopMode");
  spec.needs("localWorkloadSelector", "asNumber");
  spec.needs("reachableBy", "peerIP");
  const auto gateway = parse_address(text_at(spec.object, {"reachableBy"}));
  const auto peer = parse_peer_address(text_at(spec.object, {"peerIP"}));
  if (gateway && peer && gateway->family != peer->address.family) {
    spec.refuse("reachableBy", "must be of the same IP family as spec.peerIP", "peerIP");
  }
}

std::vector<Ref> peer_filters(const Json& peer) {
  std::vector<Ref> filters;
  for (const Json& name : dig(peer, {"spec", "filters"})) {
    filters.push_back({&kinds::bgp_filter, text_at(name, {})});
  }
  return filters;
}

/// Calico ignores a filter that doesn't exist, so the peer would get every route.
void check_peer_filters(const Json& peer, const std::optional<Json>& stored, Neighbours& neighbours,
                        Problems& problems) {
  const Json& filters = dig(peer, {"spec", "filters"});
  const bool untouched = stored && dig(*stored, {"spec", "filters"}) == filters;
  for (size_t i = 0; filters.is_array() && i < filters.size() && !problems.full(); ++i) {
    if (!neighbours.exists({&kinds::bgp_filter, text_at(filters[i], {})})) {
      problems.bad_value(untouched ? ProblemCode::already_stored : ProblemCode::missing_reference,
                         item_path("spec.filters", i), filters[i],
                         "names a BGPFilter that does not exist, and so filters nothing. Create it before the peer");
    }
  }
}

constexpr WriteRules bgp_peer_rules{
    .fields = row::bgp_peer,
    .check_fields = relate_peer,
    .check_neighbours = check_peer_filters,
    .references = peer_filters,
    .referenced_kind = &kinds::bgp_filter,
};

}  // namespace

constinit const Kind kinds::bgp_peer{
    .name = "BGPPeer",
    .plural = "bgppeers",
    .aliases = "bgpp bgpps bp bps",
    .rules = &bgp_peer_rules,
};

}  // namespace tortie
