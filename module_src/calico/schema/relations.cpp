// The rules between the fields of one object. An IPPool's are in pools.cpp.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calico/schema/validate.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace {

/// One object within a `spec`, and the sentences that relate its fields.
struct Relations {
  const Json& object;
  std::string path;
  Extent extent;
  Problems& problems;

  [[nodiscard]] const Json& value(std::string_view field) const { return dig(object, {field}); }
  [[nodiscard]] bool has(std::string_view field) const { return !value(field).is_null(); }

  /// Reports `field` if it is set.
  void refuse(std::string_view field, std::string_view rule) const {
    if (contains(field, "Password") && has(field)) {
      problems.add(member_path(path, field), rule);
    } else if (has(field)) {
      problems.bad_value(member_path(path, field), value(field), rule);
    }
  }

  void excludes(std::string_view field, std::string_view other) const {
    if (has(other)) {
      refuse(field, "must not be set together with " + member_path(path, other));
    }
  }

  void needs(std::string_view field, std::string_view other) const {
    if (!has(other) && extent == Extent::whole) {
      refuse(field, "needs " + member_path(path, other));
    }
  }

  /// The items of a list, which are whole even in a patch.
  [[nodiscard]] std::vector<Relations> items(std::string_view field) const {
    const Json& list = value(field);
    std::vector<Relations> result;
    for (size_t i = 0; list.is_array() && i < list.size(); ++i) {
      result.push_back({list[i], item_path(member_path(path, field), i), Extent::whole, problems});
    }
    return result;
  }
};

void relate_peer(const Relations& spec) {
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
    spec.refuse("reachableBy", "must be of the same IP family as spec.peerIP");
  }
}

void relate_communities(const Relations& spec) {
  spec.needs("communities", "prefixAdvertisements");
  const bool names_known = spec.extent == Extent::whole || spec.has("communities");
  std::set<std::string> names;
  for (const Relations& community : spec.items("communities")) {
    names.insert(text_at(community.object, {"name"}));
  }
  for (const Relations& advertisement : spec.items("prefixAdvertisements")) {
    for (const Relations& used : advertisement.items("communities")) {
      const std::string& text = text_at(used.object, {});
      if (const std::string rule = text_rule::community(text);
          !rule.empty() && used.object.is_string() && !names.contains(text) && (names_known || contains(text, ":"))) {
        spec.problems.bad_value(used.path, text, rule + ", or a name from spec.communities");
      }
    }
  }
}

void relate_bgp_configuration(const std::string& name, const Relations& spec) {
  if (name != "default") {
    for (const char* field : {"nodeToNodeMeshEnabled", "asNumber", "serviceLoadBalancerIPs", "serviceExternalIPs",
                              "serviceClusterIPs", "nodeMeshPassword", "nodeMeshMaxRestartTime"}) {
      spec.refuse(field, "may be set only in the BGPConfiguration named default");
    }
  }
  if (spec.value("nodeToNodeMeshEnabled") == false) {
    for (const char* field : {"nodeMeshPassword", "nodeMeshMaxRestartTime"}) {
      spec.refuse(field, "must not be set while spec.nodeToNodeMeshEnabled is false");
    }
  }
  relate_communities(spec);
}

void relate_filter_rule(const Relations& rule) {
  rule.needs("cidr", "matchOperator");
  rule.needs("matchOperator", "cidr");
  rule.needs("prefixLength", "cidr");
  if (rule.value("action") == "Reject") {
    rule.refuse("operations", "may be set only where the action is Accept");
  }
  for (const Relations& operation : rule.items("operations")) {
    if (operation.object.is_object() && operation.object.size() != 1) {
      rule.problems.bad_value(operation.path, operation.object,
                              "must hold exactly one of addCommunity, prependASPath and setPriority");
    }
  }
}

/// How many route tables a {min, max} range holds, reporting one that runs backwards.
double count_route_tables(const Relations& range) {
  if (!range.value("min").is_number() || !range.value("max").is_number()) {
    return 0;
  }
  const double count = range.value("max").get<double>() - range.value("min").get<double>() + 1;
  if (count < 1) {
    range.refuse("min", "must not be greater than max");
  }
  return count;
}

void relate_felix(const std::string& name, const Relations& spec) {
  if (name == "default" || name.starts_with("node.")) {
    spec.refuse("nodeSelector", "must not be set in a FelixConfiguration named default or node.NAME");
  }
  spec.excludes("routeTableRange", "routeTableRanges");
  count_route_tables({spec.value("routeTableRange"), "spec.routeTableRange", spec.extent, spec.problems});
  double tables = 0;
  for (const Relations& range : spec.items("routeTableRanges")) {
    tables += count_route_tables(range);
  }
  if (tables > 65535) {
    spec.refuse("routeTableRanges", "must cover at most 65535 tables");
  }
}

}  // namespace

void check_relations(const Ref& ref, const Json& spec, Extent extent, Problems& problems) {
  const Relations relations{spec, "spec", extent, problems};
  const std::string_view kind = ref.kind->name;
  if (kind == "BGPPeer") {
    relate_peer(relations);
  } else if (kind == "BGPConfiguration") {
    relate_bgp_configuration(ref.name, relations);
  } else if (kind == "BGPFilter") {
    for (const char* direction : {"exportV4", "importV4", "exportV6", "importV6"}) {
      std::ranges::for_each(relations.items(direction), relate_filter_rule);
    }
  } else if (kind == "FelixConfiguration") {
    relate_felix(ref.name, relations);
  } else if (kind == "IPPool") {
    check_pool(spec, extent, problems);
  }
}

}  // namespace tortie
