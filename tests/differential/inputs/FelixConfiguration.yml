---
- fields: >-
    allowIPIPPacketsFromWorkloads allowVXLANPacketsFromWorkloads bpfDisableUnprivileged bpfEnabled bpfHostConntrackBypass
    bpfKubeProxyEndpointSlicesEnabled bpfKubeProxyIptablesCleanupEnabled bpfPolicyDebugEnabled debugDisableLogDropping
    disableConntrackInvalidCheck endpointReportingEnabled flowLogsCollectorDebugTrace genericXDPEnabled healthEnabled ipipEnabled
    ipv6Support prometheusGoMetricsEnabled prometheusMetricsEnabled prometheusProcessMetricsEnabled prometheusWireGuardMetricsEnabled
    removeExternalRoutes requireMTUFile routeSyncDisabled sidecarAccelerationEnabled usageReportingEnabled useInternalDataplaneDriver
    vxlanEnabled wireguardEnabled wireguardEnabledV6 wireguardHostEncryptionEnabled wireguardThreadingEnabled xdpEnabled
  usual: [false]
- fields: bpfConnectTimeLoadBalancingEnabled
  usual: [true, false]
  odd: [Enabled]

# Integers
- fields: >-
    bpfMapSizeConntrack bpfMapSizeIPSets bpfMapSizeIfState bpfMapSizeNATAffinity bpfMapSizeNATBackend bpfMapSizeNATFrontend
    bpfMapSizePerCpuConntrack bpfMapSizeRoute deviceRouteProtocol healthPort ipipMTU maxIpsetSize metadataPort prometheusMetricsPort
    vxlanMTU vxlanMTUV6 vxlanPort vxlanVNI wireguardMTU wireguardMTUV6
  usual: [0]
  odd: [-1, 4294967296]
- fields: vxlanVNI
  odd: [9007199254740992, 9223372036854775808, 1.5, many]
- {fields: vxlanVNI, differs: The largest integer, odd: [9223372036854775807]}
- fields: bpfExtToServiceConnmark iptablesMarkMask nftablesMarkMask
  usual: [0, 4294901760]
  odd: [-1, 4294967295, 4294967296, "0xffff0000"]
- fields: bpfKubeProxyHealthzPort debugPort wireguardListeningPort wireguardListeningPortV6
  usual: [1, 65535]
  odd: [-1, 0, 65536]
- fields: bpfMaglevMaxEndpointsPerService bpfMaglevMaxServices
  usual: [1, 3000]
  odd: [0, 3001]
- fields: bpfMapSizeConntrackCleanupQueue goGCThreshold goMaxProcs goMemoryLimitMB
  usual: [1]
  odd: [0, -1, -2]
- fields: ipv4ElevatedRoutePriority ipv4NormalRoutePriority ipv6ElevatedRoutePriority ipv6NormalRoutePriority
  usual: [1, 2147483646]
  odd: [0, 2147483647]
- fields: logActionRateLimitBurst
  usual: [0, 9999]
  odd: [-1, 10000]
- fields: wireguardRoutingRulePriority
  usual: [1, 32765]
  odd: [0, 32766]
- fields: bpfExportBufferSizeMB
  odd: [1]
- fields: istioDSCPMark
  usual: [0, 23, "23"]
  odd: [63, 64, 255, 256, -1, AF11, af11, banana, ""]

# Durations
- fields: >-
    bpfKubeProxyMinSyncPeriod dataplaneWatchdogTimeout debugSimulateCalcGraphHangAfter debugSimulateDataplaneApplyDelay
    debugSimulateDataplaneHangAfter endpointReportingDelay flowLogsFlushInterval interfaceRefreshInterval ipsetsRefreshInterval
    iptablesLockProbeInterval iptablesLockTimeout iptablesPostWriteCheckInterval iptablesRefreshInterval
    liveMigrationRouteConvergenceTime netlinkTimeout nftablesRefreshInterval reportingInterval reportingTTL routeRefreshInterval
    usageReportingInitialDelay usageReportingInterval wireguardKeepAlive xdpRefreshInterval
  usual: [90s]
  odd: [1500ms, -1s]
