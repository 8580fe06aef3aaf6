#include <array>
#include <set>

#include "calico/change.hpp"
#include "calico/kinds/rules.hpp"

namespace tortie {
namespace {

/// The CRD lists these, and calicoctl refuses them.
std::string controllers_log_level(std::string_view text) {
  return text == "None" || text == "Panic" ? "must be one of Debug, Info, Warning, Error, Fatal" : "";
}

}  // namespace

namespace row {
namespace {

constexpr std::array endpoint_template{
    text("generateName", text_rule::name).longest(253).required(),
    address("interfaceCIDRs", text_rule::address).set(),
    text("interfacePattern", text_rule::regexp).since(31),
    text_map("labels", text_rule::label_key, text_rule::label_value).omit_zero(),
    text_map("annotations", text_rule::annotation_key).omit_zero().since(33),
    text("nodeSelector", text_rule::selector),
};

constexpr std::array automatic_endpoints{
    choice("autoCreate", enabled_or_disabled),
    choice("createDefaultHostEndpoint", enabled_or_disabled).since(30),
    object("templates", endpoint_template).list().since(30),
};

constexpr std::array node_controller{
    duration("reconcilerPeriod"),
    choice("syncLabels", enabled_or_disabled),
    object("hostEndpoint", automatic_endpoints),
    duration("leakGracePeriod"),
};

constexpr std::array periodic_controller{duration("reconcilerPeriod")};
constexpr std::array load_balancer_controller{
    choice("assignIPs", "AllServices RequestedServicesOnly").by_default("AllServices")};
constexpr std::array policy_migration_controller{choice("enabled", enabled_or_disabled).by_default("Enabled")};
constexpr std::array migration_controller{choice("policyNameMigrator", enabled_or_disabled).by_default("Enabled")};

// A controller runs if its dict is there, even an empty one.
constexpr std::array controllers{
    object("node", node_controller),
    object("policy", periodic_controller),
    object("workloadEndpoint", periodic_controller),
    object("serviceAccount", periodic_controller),
    object("namespace", periodic_controller),
    object("loadBalancer", load_balancer_controller).since(30),
    object("policyMigration", policy_migration_controller).since(32).until(32),
    object("migration", migration_controller).since(33),
};

constexpr std::array kube_controllers_configuration{
    choice("logSeverityScreen", log_levels_before_trace).until(29),
    choice("logSeverityScreen", log_levels).since(30).until(31),
    choice("logSeverityScreen", "None Debug Info Warning Error Fatal Panic")
        .with(&Field::rule, TextRule{controllers_log_level})
        .since(32),
    choice("healthChecks", enabled_or_disabled).until(31),
    choice("healthChecks", enabled_or_disabled).by_default("Enabled").since(32),
    duration("etcdV3CompactionPeriod"),
    integer("prometheusMetricsPort").until(31),
    integer("prometheusMetricsPort").between(0, 65535).since(32),
    integer("debugProfilePort").between(-2147483648, 2147483647).until(31),
    integer("debugProfilePort").between(0, 65535).since(32),
    object("controllers", controllers).imply_zero(),
};

}  // namespace
}  // namespace row

namespace {

/// As validateAndFillDefaults, and the CRD's defaults within each controller.
void add_controller_defaults(Json& spec) {
  spec.emplace("prometheusMetricsPort", 9094);
  for (const Field& controller : row::controllers) {
    if (!dig(spec, {"controllers", controller.name}).is_object()) {
      continue;
    }
    Json& settings = spec["controllers"][controller.name];
    for (const Field& field : controller.members) {
      if (!field.schema_default.empty()) {
        settings.emplace(field.name, field.schema_default);
      }
    }
    if (controller.name == "node") {
      settings.emplace("leakGracePeriod", "15m0s");
    }
  }
}

void relate_controllers(const std::string& name, const Relations& spec) {
  if (name != "default") {
    spec.problems.bad_value(ProblemCode::bad_value, "metadata.name", name, "must be default: Calico reads no other");
  }
  std::set<Json> names;
  for (const Relations& each : spec.member("controllers").member("node").member("hostEndpoint").items("templates")) {
    if (!names.insert(each.value("generateName")).second) {
      each.refuse("generateName", "is the name of an earlier template");
    }
    if (each.object.is_object() && !each.has("interfaceCIDRs") && !each.has("interfacePattern")) {
      spec.problems.add(ProblemCode::required, member_path(each.path, "interfaceCIDRs"),
                        "or interfacePattern is required");
    }
  }
}

void check_label_syncing(const Change& change, const Json& /*desired*/, Problems& problems) {
  const Json& syncing = dig(change.patch, {"spec", "controllers", "node", "syncLabels"});
  if (change.is_for_kubernetes && syncing == "Disabled") {
    problems.bad_value(ProblemCode::bad_value, "spec.controllers.node.syncLabels", syncing,
                       "must be Enabled with the Kubernetes datastore, where a Node has Kubernetes' labels anyway");
  }
}

constexpr WriteRules kube_controllers_rules{
    .fields = row::kube_controllers_configuration,
    // It can give every node a host endpoint.
    .rank = ranks::host_endpoint,
    .write_defaults = add_controller_defaults,
    .check_fields = relate_controllers,
    .check_outcome = check_label_syncing,
    .is_policy = true,
};

}  // namespace

constinit const Kind kinds::kube_controllers_configuration{
    .name = "KubeControllersConfiguration",
    .plural = "kubecontrollersconfigurations",
    .aliases = "kubecontrollersconfig kubecontrollersconfigs kcc kccs",
    .rules = &kube_controllers_rules,
};

}  // namespace tortie
