#include "inventory/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"

namespace tortie {
namespace {

/// A cluster's setting that preflight can be given a value of its own for.
constexpr Setting checked(std::string_view key, std::string_view variables, std::string_view fallback,
                          std::string_view checked_as) {
  return {.key = key, .variables = variables, .fallback = fallback, .checked_as = checked_as};
}

constexpr Scope cluster_wide = Scope::cluster;

}  // namespace

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> settings = {
      // The pools.
      checked("ipv4_stack", "calico_config_ipv4_stack ipv4_stack", "true", "calico_preflight_ipv4_stack"),
      {"ipv6_stack", cluster_wide, "calico_config_ipv6_stack ipv6_stack enable_dual_stack_networks", "false",
       "ipv6_stack", "calico_preflight_ipv6_stack"},
      checked("pool_name", "calico_config_pool_name calico_pool_name", R"("default-pool")",
              "calico_preflight_pool_name"),
      checked("pods_subnet", "calico_config_pods_subnet kube_pods_subnet", R"("10.233.64.0/18")",
              "calico_preflight_pods_subnet"),
      checked("pool_cidr", "calico_config_pool_cidr calico_pool_cidr", "null", "calico_preflight_pool_cidr"),
      checked("pool_blocksize", "calico_config_pool_blocksize calico_pool_blocksize", "26",
              "calico_preflight_pool_blocksize"),
      checked("ipip_mode", "calico_config_ipip_mode calico_ipip_mode", R"("Never")", "calico_preflight_ipip_mode"),
      checked("vxlan_mode", "calico_config_vxlan_mode calico_vxlan_mode", R"("Always")", "calico_preflight_vxlan_mode"),
      {"nat_outgoing", cluster_wide, "calico_config_nat_outgoing nat_outgoing", "true"},
      checked("pods_subnet_ipv6", "calico_config_pods_subnet_ipv6 kube_pods_subnet_ipv6",
              R"("fd85:ee78:d8a6:8607::1:0000/112")", "calico_preflight_pods_subnet_ipv6"),
      checked("pool_cidr_ipv6", "calico_config_pool_cidr_ipv6 calico_pool_cidr_ipv6", "null",
              "calico_preflight_pool_cidr_ipv6"),
      checked("pool_blocksize_ipv6", "calico_config_pool_blocksize_ipv6 calico_pool_blocksize_ipv6", "122",
              "calico_preflight_pool_blocksize_ipv6"),
      checked("ipip_mode_ipv6", "calico_config_ipip_mode_ipv6 calico_ipip_mode_ipv6", R"("Never")",
              "calico_preflight_ipip_mode_ipv6"),
      checked("vxlan_mode_ipv6", "calico_config_vxlan_mode_ipv6 calico_vxlan_mode_ipv6", R"("Always")",
              "calico_preflight_vxlan_mode_ipv6"),
      {"nat_outgoing_ipv6", cluster_wide, "calico_config_nat_outgoing_ipv6 nat_outgoing_ipv6", "false"},
      {"pools", cluster_wide, "calico_config_pools"},

      // Felix.
      {"felix_fields", cluster_wide, "calico_config_felix"},
      {"felix_reporting_interval", cluster_wide,
       "calico_config_felix_reporting_interval calico_felix_reporting_interval", R"("0s")"},
      {"felix_log_severity", cluster_wide, "calico_config_felix_log_severity calico_felix_log_severity_screen",
       R"("Info")"},
      {"felix_floating_ips", cluster_wide, "calico_config_felix_floating_ips calico_felix_floating_ips",
       R"("Disabled")"},
      {"feature_detect_override", cluster_wide, "calico_config_feature_detect_override calico_feature_detect_override",
       R"("")"},
      {"bpf_enabled", cluster_wide, "calico_config_bpf_enabled calico_bpf_enabled", "false"},
      {"bpf_log_level", cluster_wide, "calico_config_bpf_log_level calico_bpf_log_level", R"("")"},
      {"bpf_service_mode", cluster_wide, "calico_config_bpf_service_mode calico_bpf_service_mode", R"("Tunnel")"},
      {"wireguard_enabled", cluster_wide, "calico_config_wireguard_enabled calico_wireguard_enabled", "false"},

      // BGP's settings.
      checked("network_backend", "calico_network_backend", R"("vxlan")", "calico_preflight_network_backend"),
      {"bgp_fields", cluster_wide, "calico_config_bgp"},
      {"as_number", cluster_wide, "calico_config_as_number global_as_num", "64512"},
      {"no_as_number", cluster_wide, "calico_config_no_as_number calico_no_global_as_num", "false"},
      {"bgp_listen_port", cluster_wide, "calico_config_bgp_listen_port calico_bgp_listen_port", "179"},
      {"advertise_cluster_ips", cluster_wide, "calico_config_advertise_cluster_ips calico_advertise_cluster_ips",
       "false"},
      {"service_subnet", cluster_wide, "calico_config_service_subnet kube_service_addresses", R"("10.233.0.0/18")"},
      {"service_subnet_ipv6", cluster_wide, "calico_config_service_subnet_ipv6 kube_service_addresses_ipv6",
       R"("fd85:ee78:d8a6:8607::1000/116")"},
      {"service_external_ips", cluster_wide,
       "calico_config_service_external_ips calico_advertise_service_external_ips"},
      {"service_loadbalancer_ips", cluster_wide,
       "calico_config_service_loadbalancer_ips calico_advertise_service_loadbalancer_ips"},
      {"remove_unwanted", cluster_wide, "calico_config_remove_unwanted", "true"},
      {"config_timeout", Scope::run, "calico_config_timeout"},

      // Peerings.
      checked("with_reflectors", "calico_peering_with_reflectors peer_with_calico_rr", "null",
              "calico_preflight_peer_with_reflectors"),
      {"catch_all", cluster_wide, "calico_peering_catch_all", R"("auto")"},
      {"mesh", cluster_wide, "calico_peering_mesh", R"("auto")"},
      checked("plain_mesh", "nodeToNodeMeshEnabled", "true", "calico_preflight_mesh_enabled"),
      {"node_name", Scope::host, "kube_override_hostname"},
      {"group_id", Scope::host, "calico_peering_group_id calico_group_id"},
      {"rr_id", Scope::host, "calico_peering_rr_id calico_route_reflector_id calico_rr_id"},
      {"with_routers", Scope::host, "calico_peering_with_routers peer_with_router", "false", "",
       "calico_preflight_peer_with_routers"},
      {"local_as", Scope::host, "calico_peering_local_as local_as"},
      {"peers", Scope::host, "calico_peering_peers peers"},
      {"peering_hosts", Scope::run, "calico_peering_hosts"},
      {"prune", Scope::run, "calico_peering_prune", "false"},
      {"peering_wait_timeout", Scope::run, "calico_peering_wait_timeout", "0"},
      {"peering_timeout", Scope::run, "calico_peering_timeout"},

      // Reflectors.
      {"reflector_state", Scope::host, "calico_route_reflector_state", R"("present")"},
      {"cluster_id", Scope::host, "calico_route_reflector_cluster_id cluster_id"},
      {"reflector_id", Scope::host, "calico_route_reflector_id calico_peering_rr_id calico_rr_id"},
      {"reflector_node_name", Scope::host, "calico_route_reflector_node_name kube_override_hostname"},
      {"reflector_labels", Scope::run, "calico_route_reflector_labels"},
      {"reflector_timeout", Scope::run, "calico_route_reflector_timeout", "300"},
      {"legacy_unit", Scope::run, "calico_route_reflector_legacy_unit", R"("/etc/systemd/system/calico-rr.service")"},
      {"legacy_environment", Scope::run, "calico_route_reflector_legacy_environment", R"("/etc/calico/calico-rr.env")"},

      // Preflight and the wait.
      {"preflight_skip", Scope::run, "calico_preflight_skip ignore_assert_errors", "false"},
      {"preflight_warn_only", Scope::run, "calico_preflight_warn_only"},
      {"preflight_fail_when_unreachable", Scope::run, "calico_preflight_fail_when_unreachable", "false"},
      {"preflight_timeout", Scope::run, "calico_preflight_timeout", "8"},
      checked("minimum_version", "calico_min_version_required", R"("3.27.0")", "calico_preflight_minimum_version"),
      checked("typha_enabled", "typha_enabled", "false", "calico_preflight_typha_enabled"),
      checked("apiserver_enabled", "calico_apiserver_enabled", "false", "calico_preflight_apiserver_enabled"),
      {"own_names", Scope::run, "calico_common_own_names"},
      {"calico_version", cluster_wide, "calico_version"},
      {"version_checksums", cluster_wide, "calico_crds_checksums calico_crds_archive_checksums"},
      {"retired_ipip", cluster_wide, "ipip"},
      {"retired_ipip_mode", cluster_wide, "ipip_mode"},
      {"retired_autoallocate", cluster_wide, "calcio_ipam_autoallocateblocks"},
      {"wait_timeout", Scope::run, "calico_datastore_wait_timeout", "60"},
      {"wait_require", Scope::run, "calico_datastore_wait_require", R"("any")"},

      // The gate, the doctor and the migrations.
      {"check_backend", Scope::batch, "calico_bgp_check_network_backend calico_network_backend", R"("vxlan")"},
      {"check_node_name", Scope::batch, "calico_bgp_check_node_name kube_override_hostname"},
      {"check_socket_dir", Scope::batch, "calico_bgp_check_socket_dir"},
      {"check_wait_for", Scope::batch, "calico_bgp_check_wait_for", R"("any")"},
      {"check_timeout", Scope::batch, "calico_bgp_check_timeout", "120"},
      {"check_ignore_peers", Scope::batch, "calico_bgp_check_ignore_peers"},
      {"check_max_listed", Scope::batch, "calico_bgp_check_max_listed"},
      {"check_kubeconfig", Scope::run, "calico_bgp_check_kubeconfig", R"("auto")"},
      {"cluster_name", Scope::run, "cluster_name"},
      {"doctor_markdown", Scope::run, "calico_doctor_markdown"},
      {"doctor_fail_on", Scope::run, "calico_doctor_fail_on", R"("never")"},
      {"doctor_certificate_days", Scope::run, "calico_doctor_certificate_days", "30"},
      {"doctor_timeout", Scope::run, "calico_doctor_timeout", "10"},
      {"migration_to", Scope::run, "calico_migration_to"},
      {"migration_timeout", Scope::run, "calico_migration_timeout", "120"},
      {"migration_pause", Scope::run, "calico_migration_pause", "5"},
      {"migration_ignore_peers", Scope::run, "calico_migration_ignore_peers"},
      {"migration_preview", Scope::run, "calico_migration_preview"},
      {"migration_remove_labels", Scope::run, "calico_migration_remove_labels"},
      {"own_with_reflectors", Scope::batch, "peer_with_calico_rr", "false"},

      // Removing a node, and moving to another pool.
      {"export_dest", Scope::run, "calico_export_dest"},
      {"export_selector", Scope::run, "calico_export_selector"},
      {"export_timeout", Scope::run, "calico_export_timeout", "300"},
      {"remove_node_name", Scope::host, "calico_remove_node_name kube_override_hostname"},
      {"remove_node_force", Scope::run, "calico_remove_node_force", "false"},
      {"remove_node_timeout", Scope::run, "calico_remove_node_timeout", "300"},
      {"move_from", Scope::run, "calico_pool_migration_from"},
      {"move_name", Scope::run, "calico_pool_migration_name"},
      {"move_cidr", Scope::run, "calico_pool_migration_cidr"},
      {"move_block_size", Scope::run, "calico_pool_migration_block_size"},
      {"move_temporary_name", Scope::run, "calico_pool_migration_temporary_name"},
      {"move_temporary_cidr", Scope::run, "calico_pool_migration_temporary_cidr"},
      {"move_outside_pod_range", Scope::run, "calico_pool_migration_outside_pod_range", "false"},
      {"move_timeout", Scope::run, "calico_pool_migration_timeout", "300"},

      // The host firewall.
      {"firewall_state", Scope::host, "calico_host_firewall_state", R"("present")"},
      {"firewall_allow", cluster_wide, "calico_host_firewall_allow"},
      {"firewall_networks", cluster_wide, "calico_host_firewall_networks"},
      {"firewall_ssh_sources", cluster_wide, "calico_host_firewall_ssh_sources", R"(["any"])"},
      {"firewall_api_sources", cluster_wide, "calico_host_firewall_api_sources", R"(["any"])"},
      {"firewall_api_port", cluster_wide, "calico_host_firewall_api_port kube_apiserver_port", "6443"},
      {"firewall_health_sources", cluster_wide, "calico_host_firewall_health_sources", R"(["any"])"},
      {"proxy_health_address", cluster_wide, "kube_proxy_healthz_bind_address"},
      {"node_ports", cluster_wide, "kube_apiserver_node_port_range", R"("30000-32767")"},
      {"api_balancer", cluster_wide, "loadbalancer_apiserver"},
      {"api_virtual_address", cluster_wide, "kube_vip_address"},
      {"node_local_dns", cluster_wide, "nodelocaldns_ip", R"("169.254.25.10")"},
      {"firewall_ssh_port", Scope::host, "calico_host_firewall_ssh_port ansible_ssh_port ansible_port", "22"},
      {"firewall_interface", Scope::host, "calico_host_firewall_interface", R"("*")"},
      {"firewall_keep_open", Scope::run, "calico_host_firewall_keep_open"},
      {"firewall_ssh", Scope::run, "calico_host_firewall_this_run"},
      {"firewall_timeout", Scope::run, "calico_host_firewall_timeout"},

      // The guard.
      {"on_harm", Scope::run, "calico_on_harm", R"("auto")"},

      // Where Kubespray leaves the credentials.
      {"control_plane_host", Scope::run, "calico_common_control_plane_host"},
      {"datastore", Scope::machine, "calico_datastore", R"("kdd")"},
      {"cni_config_dir", Scope::machine, "calico_common_cni_config_dir", R"("/etc/cni/net.d")"},
      {"kube_config_dir", Scope::machine, "kube_config_dir", R"("/etc/kubernetes")"},
      {"kube_cert_dir", Scope::machine, "kube_cert_dir"},
      {"calico_cert_dir", Scope::machine, "calico_cert_dir", R"("/etc/calico/certs")"},
      {"etcd_deployment_type", Scope::machine, "etcd_deployment_type"},
      {"etcd_config_dir", Scope::machine, "etcd_config_dir", R"("/etc/ssl/etcd")"},
      {"etcd_cert_dir", Scope::machine, "etcd_cert_dir"},
      {"etcd_ca_file", Scope::machine, "kube_etcd_cacert_file", R"("ca.pem")"},
      {"etcd_cert_file", Scope::machine, "kube_etcd_cert_file"},
      {"etcd_key_file", Scope::machine, "kube_etcd_key_file"},
      {"etcd_endpoints", Scope::machine, "etcd_access_addresses"},
      {"etcd_ipv4_address", Scope::address, "etcd_access_address access_ip ip main_access_ip"},
      {"etcd_ipv6_address", Scope::address, "etcd_access_address access_ip6 ip6 main_access_ip"},
      {"login_address", Scope::address, "ansible_host"},
      // No facts here: they are what may be stale.
      {"stated_addresses", Scope::address, "etcd_access_address access_ip ip access_ip6 ip6 ansible_host"},
  };
  return settings;
}