- fields: reportingInterval liveMigrationRouteConvergenceTime
  odd: [0s, 50ms, 1.5m, 100us, 1500us, "30", 30, ""]
- fields: >-
    bpfConntrackTimeouts.creationGracePeriod bpfConntrackTimeouts.genericTimeout bpfConntrackTimeouts.icmpTimeout
    bpfConntrackTimeouts.tcpEstablished bpfConntrackTimeouts.tcpFinsSeen bpfConntrackTimeouts.tcpResetSeen
    bpfConntrackTimeouts.tcpSynSent bpfConntrackTimeouts.udpTimeout
  usual: [90s]
  odd: [soon]
- fields: bpfConntrackTimeouts.udpTimeout
  odd: [Auto, auto, 1.5h30m, 1us, 1ns, s, "10", ""]

# Choices
- {fields: awsSrcDstCheck, usual: [DoNothing, Enable, Disable], odd: ["", enable]}
- {fields: bpfAttachType, usual: [TC, TCX], odd: ["", tc]}
- {fields: bpfConnectTimeLoadBalancing, usual: [TCP, Enabled, Disabled], odd: ["", tcp]}
- {fields: bpfConntrackLogLevel, usual: ["Off", Debug], odd: ["", Info]}
- {fields: bpfConntrackMode, usual: [Auto, Userspace, BPFProgram], odd: ["", auto]}
- {fields: bpfEnforceRPF, usual: [Disabled, Strict, Loose], odd: ["", strict, Other]}
- {fields: bpfExternalServiceMode, usual: [Tunnel, DSR], odd: ["", dsr]}
- {fields: bpfJITHardening, usual: [Auto, Strict], odd: ["", auto]}
- {fields: bpfLogLevel, usual: ["Off", Info, Debug], odd: ["", debug, false]}
- {fields: bpfMapSizeConntrackScaling, usual: [Disabled, DoubleIfFull], odd: ["", disabled, Other]}
- {fields: bpfRedirectToPeer, usual: [Enabled, Disabled, L2Only], odd: ["", enabled]}
- {fields: chainInsertMode, usual: [Insert, Append], odd: ["", append, Other]}
- {fields: defaultEndpointToHostAction, usual: [Drop, Accept, Return], odd: ["", RETURN]}
- {fields: flowLogsPolicyEvaluationMode, usual: [None, Continuous], odd: ["", none]}
- {fields: iptablesBackend, usual: [Legacy, NFT, Auto], odd: [nft]}
- {fields: iptablesBackend, differs: Values that mean nothing, odd: [""]}
- {fields: iptablesFilterDenyAction nftablesFilterDenyAction, usual: [Drop, Reject], odd: ["", DROP]}
- {fields: natOutgoingExclusions, usual: [IPPoolsOnly, IPPoolsAndHostIPs], odd: ["", Other]}
- {fields: nftablesMode, usual: [Disabled, Enabled, Auto], odd: ["", auto]}
- {fields: routeSource, usual: [WorkloadIPs, CalicoIPAM], odd: ["", calicoipam, Other]}
- {fields: serviceLoopPrevention, usual: [Drop, Reject, Disabled], odd: ["", drop]}
- {fields: workloadSourceSpoofing, usual: [Disabled, Any], odd: ["", any]}
- fields: iptablesFilterAllowAction iptablesMangleAllowAction nftablesFilterAllowAction nftablesMangleAllowAction
  usual: [Accept, Return]
  odd: ["", ACCEPT]
- fields: >-
    bpfHostNetworkedNATWithoutCTLB bpfProfiling floatingIPs flowLogsLocalReporter ipForwarding istioAmbientMode programClusterRoutes
    windowsManageFirewallRules
  usual: [Enabled, Disabled]
  odd: ["", enabled]
