#include "inventory/peerings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "calico/schema/text_rules.hpp"

namespace tortie {
namespace {

constexpr std::string_view reflector_label = "i-am-a-route-reflector";

Wanted selector_peering(const std::string& name, const std::string& nodes, const std::string& peers) {
  return {definition_of(kinds::bgp_peer, name, {{"nodeSelector", nodes}, {"peerSelector", peers}})};
}

/// Selectors have no escapes, so only a label's own characters may go into one.
const std::string& checked_id(const InventoryHost& host, std::string_view variable, const std::string& id) {
  if (const std::string rule = text_rule::label_value(id); !rule.empty()) {
    throw Error(ErrorKind::invalid_argument, fmt::format("Host {}: {} is {}. It becomes a label value, so it {}.",
                                                         quote(host.name), variable, quote(id), rule));
  }
  return id;
}

std::string group_selector(const std::set<std::string>& groups) {
  const std::string listed = join(Strings(groups.begin(), groups.end()), "', '");
  return groups.size() == 1 ? fmt::format("calico-group-id == '{}'", listed)
                            : fmt::format("calico-group-id in {{'{}'}}", listed);
}

/// Kubespray asks only the first control plane host, which can leave a node of no served group without any peer.
bool needs_catch_all(const std::vector<InventoryHost>& hosts, const std::set<std::string>& served) {
  return std::ranges::any_of(hosts, [&](const InventoryHost& host) {
    return (host.first_control_plane && (host.rr_id.empty() || host.group_id.empty())) ||
           (!host.reflector && !served.contains(host.group_id));
  });
}

/// One item of a host's `peers`.
class RouterEntry {
 public:
  RouterEntry(const InventoryHost& host, size_t index)
      : host_(host), given_(host.peers[index]), where_(fmt::format("Host {}: peers[{}]", quote(host.name), index)) {
    if (text("router_id").empty() || text("as").empty()) {
      throw Error(ErrorKind::invalid_argument, where_ + " must be a dict with both router_id and as.");
    }
    if (!fields().is_null() && !fields().is_object()) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("{}.spec is {}, and must be a dict.", where_, type_word(fields())));
    }
  }

  [[nodiscard]] bool global() const { return text("scope") == "global"; }

  /// One BGPPeer serves all the nodes of its selector, whichever hosts have the item.
  [[nodiscard]] bool selects_nodes() const { return !text_at(fields(), {"nodeSelector"}).empty(); }

  [[nodiscard]] Wanted peering(Journal& journal) const {
    const bool own = !global() && !selects_nodes();
    Json spec = {{"peerIP", text("router_id")}, {"asNumber", given_.at("as")}};
    if (const std::string source = text("sourceaddress"); !source.empty() || own) {
      spec["sourceAddress"] = source.empty() ? "UseNodeIP" : source;
    }
    if (const Json& filters = dig(given_, {"filters"}); !filters.empty()) {
      spec["filters"] = filters;
    }
    if (const std::string allowed = text("numallowedlocalasnumbers");
        !allowed.empty() && parse_integer(allowed).value_or(1) > 0) {
      spec["numAllowedLocalASNumbers"] = given_.at("numallowedlocalasnumbers");
    }
    if (own) {
      spec["node"] = host_.node;
    }
    if (const Json& password = dig(given_, {"password"}); !password.is_null() && password != "") {
      put_password(spec, password, journal);
    }
    for (const auto& [field, value] : fields().items()) {
      if (lower(field) == "password" && !value.is_null()) {
        put_password(spec, value, journal);
      } else {
        spec[field] = value;
      }
    }
    return {definition_of(kinds::bgp_peer, name(), spec), own ? &host_ : nullptr};
  }

  void warn_of_unknown_keys(Journal& journal) const {
    static const Strings known = {
        "router_id", "as", "name", "scope", "sourceaddress", "filters", "numallowedlocalasnumbers", "password", "spec"};
    for (const auto& [key, value] : given_.items()) {
      if (std::ranges::find(known, key) == known.end()) {
        journal.warn(fmt::format("The key {} in peers is ignored.{}", quote(key), did_you_mean(key, known)));
      }
    }
  }

 private:
  [[nodiscard]] const Json& fields() const { return dig(given_, {"spec"}); }

  /// Anything but a reference may be the password itself, and must reach no definition, which errors and diffs quote.
  void put_password(Json& spec, const Json& password, Journal& journal) const {
    if (const Json& reference = dig(password, {"secretKeyRef"}); reference.is_object()) {
      spec["password"] = {{"secretKeyRef", reference}};
      return;
    }
    journal.warn(fmt::format(
        "The password of router {} in peers is not written: Calico reads a password only from a Secret. Put it in one "
        "in calico-node's namespace, and set password: {{secretKeyRef: {{name: NAME, key: KEY}}}}.",
        quote(text("router_id"))));
  }

  [[nodiscard]] std::string text(std::string_view key) const {
    return variable_text(dig(given_, {key}), fmt::format("{}.{}", where_, key));
  }

  /// Kubespray's name, so that a peer of its making is corrected in place.
  [[nodiscard]] std::string name() const {
    std::string suffix = text("name");
    if (suffix.empty()) {
      suffix = lower(text("router_id"));
      std::ranges::replace(suffix, ':', '-');
    }
    const std::string& owner = is_valid_name(host_.name) ? host_.name : host_.node;
    return fmt::format("{}-{}", global() ? "global" : (selects_nodes() ? "router" : owner), suffix);
  }

  const InventoryHost& host_;
  const Json& given_;
  std::string where_;
};