namespace {

std::set<std::string> variables_of(std::initializer_list<Scope> scopes) {
  std::set<std::string> names;
  for (const Setting& setting : all_settings()) {
    if (std::ranges::count(scopes, setting.scope) > 0) {
      for (const std::string& name : split(fmt::format("{} {}", setting.checked_as, setting.variables), ' ')) {
        names.insert(name);
      }
    }
  }
  return names;
}

}  // namespace

const Setting& setting_named(std::string_view key) {
  const auto found = std::ranges::find(all_settings(), key, &Setting::key);
  if (found == all_settings().end()) {
    throw Error(ErrorKind::internal,
                fmt::format("there is no setting {}. Please report this as a bug in Tortie.", key));
  }
  return *found;
}

Strings variables_read() {
  std::set<std::string> names =
      variables_of({Scope::cluster, Scope::run, Scope::machine, Scope::host, Scope::batch, Scope::address});
  names.insert("calico_connection");
  return {names.begin(), names.end()};
}

Strings variables_to_suggest() {
  std::set<std::string> unfit = variables_of({Scope::address});
  for (const Setting& setting : all_settings()) {
    if (setting.key.starts_with("retired_")) {
      unfit.emplace(setting.variables);
    }
  }
  Strings names = variables_read();
  std::erase_if(names, [&](const std::string& name) { return unfit.contains(name); });
  return names;
}

Json describe_variables() {
  // As Kubespray makes them at run time, in this order.
  const Json made = Json::array({
      {{"name", "kube_control_plane"}, {"from", {"kube-master"}}},
      {{"name", "kube_node"}, {"from", {"kube-node"}}},
      {{"name", "calico_rr"}, {"from", {"calico-rr"}}},
      {{"name", "k8s_cluster"}, {"from", {"k8s-cluster", "kube_control_plane", "kube_node", "calico_rr"}}},
  });
  return {{"made_groups", made},
          {"groups",
           {{"control_plane", groups::control_plane},
            {"reflectors", groups::reflectors},
            {"etcd", groups::etcd},
            {"members", groups::members}}},
          {"variables",
           {{"cluster", variables_of({Scope::cluster})},
            {"run", variables_of({Scope::run, Scope::machine})},
            {"host", variables_of({Scope::host})},
            {"batch", variables_of({Scope::batch})},
            {"address", variables_of({Scope::address})}}}};
}

}  // namespace tortie
