#include "modules/table.hpp"

namespace tortie {

Module calico_node_module();
Module calico_resource_module();
Module calico_resource_info_module();
Module calico_validate_module();
Module calico_version_check_module();
Module calico_wait_for_datastore_module();
Module calico_topology_info_module();
Module calico_bgp_info_module();
Module calico_host_info_module();
Module calico_pool_check_module();
Module calico_report_module();
Module calico_config_plan_module();
Module calico_peering_plan_module();
Module calico_migration_plan_module();
Module calico_ipam_info_module();
Module calico_ipam_release_module();
Module calico_policy_info_module();
Module calico_role_remove_node_module();
Module calico_role_pool_migration_module();
Module calico_role_export_module();
Module calico_role_host_firewall_module();
Module calico_role_locate_module();
Module calico_role_preflight_module();
Module calico_role_wait_module();
Module calico_role_config_module();
Module calico_role_peering_module();
Module calico_role_reflector_module();
Module calico_role_survey_module();
Module calico_role_bgp_info_module();
Module calico_role_migration_module();

const std::vector<Module>& all_modules() {
  static const std::vector<Module> modules{
      calico_node_module(),
      calico_resource_module(),
      calico_resource_info_module(),
      calico_validate_module(),
      calico_version_check_module(),
      calico_wait_for_datastore_module(),
      calico_topology_info_module(),
      calico_bgp_info_module(),
      calico_host_info_module(),
      calico_pool_check_module(),
      calico_report_module(),
      calico_config_plan_module(),
      calico_peering_plan_module(),
      calico_migration_plan_module(),
      calico_role_export_module(),
      calico_role_host_firewall_module(),
      calico_role_locate_module(),
      calico_role_preflight_module(),
      calico_role_wait_module(),
      calico_role_config_module(),
      calico_role_peering_module(),
      calico_role_reflector_module(),
      calico_role_survey_module(),
      calico_role_bgp_info_module(),
      calico_role_migration_module(),
      calico_ipam_info_module(),
      calico_ipam_release_module(),
      calico_policy_info_module(),
      calico_role_remove_node_module(),
      calico_role_pool_migration_module(),
  };
  return modules;
}

}  // namespace tortie
