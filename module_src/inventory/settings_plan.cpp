#include "inventory/settings_plan.hpp"

#include <fmt/format.h>

#include "calico/resource.hpp"
#include "calico/values/address.hpp"
#include "inventory/value.hpp"

namespace tortie {
namespace {

Json planned_pool(Json definition, const std::optional<Json>& stored, const Strings& pod_subnets, Journal& journal) {
  const std::string name = text_at(definition, {"metadata", "name"});
  if (stored) {
    const std::string kept = variable_text(dig(*stored, {"spec", "blockSize"}), "The stored blockSize");
    const std::string asked = variable_text(dig(definition, {"spec", "blockSize"}), "blockSize");
    if (!asked.empty() && asked != kept) {
      journal.warn(fmt::format("IPPool {} keeps its blockSize of {}, which can't change; the inventory says {}.", name,
                               kept, quote(asked)));
      definition["spec"].erase("blockSize");
    }
    return definition;
  }
  // A malformed CIDR is left to the validation of the write.
  const auto cidr = parse_network(text_at(definition, {"spec", "cidr"}));
  for (const std::string& text : pod_subnets) {
    const auto subnet = parse_network(text);
    if (!subnet) {
      throw Error(ErrorKind::invalid_argument, fmt::format("The pod subnet {} is not a CIDR.", quote(text)));
    }
    if (cidr && cidr->address.family == subnet->address.family && !subnet->masked().contains(*cidr)) {
      throw Error(ErrorKind::invalid_argument,
                  fmt::format("IPPool {0}: {1} is not inside the pod subnet {2}. Check calico_pool_cidr{3} and "
                              "kube_pods_subnet{3}.",
                              name, cidr->text(), subnet->text(), cidr->address.family == 6 ? "_ipv6" : ""));
    }
  }
  return definition;
}

Json planned_bgp_configuration(Json definition, const std::optional<Json>& stored) {
  const auto mentions_mesh = [](const Json& object) {
    return !dig(object, {"spec", "nodeToNodeMeshEnabled"}).is_null();
  };
  if (!mentions_mesh(definition) && !(stored && mentions_mesh(*stored))) {
    definition["spec"]["nodeToNodeMeshEnabled"] = true;
  }
  return definition;
}

}  // namespace

std::optional<Json> stored_settings(Datastore* store, const Ref& ref) {
  const auto found = store == nullptr || !is_valid_name(ref.name) ? std::nullopt : store->get(ref);
  return found ? std::make_optional(as_shown(*ref.kind, found->resource)) : std::nullopt;
}

Json fit_settings(Json definition, const std::optional<Json>& stored, const Strings& pod_subnets, Journal& journal) {
  const Kind* kind = &kind_named(text_at(definition, {"kind"}));
  if (kind == &kinds::ip_pool) {
    return planned_pool(std::move(definition), stored, pod_subnets, journal);
  }
  return kind == &kinds::bgp_configuration ? planned_bgp_configuration(std::move(definition), stored) : definition;
}

}  // namespace tortie