std::vector<RouterEntry> router_entries(const InventoryHost& host, bool lenient, Journal& journal) {
  // Kubespray takes an empty text or dict for no peers.
  if (host.peers.is_null() || (lenient && (host.peers == "" || host.peers == Json::object()))) {
    return {};
  }
  if (!host.peers.is_array()) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("Host {}: peers is {}, and must be a list.", quote(host.name), type_word(host.peers)));
  }
  std::vector<RouterEntry> entries;
  entries.reserve(host.peers.size());
  for (size_t index = 0; index < host.peers.size(); ++index) {
    const Json& scope = dig(host.peers[index], {"scope"});
    // To Kubespray, a scope that is there but empty is an unknown one.
    const bool has_scope = lenient ? host.peers[index].contains("scope") : !scope.is_null() && scope != "";
    if (has_scope && scope != "node" && scope != "global") {
      refuse_or_warn(fmt::format("Host {}: peers[{}].scope is {}, and must be node or global.", quote(host.name), index,
                                 quote(scope.is_string() ? scope.get<std::string>() : to_text(scope))),
                     lenient ? "That item is left out." : "", journal);
    } else if (!lenient || scope != "global" || host.first_control_plane || host.peers[index].contains("as")) {
      entries.emplace_back(host, index);
    }
  }
  return entries;
}

}  // namespace

void refuse_or_warn(const std::string& problem, std::string_view instead, Journal& journal) {
  if (instead.empty()) {
    throw Error(ErrorKind::invalid_argument, problem);
  }
  journal.warn(fmt::format("{} {}", problem, instead));
}

std::vector<Wanted> reflector_peerings(const std::vector<InventoryHost>& hosts, std::optional<bool> catch_all) {
  std::vector<Wanted> wanted;
  std::map<std::string, std::set<std::string>> groups_of_rr_id;
  std::set<std::string> served;
  for (const InventoryHost& host : hosts) {
    if (host.group_id.empty()) {
      continue;
    }
    Json node = definition_of(kinds::node, host.node, Json::object());
    node["metadata"]["labels"]["calico-group-id"] = checked_id(host, "calico_group_id", host.group_id);
    wanted.push_back({node, &host, &kinds::node});
    if (host.reflector && !host.rr_id.empty()) {
      groups_of_rr_id[checked_id(host, "calico_rr_id", host.rr_id)].insert(host.group_id);
      served.insert(host.group_id);
    }
  }
  if (std::ranges::none_of(hosts, &InventoryHost::reflector)) {
    return wanted;
  }
  for (const auto& [rr_id, groups] : groups_of_rr_id) {
    wanted.push_back(
        selector_peering(rr_id + "-to-node", group_selector(groups), fmt::format("calico-rr-id == '{}'", rr_id)));
  }
  const std::string reflectors = fmt::format("has({})", reflector_label);
  if (catch_all.value_or(needs_catch_all(hosts, served))) {
    wanted.push_back(selector_peering("peer-to-rrs", "!" + reflectors, reflectors));
  }
  wanted.push_back(selector_peering("rr-mesh", reflectors, reflectors));
  return wanted;
}

std::vector<Wanted> router_peerings(const std::vector<InventoryHost>& hosts, bool lenient, Journal& journal) {
  const bool reflectors = std::ranges::any_of(hosts, &InventoryHost::reflector);
  std::vector<Wanted> wanted;
  std::set<std::string> global_names;
  std::set<std::string> global_names_elsewhere;
  for (const InventoryHost& host : hosts) {
    if (!host.peer_with_router) {
      continue;
    }
    if (!host.local_as.is_null() && reflectors && !host.as_with_reflectors) {
      journal.warn(
          "local_as is ignored in an inventory with route reflectors, as it is by Kubespray. To give the nodes that AS "
          "number all the same, name the variable calico_peering_local_as.");
    } else if (!host.local_as.is_null()) {
      wanted.push_back(
          {definition_of(kinds::node, host.node, {{"bgp", {{"asNumber", host.local_as}}}}), &host, &kinds::node});
    }
    for (const RouterEntry& entry : router_entries(host, lenient, journal)) {
      entry.warn_of_unknown_keys(journal);
      Wanted peering = entry.peering(journal);
      const bool first_decides = entry.global() && !entry.selects_nodes();
      if (first_decides) {
        (host.first_control_plane ? global_names : global_names_elsewhere).insert(peering.name());
      }
      if (!first_decides || host.first_control_plane) {
        wanted.push_back(std::move(peering));
      }
    }
  }
  for (const std::string& name : global_names_elsewhere) {
    if (!global_names.contains(name)) {
      journal.warn(fmt::format("BGPPeer {} is ignored: global peers come from the first control plane host's peers.",
                               quote(name)));
    }
  }
  return wanted;
}

std::vector<Wanted> reflector_nodes(const std::vector<InventoryHost>& hosts) {
  std::vector<Wanted> wanted;
  for (const InventoryHost& host : hosts) {
    if (!host.reflector) {
      continue;
    }
    Json node = definition_of(kinds::node, host.node, Json::object());
    node["metadata"]["labels"][reflector_label] = "true";
    if (!host.rr_id.empty()) {
      node["metadata"]["labels"]["calico-rr-id"] = checked_id(host, "calico_rr_id", host.rr_id);
    }
    if (!host.cluster_id.empty()) {
      node["spec"]["bgp"]["routeReflectorClusterID"] = host.cluster_id;
    }
    wanted.push_back({node, &host, &kinds::node});
  }
  return wanted;
}

}  // namespace tortie
