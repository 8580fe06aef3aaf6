#include "calico/resource.hpp"

#include <algorithm>

#include "calico/schema/normalise.hpp"
#include "calico/values/address.hpp"

namespace tortie {
namespace {

/// As convertIpPoolFromStorage.
void add_pool_defaults(Json& spec) {
  if (const auto network = parse_network(text_at(spec, {"cidr"}))) {
    spec.emplace("blockSize", network->address.family == 4 ? 26 : 122);
  }
  spec.emplace("allowedUses", Json::array({"Workload", "Tunnel"}));
  spec.emplace("assignmentMode", "Automatic");
  spec.emplace("ipipMode", "Never");
  spec.emplace("nodeSelector", "all()");
  spec.emplace("vxlanMode", "Never");
}

/// As clientv3's setDefaults, in which the deprecated switch overrides the two fields that replaced it.
void add_felix_defaults(Json& spec) {
  spec.emplace("floatingIPs", "Disabled");
  spec.emplace("bpfConnectTimeLoadBalancing", "TCP");
  spec.emplace("bpfHostNetworkedNATWithoutCTLB", "Enabled");
  if (const Json& deprecated = dig(spec, {"bpfConnectTimeLoadBalancingEnabled"}); deprecated.is_boolean()) {
    spec["bpfConnectTimeLoadBalancing"] = deprecated == true ? "Enabled" : "Disabled";
    spec["bpfHostNetworkedNATWithoutCTLB"] = "Disabled";
  }
}

Json normalised_spec(const Kind& kind, Json spec, Addresses addresses) {
  if (spec.is_null()) {
    spec = Json::object();
  }
  normalise_members(spec_fields(kind.name), spec, addresses);
  if (kind.name == "IPPool" && spec.is_object()) {
    add_pool_defaults(spec);
  }
  return spec;
}

Json defaulted_spec(const Kind& kind, Json spec, Addresses addresses) {
  spec = normalised_spec(kind, std::move(spec), addresses);
  if (kind.name == "FelixConfiguration" && spec.is_object()) {
    add_felix_defaults(spec);
  }
  return spec;
}

}  // namespace

Json as_shown(const Kind& kind, Json resource) {
  if (kind.writable && resource.is_object()) {
    resource["spec"] = normalised_spec(kind, std::move(resource["spec"]), Addresses::as_typed);
  }
  return resource;
}

Json as_written(const Kind& kind, Json spec) {
  return defaulted_spec(kind, std::move(spec), kind.name == "IPPool" ? Addresses::canonical : Addresses::as_typed);
}

Json comparable(const Kind& kind, const Json& resource) {
  Json metadata = Json::object();
  for (const char* key : {"name", "namespace", "labels", "annotations"}) {
    if (const Json& value = dig(resource, {"metadata", key}); !value.empty()) {
      metadata[key] = value;
    }
  }
  Json result = Json::object();
  result["apiVersion"] = calico_api_version;
  result["kind"] = kind.name;
  result["metadata"] = std::move(metadata);
  result["spec"] = defaulted_spec(kind, dig(resource, {"spec"}), Addresses::canonical);
  return result;
}

Json schema_defaults(const Kind& kind) {
  if (kind.name == "BGPConfiguration") {
    return {{"logSeverityScreen", "Info"}, {"serviceLoadBalancerAggregation", "Enabled"}};
  }
  if (kind.name == "FelixConfiguration") {
    return {{"nftablesMode", "Auto"}};
  }
  return Json::object();
}

Json stored_schema_defaults(const Kind& kind, const Json& resource) {
  Json defaults = schema_defaults(kind);
  std::erase_if(defaults.get_ref<Json::object_t&>(), [&](const auto& entry) {
    return dig(resource, {"spec", entry.first}) != entry.second;
  });
  return defaults;
}

bool has_defaulted_fields(const Kind& kind, const Json& resource) {
  const Json defaults = schema_defaults(kind);
  return std::ranges::none_of(defaults.get_ref<const Json::object_t&>(), [&](const auto& entry) {
    return dig(resource, {"spec", entry.first}).is_null();
  });
}

}  // namespace tortie