- fields: logSeverityFile logSeverityScreen logSeveritySys
  usual: [Trace, Debug, Info, Warning, Error, Fatal]
  odd: ["", info, None]
- fields: prometheusMetricsClientAuth
  usual: [RequireAndVerifyClientCert, RequireAnyClientCert, VerifyClientCertIfGiven, NoClientCert]
  odd: ["", Other]

# Text
- fields: >-
    bpfCTLBLogFilter cgroupV2Path dataplaneDriver debugHost debugMemoryProfilePath endpointStatusPathPrefix flowLogsGoldmaneServer
    healthHost interfaceExclude interfacePrefix logFilePath metadataAddr policySyncPathPrefix
    prometheusMetricsCAFile prometheusMetricsCertFile prometheusMetricsKeyFile
  usual: ["any (text"]
  odd: [""]
- {fields: iptablesLockFilePath, usual: [/run/lock]}
- {fields: iptablesLockFilePath, differs: Empty field of another release, odd: [""]}
- fields: metadataAddr
  odd: [17, true, [a]]
- fields: bpfDataIfacePattern bpfDisableGROForIfaces bpfL3IfacePattern logDebugFilenameRegex mtuIfacePattern
  usual: ['^((en|wl).*|eth\d+)$']
  odd: ["", "(eth"]
- fields: mtuIfacePattern
  odd: ["*", "a**", "a*?", "a+*", "a{2}{3}", "a{1000}", "a{1001}", "a{2,1}", "a{,2}", "{", "(a{100}){100}", "a)", "()", "a|", "[", "[]", "[]]",
        "[^]]", "[z-a]", "[a-]", "[[:alpha:]]", "[[:banana:]]", '[\d-z]', '[a-\d]', "(?i)a", "(?i:a)", "(?x)a", "(?-)a", "(?=a)", "(?<!a)",
        "(?P<n>a)", "(?<n>a)", "(?P<>a)", "(?P<n>a)(?P<n>b)", '(a)\1', '\0', '\12', '\8', '\x4', '\x41', '\x{110000}', '\pL', '\p{^Nd}',
        '\p{Banana}', '\Q(\E', '\A\b\z', '\Z', '\h', '\_', '\', "^*", "(?i)*", é+,
        "(a{100}){10}", "(a{100}|b){11}", "(a{100}b){0}c{100}", "((a{10})*b){101}", "(a{100}){0,}", "(a{100}){11,}", "a{100}(b){100}"]
- {fields: mtuIfacePattern, odd: ['\p{Greek}']}
- fields: deviceRouteSourceAddress natOutgoingAddress
  usual: [192.0.2.1]
  odd: ["", "2001:db8::1", 192.0.2.1/32, "::ffff:192.0.2.1"]
- fields: deviceRouteSourceAddressIPv6
  usual: ["2001:DB8::1"]
  odd: ["", 192.0.2.1, "::ffff:192.0.2.1"]
- fields: featureDetectOverride featureGates
  usual: [ChecksumOffloadBroken=true, "A=false,B_1=true,"]
  odd: ["", " ", A, A=, A=maybe, A-B=true, "A=true, B=true", "A=true,,B=true", ",", =true, A=b=c, "A=b,c"]
- fields: iptablesNATOutgoingInterfaceFilter prometheusMetricsHost wireguardInterfaceName wireguardInterfaceNameV6
  usual: [wg-0.a_b]
  odd: ["", "*", "eth:+", a b, <15 x a>, <16 x a>]
- {fields: prometheusMetricsHost, odd: [<64 x a>, <65 x a>, "[::]"]}
- {fields: logActionRateLimit, usual: [1/second, 9999/day], odd: ["", 0/second, 10000/hour, 01/minute, 1/week, "5"]}
- {fields: logPrefix, usual: ["calico-packet %t: a/b_c"], odd: ["", a.b]}
- {fields: openstackRegion, usual: [region-1], odd: ["", Region, a.b, <46 x a>, <47 x a>]}
- {fields: nodeSelector, usual: ["rack == 'a'"], odd: ["", "((", "a == '<1017 x b>'", "a == '<1018 x b>'"]}
- fields: bpfPSNATPorts natPortRange kubeNodePortRanges[]
  usual: [30000, "30000", "30000:32767"]
  odd: [0, "0:1", 65536, "1:65536", "2:1", "5:5", "01:02", 1-2, http, HTTP, <16 x a>, "", {minPort: 1, maxPort: 2}]

