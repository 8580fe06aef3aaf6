#include "calico/kinds/kinds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "calico/schema/text_rules.hpp"

namespace tortie {
namespace {

constexpr auto known_kinds = std::to_array<std::reference_wrapper<const Kind>>({
    kinds::node,
    kinds::bgp_peer,
    kinds::bgp_configuration,
    kinds::bgp_filter,
    kinds::felix_configuration,
    kinds::ip_pool,
    kinds::ip_reservation,
    kinds::calico_node_status,
    kinds::cluster_information,
    kinds::global_network_policy,
    kinds::global_network_set,
    kinds::host_endpoint,
    kinds::kube_controllers_configuration,
    kinds::staged_global_network_policy,
    kinds::tier,
    kinds::block_affinity,
    kinds::ipam_block,
    kinds::ipam_configuration,
    kinds::ipam_handle,
    kinds::network_policy,
    kinds::network_set,
    kinds::staged_kubernetes_network_policy,
    kinds::staged_network_policy,
});

/// Calico computes these from pods and namespaces.
constexpr std::array foreign_kinds{
    Kind{"Profile", "profiles", "pro pros"},
    Kind{"WorkloadEndpoint", "workloadendpoints", "wep weps"},
};

template <typename Kinds>
const Kind* find_kind(const Kinds& candidates, std::string_view text) {
  const std::string wanted = lower(text);
  const auto found = std::ranges::find_if(candidates, [&](const Kind& kind) {
    return wanted == lower(kind.name) || wanted == kind.plural ||
           std::ranges::count(split(kind.aliases, ' '), wanted) > 0;
  });
  return found == candidates.end() ? nullptr : &static_cast<const Kind&>(*found);
}

}  // namespace

std::span<const std::reference_wrapper<const Kind>> all_kinds() { return known_kinds; }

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

Json bare_definition(const Kind& kind, std::string_view name) {
  return {{"apiVersion", calico_api_version}, {"kind", kind.name}, {"metadata", {{"name", name}}}};
}

Json definition_of(const Kind& kind, std::string_view name, Json spec) {
  Json definition = bare_definition(kind, name);
  definition["spec"] = std::move(spec);
  return definition;
}

std::string Ref::label() const {
  return fmt::format("{} {}{}{}", kind->name, in_namespace, in_namespace.empty() ? "" : "/", name);
}

}  // namespace tortie
