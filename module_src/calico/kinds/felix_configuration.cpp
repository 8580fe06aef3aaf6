#include <array>

#include "calico/kinds/rules.hpp"

namespace tortie {
namespace row {
namespace {

constexpr std::int64_t max_uint32 = 4294967295;

constexpr Field interval(std::string_view name) { return duration(name, text_rule::whole_duration); }
constexpr Field conntrack_timeout(std::string_view name) {
  return text(name, text_rule::conntrack_timeout).keep_zero();
}

constexpr std::array conntrack_timeouts{
    conntrack_timeout("creationGracePeriod"), conntrack_timeout("genericTimeout"), conntrack_timeout("icmpTimeout"),
    conntrack_timeout("tcpEstablished"),      conntrack_timeout("tcpFinsSeen"),    conntrack_timeout("tcpResetSeen"),
    conntrack_timeout("tcpSynSent"),          conntrack_timeout("udpTimeout"),
};

constexpr std::array health_timeout{
    text("name", text_rule::health_component).required(),
    duration("timeout", text_rule::health_timeout).imply_zero(),
};

constexpr std::array failsafe_port{
    text("protocol").required().until(29),
    text("protocol").since(30),
    integer("port").between(0, 65535).imply_zero(),
    text("net"),
};

constexpr std::array low_route_tables{
    integer("min").between(1, 250).required(),
    integer("max").between(1, 250).required(),
};

constexpr std::array route_tables{
    integer("min").between(1, max_uint32).required(),
    integer("max").between(1, max_uint32).required(),
};

// In alphabetical order. v3.33 leaves some choices to the CRD alone, whose patterns ignore letter case.
constexpr std::array felix_configuration{
    boolean("allowIPIPPacketsFromWorkloads"),
    boolean("allowVXLANPacketsFromWorkloads"),
    choice("awsSrcDstCheck", "DoNothing Enable Disable").keep_zero(),
    choice("bpfAttachType", "TC TCX").keep_zero().since(31).until(32),
    choice("bpfAttachType", "TC TCX Netkit").keep_zero().since(33),
    choice("bpfConnectTimeLoadBalancing", "TCP Enabled Disabled").keep_zero(),
    boolean("bpfConnectTimeLoadBalancingEnabled"),
    choice("bpfConntrackLogLevel", "Off Debug").since(30),
    choice("bpfConntrackMode", "Auto Userspace BPFProgram").keep_zero().since(30),
    object("bpfConntrackTimeouts", conntrack_timeouts).since(30),
    text("bpfCTLBLogFilter"),
    text("bpfDataIfacePattern", text_rule::regexp),
    text("bpfDisableGROForIfaces", text_rule::regexp),
    boolean("bpfDisableUnprivileged"),
    address("bpfDSROptoutCIDRs", text_rule::address).list().keep_zero(),
    boolean("bpfEnabled"),
    choice("bpfEnforceRPF", "Disabled Strict Loose").any_case(),
    address("bpfExcludeCIDRsFromNAT", text_rule::address).list().keep_zero(),
    of_type("bpfExportBufferSizeMB", FieldType::integer, text_rule::crashes_calico).since(30).until(32),
    integer("bpfExportBufferSizeMB").since(33),
    choice("bpfExternalServiceMode", "Tunnel DSR").until(32),
    choice("bpfExternalServiceMode", "Tunnel DSR").any_case().since(33),
    integer("bpfExtToServiceConnmark").between(0, max_uint32),
    text("bpfForceTrackPacketsFromIfaces", text_rule::iptables_interface).list().keep_zero(),
    boolean("bpfHostConntrackBypass"),
    choice("bpfHostNetworkedNATWithoutCTLB", enabled_or_disabled).keep_zero(),
    boolean("bpfIPFragmentReassemblyEnabled").since(33),
    interval("bpfIPFragTimeout").since(33),
    choice("bpfJITHardening", "Auto Strict").keep_zero().since(31),
    boolean("bpfKubeProxyEndpointSlicesEnabled").until(31),
    integer("bpfKubeProxyHealthzPort").between(1, 65535).since(30).until(31),
    integer("bpfKubeProxyHealthzPort").between(0, 65535).since(32),
    boolean("bpfKubeProxyIptablesCleanupEnabled"),
    interval("bpfKubeProxyMinSyncPeriod"),
    text("bpfL3IfacePattern", text_rule::regexp),
    text_map("bpfLogFilters", text_rule::interface_name),
    choice("bpfLogLevel", "Off Info Debug").imply_zero().until(32),
    choice("bpfLogLevel", "Off Info Debug").imply_zero().any_case().since(33),
    integer("bpfMaglevMaxEndpointsPerService").between(1, 3000).since(32),
    integer("bpfMaglevMaxServices").between(1, 3000).since(32),
    integer("bpfMapSizeConntrack"),
    integer("bpfMapSizeConntrackCleanupQueue").at_least(1).since(30),
    choice("bpfMapSizeConntrackScaling", "Disabled DoubleIfFull").any_case().since(30),
    integer("bpfMapSizeIfState"),
    integer("bpfMapSizeIPSets"),
    integer("bpfMapSizeNATAffinity"),
    integer("bpfMapSizeNATBackend"),
    integer("bpfMapSizeNATFrontend"),
    integer("bpfMapSizePerCpuConntrack").since(30),
    integer("bpfMapSizeRoute"),
    choice("bpfOverlayHostSourceIP", "TunnelAddress HostAddress").keep_zero().since(33),
    boolean("bpfPolicyDebugEnabled"),
    choice("bpfProfiling", enabled_or_disabled).since(30),
    ports("bpfPSNATPorts", text_rule::port_range_or_name),
    choice("bpfRedirectToPeer", "Enabled Disabled L2Only").since(29).until(31),
    choice("bpfRedirectToPeer", enabled_or_disabled).since(32),
    text("cgroupV2Path").since(30),
    choice("chainInsertMode", "Insert Append").any_case(),
    text("dataplaneDriver"),
    duration("dataplaneWatchdogTimeout"),
    boolean("debugDisableLogDropping"),
    text("debugHost").keep_zero().since(28),
    text("debugMemoryProfilePath"),
    integer("debugPort").between(0, 65535).since(28),
    interval("debugSimulateCalcGraphHangAfter"),
    interval("debugSimulateDataplaneApplyDelay").since(28),
    interval("debugSimulateDataplaneHangAfter"),
    choice("defaultEndpointToHostAction", "Drop Accept Return").until(32),
    choice("defaultEndpointToHostAction", "Drop Accept Return").any_case().since(33),
    integer("deviceRouteProtocol"),
    address("deviceRouteSourceAddress", text_rule::ipv4),
    address("deviceRouteSourceAddressIPv6", text_rule::ipv6),
    boolean("disableConntrackInvalidCheck"),
    interval("endpointReportingDelay"),
    boolean("endpointReportingEnabled"),
    text("endpointStatusPathPrefix").since(28),
    address("externalNodesList", text_rule::address_v4).list().keep_zero(),
    object("failsafeInboundHostPorts", failsafe_port).list().keep_zero(),
    object("failsafeOutboundHostPorts", failsafe_port).list().keep_zero(),
    text("featureDetectOverride", text_rule::feature_overrides),
    text("featureGates", text_rule::feature_gates),
    choice("floatingIPs", enabled_or_disabled).keep_zero(),
    boolean("flowLogsCollectorDebugTrace").since(30),
    interval("flowLogsFlushInterval").since(30),
    text("flowLogsGoldmaneServer").keep_zero().since(30),
    choice("flowLogsLocalReporter", enabled_or_disabled).keep_zero().since(30),
    choice("flowLogsPolicyEvaluationMode", "None Continuous").keep_zero().since(30),
    boolean("genericXDPEnabled"),
    integer("goGCThreshold").at_least(-1).since(29),
    integer("goMaxProcs").at_least(-1).since(29),
    integer("goMemoryLimitMB").at_least(-1).since(29),
    boolean("healthEnabled"),
    text("healthHost").keep_zero(),
    integer("healthPort"),
    object("healthTimeoutOverrides", health_timeout).list(),
    text("interfaceExclude"),
    text("interfacePrefix"),
    interval("interfaceRefreshInterval"),
    choice("ipForwarding", enabled_or_disabled).since(29),
    boolean("ipipEnabled"),
    integer("ipipMTU"),
    interval("ipsetsRefreshInterval"),
    choice("iptablesBackend", "Legacy NFT Auto").keep_zero(),
    choice("iptablesFilterAllowAction", "Accept Return").until(32),
    choice("iptablesFilterAllowAction", "Accept Return").any_case().since(33),
    choice("iptablesFilterDenyAction", "Drop Reject").until(32),
    choice("iptablesFilterDenyAction", "Drop Reject").any_case().since(33),
    text("iptablesLockFilePath").until(31),
    interval("iptablesLockProbeInterval"),
    interval("iptablesLockTimeout").until(31),
    choice("iptablesMangleAllowAction", "Accept Return").until(32),
    choice("iptablesMangleAllowAction", "Accept Return").any_case().since(33),
    integer("iptablesMarkMask").between(0, max_uint32),
    text("iptablesNATOutgoingInterfaceFilter", text_rule::iptables_interface),
    interval("iptablesPostWriteCheckInterval"),
    interval("iptablesRefreshInterval"),
    route_priority("ipv4ElevatedRoutePriority"),
    route_priority("ipv4NormalRoutePriority"),
    route_priority("ipv6ElevatedRoutePriority"),
    route_priority("ipv6NormalRoutePriority"),
    boolean("ipv6Support"),
    choice("istioAmbientMode", enabled_or_disabled).keep_zero().since(32),
    of_type("istioDSCPMark", FieldType::dscp).since(32),
    ports("kubeNodePortRanges", text_rule::port_range).list().items(0, 7).keep_zero(),
    duration("liveMigrationRouteConvergenceTime", text_rule::felix_duration).since(32),
    choice("localSubnetL2Reachability", "Disabled PodsAndLoadBalancers").keep_zero().since(33),
    duration("localSubnetL2ReachabilityRefreshInterval").since(33),
    text("logActionRateLimit", text_rule::log_rate).keep_zero().since(30),
    integer("logActionRateLimitBurst").between(0, 9999).since(30),
    text("logDebugFilenameRegex", text_rule::regexp),
    text("logFilePath"),
    text("logPrefix").until(29),
    text("logPrefix", text_rule::log_prefix).since(30),
    choice("logSeverityFile", log_levels_before_trace).until(29),
    choice("logSeverityFile", log_levels).since(30).until(32),
    choice("logSeverityFile", log_levels).any_case().since(33),
    choice("logSeverityScreen", log_levels_before_trace).until(29),
    choice("logSeverityScreen", log_levels).since(30).until(32),
    choice("logSeverityScreen", log_levels).any_case().since(33),
    choice("logSeveritySys", log_levels_before_trace).until(29),
    choice("logSeveritySys", log_levels).since(30).until(32),
    choice("logSeveritySys", log_levels).any_case().since(33),
    integer("maxIpsetSize"),
    text("metadataAddr"),
    integer("metadataPort"),
    text("mtuIfacePattern", text_rule::regexp),
    address("natOutgoingAddress", text_rule::ipv4),
    choice("natOutgoingExclusions", "IPPoolsOnly IPPoolsAndHostIPs").keep_zero().since(31),
    ports("natPortRange", text_rule::port_range_or_name),
    interval("netlinkTimeout"),
    choice("nftablesFilterAllowAction", "Accept Return").since(29).until(32),
    choice("nftablesFilterAllowAction", "Accept Return").any_case().since(33),
    choice("nftablesFilterDenyAction", "Drop Reject").since(29).until(32),
    choice("nftablesFilterDenyAction", "Drop Reject").any_case().since(33),
    text("nftablesFlowTableDataIfacePattern", text_rule::regexp).since(33),
    choice("nftablesFlowTableOffload", "All Disabled").keep_zero().by_default("Disabled").since(33),
    choice("nftablesMangleAllowAction", "Accept Return").since(29).until(32),
    choice("nftablesMangleAllowAction", "Accept Return").any_case().since(33),
    integer("nftablesMarkMask").between(0, max_uint32).since(29),
    choice("nftablesMode", "Disabled Enabled").keep_zero().since(29).until(29),
    choice("nftablesMode", "Disabled Enabled Auto").keep_zero().since(30).until(31),
    choice("nftablesMode", "Disabled Enabled Auto").keep_zero().by_default("Auto").since(32),
    duration("nftablesRefreshInterval").since(29),
    text("nodeSelector").keep_zero().longest(1024).since(32),
    text("openstackRegion", text_rule::openstack_region),
    text("policySyncPathPrefix"),
    choice("programClusterRoutes", enabled_or_disabled).keep_zero().since(31).until(32),
    choice("programClusterRoutes", cluster_route_modes).keep_zero().since(33),
    boolean("prometheusGoMetricsEnabled"),
    text("prometheusMetricsCAFile").keep_zero().since(32),
    text("prometheusMetricsCertFile").keep_zero().since(32),
    choice("prometheusMetricsClientAuth",
           "RequireAndVerifyClientCert RequireAnyClientCert VerifyClientCertIfGiven NoClientCert")
        .keep_zero()
        .since(32),
    boolean("prometheusMetricsEnabled"),
    text("prometheusMetricsHost", text_rule::metrics_host),
    text("prometheusMetricsKeyFile").keep_zero().since(32),
    integer("prometheusMetricsPort"),
    boolean("prometheusProcessMetricsEnabled"),
    boolean("prometheusWireGuardMetricsEnabled"),
    boolean("removeExternalRoutes"),
    interval("reportingInterval"),
    interval("reportingTTL"),
    boolean("requireMTUFile").since(31),
    interval("routeRefreshInterval"),
    choice("routeSource", "WorkloadIPs CalicoIPAM").any_case(),
    boolean("routeSyncDisabled"),
    object("routeTableRange", low_route_tables),
    object("routeTableRanges", route_tables).list().keep_zero(),
    choice("serviceLoopPrevention", "Drop Reject Disabled"),
    boolean("sidecarAccelerationEnabled"),
    boolean("usageReportingEnabled"),
    interval("usageReportingInitialDelay"),
    interval("usageReportingInterval"),
    boolean("useInternalDataplaneDriver"),
    boolean("vxlanEnabled"),
    integer("vxlanMTU"),
    integer("vxlanMTUV6"),
    integer("vxlanPort"),
    integer("vxlanVNI"),
    choice("windowsManageFirewallRules", enabled_or_disabled).keep_zero(),
    boolean("wireguardEnabled"),
    boolean("wireguardEnabledV6"),
    boolean("wireguardHostEncryptionEnabled"),
    text("wireguardInterfaceName", text_rule::interface_or_any),
    text("wireguardInterfaceNameV6", text_rule::interface_or_any),
    interval("wireguardKeepAlive"),
    integer("wireguardListeningPort").between(1, 65535),
    integer("wireguardListeningPortV6").between(1, 65535),
    integer("wireguardMTU"),
    integer("wireguardMTUV6"),
    integer("wireguardRoutingRulePriority").between(1, 32765),
    boolean("wireguardThreadingEnabled").since(28),
    choice("workloadSourceSpoofing", "Disabled Any"),
    boolean("xdpEnabled"),
    interval("xdpRefreshInterval"),
};

}  // namespace
}  // namespace row

namespace {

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

/// How many route tables a {min, max} range holds, reporting one that runs backwards.
double count_route_tables(const Relations& range) {
  if (!range.value("min").is_number() || !range.value("max").is_number()) {
    return 0;
  }
  const double count = range.value("max").get<double>() - range.value("min").get<double>() + 1;
  if (count < 1) {
    range.refuse("min", "must not be greater than max", "max");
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

constexpr WriteRules felix_configuration_rules{
    .fields = row::felix_configuration,
    .write_defaults = add_felix_defaults,
    .check_fields = relate_felix,
};

}  // namespace

constinit const Kind kinds::felix_configuration{
    .name = "FelixConfiguration",
    .plural = "felixconfigurations",
    .aliases = "felixconfig felixconfigs",
    .rules = &felix_configuration_rules,
};

}  // namespace tortie