# Lists and dicts
- fields: kubeNodePortRanges
  odd: [[], [1, 2, 3, 4, 5, 6, 7], [1, 2, 3, 4, 5, 6, 7, 8]]
- fields: bpfDSROptoutCIDRs bpfExcludeCIDRsFromNAT externalNodesList
  usual: [[192.0.2.0/24, 198.51.100.1]]
  odd: [[], [192.0.2.1/24], ["2001:db8::/32"], [banana], 192.0.2.0/24]
- {fields: bpfDSROptoutCIDRs bpfExcludeCIDRsFromNAT, differs: Values that mean nothing, odd: [[""]]}
- {fields: bpfForceTrackPacketsFromIfaces, usual: [[docker+, "a:b"]], odd: [[], ["*"], [<16 x a>]]}
- {fields: bpfLogFilters, usual: [{all: tcp port 80, eth0: ""}], odd: [{}, {a b: c}, {"*": c}, [a]]}
- {fields: bpfConntrackTimeouts, odd: [{}, {other: 1s}]}
- fields: failsafeInboundHostPorts failsafeOutboundHostPorts
  usual: [[{protocol: tcp, port: 22, net: 192.0.2.0/24}, {protocol: UDP, port: 68}], []]
  odd: [[{}], [{port: 22}], [{protocol: TCP}], [{protocol: banana, port: 1, net: banana}], [{protocol: TCP, port: 65536}], ["tcp:22"]]
- fields: healthTimeoutOverrides
  usual: [[{name: InternalDataplaneMainLoop, timeout: 300s}, {name: Calc Graph_1-a, timeout: "0"}]]
  odd: [[], [{}], [{name: a}], [{name: a.b, timeout: 1s}], [{name: a, timeout: -1s}], [{name: a, timeout: 1500us}]]
- fields: routeTableRange routeTableRanges[]
  usual: [{min: 1, max: 250}]
  odd: [{}, {min: 1}, {min: 0, max: 1}, {min: 2, max: 1}, {min: 1, max: 251}, {min: 1, max: 65535}, {min: 1, max: 65536},
        {min: 4294967295, max: 4294967295}, {min: 4294967295, max: 4294967296}]
- fields: .
  odd:
    - {}
    - {routeTableRanges: []}
    - {routeTableRanges: [], routeTableRange: {min: 1, max: 2}}
    - {routeTableRanges: [{min: 1, max: 40000}, {min: 1, max: 40000}]}
    - {bpfConnectTimeLoadBalancingEnabled: true, bpfConnectTimeLoadBalancing: TCP, bpfHostNetworkedNATWithoutCTLB: Enabled}
    - {bpfConnectTimeLoadBalancingEnabled: false, bpfConnectTimeLoadBalancing: Enabled}
    - {bpfConnectTimeLoadBalancingEnabled: true, bpfConnectTimeLoadBalancing: Other}
    - {IPIPEnabled: true}
    - {ipipEnable: true}
- {fields: ., name: default, odd: &scoped [{bpfEnabled: true}, {nodeSelector: all()}, {nodeSelector: ""}]}
- {fields: ., name: node.node-1, odd: *scoped}
- fields: .
  stored: &stored {spec: {floatingIPs: Enabled, nftablesMode: Enabled, routeTableRange: {min: 1, max: 9}, bpfLogFilters: {a: b}}}
  odd: &updates [{ipipEnabled: true}, {floatingIPs: null}, {routeTableRange: {max: 20}}, {routeTableRanges: []}, {bpfLogFilters: {c: d}}]
- {fields: ., stored: *stored, patch: true, odd: *updates}
