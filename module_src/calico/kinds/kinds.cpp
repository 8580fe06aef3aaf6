#include "calico/kinds/kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calico/schema/text_rules.hpp"

namespace tortie {
namespace {

constexpr Kind writable_kind(std::string_view name, std::string_view plural, std::string_view aliases) {
  return {.name = name, .plural = plural, .aliases = aliases, .writable = true};
}

constexpr Kind namespaced_kind(std::string_view name, std::string_view plural, std::string_view aliases) {
  return {.name = name, .plural = plural, .aliases = aliases, .namespaced = true};
}

constexpr std::array known_kinds{
    writable_kind("Node", "nodes", "no nos"),
    writable_kind("BGPPeer", "bgppeers", "bgpp bgpps bp bps"),
    writable_kind("BGPConfiguration", "bgpconfigurations", "bgpconfig bgpconfigs"),
    writable_kind("BGPFilter", "bgpfilters", "bgpf bgpfs bf bfs"),
    writable_kind("FelixConfiguration", "felixconfigurations", "felixconfig felixconfigs"),
    writable_kind("IPPool", "ippools", "ipp ipps pool pools"),
    writable_kind("IPReservation", "ipreservations", "reservation reservations"),
    Kind{"CalicoNodeStatus", "caliconodestatuses", ""},
    Kind{"ClusterInformation", "clusterinformations", "clusterinfo clusterinfos"},
    Kind{"GlobalNetworkPolicy", "globalnetworkpolicies", "gnp gnps"},
    Kind{"GlobalNetworkSet", "globalnetworksets", "gnetsets gns"},
    Kind{"HostEndpoint", "hostendpoints", "hep heps"},
    Kind{"KubeControllersConfiguration", "kubecontrollersconfigurations",
         "kubecontrollersconfig kubecontrollersconfigs kcc kccs"},
    Kind{"StagedGlobalNetworkPolicy", "stagedglobalnetworkpolicies", "sgnp sgnps"},
    Kind{"Tier", "tiers", ""},
    Kind{"BlockAffinity", "blockaffinities", ""},
    Kind{"IPAMBlock", "ipamblocks", ""},
    Kind{"IPAMConfiguration", "ipamconfigurations", "ipamconfig ipamconfigs"},
    Kind{"IPAMHandle", "ipamhandles", ""},
    namespaced_kind("NetworkPolicy", "networkpolicies", "policy policies np pol pols"),
    namespaced_kind("NetworkSet", "networksets", "netsets"),
    namespaced_kind("StagedKubernetesNetworkPolicy", "stagedkubernetesnetworkpolicies",
                    "stagedkubernetespolicy stagedkubernetespolicies sknp skpol skpols"),
    namespaced_kind("StagedNetworkPolicy", "stagednetworkpolicies", "stagedpolicy stagedpolicies snp spol spols"),
};

/// Calico computes these from pods and namespaces.
constexpr std::array foreign_kinds{
    Kind{"Profile", "profiles", "pro pros"},
    Kind{"WorkloadEndpoint", "workloadendpoints", "wep weps"},
};

const Kind* find_kind(std::span<const Kind> kinds, std::string_view text) {
  const std::string wanted = lower(text);
  const auto found = std::ranges::find_if(kinds, [&](const Kind& kind) {
    return wanted == lower(kind.name) || wanted == kind.plural ||
           std::ranges::count(split(kind.aliases, ' '), wanted) > 0;
  });
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Kind> all_kinds() { return known_kinds; }

const Kind& kind_named(std::string_view text) {
  for (const Kind& kind : known_kinds) {
    if (kind.name == text) {
      return kind;
    }
  }
  if (const Kind* kind = find_kind(known_kinds, text)) {
    return *kind;
  }
  if (const Kind* kind = find_kind(foreign_kinds, text)) {
    throw Error(ErrorKind::unsupported,
                fmt::format("{} is not stored as an ordinary Calico resource. Use calicoctl for it.", kind->name));
  }
  Strings names;
  for (const Kind& kind : known_kinds) {
    names.emplace_back(kind.name);
  }
  const std::string hint = did_you_mean(text, names);
  throw Error(ErrorKind::invalid_argument,
              fmt::format("{} is not a kind of Calico resource.{}", quote(text),
                          hint.empty() ? " The kinds are " + join(names, ", ") + "." : hint));
}

bool is_valid_name(std::string_view name) { return text_rule::object_name(name).empty(); }

std::string Ref::label() const {
  return fmt::format("{} {}{}{}", kind->name, in_namespace, in_namespace.empty() ? "" : "/", name);
}

}  // namespace tortie
