#pragma once

#include <string>
#include <string_view>

namespace tortie {

/// Gives the rule that `text` breaks, as the end of a sentence ("must be ..."), or "" if none.
using TextRule = std::string (*)(std::string_view text);

namespace text_rule {

std::string name(std::string_view text);
std::string object_name(std::string_view text);
/// A name without dots, of at most 63 characters.
std::string short_name(std::string_view text);
std::string label_key(std::string_view text);
std::string label_value(std::string_view text);
std::string annotation_key(std::string_view text);

std::string ip(std::string_view text);
std::string ipv4(std::string_view text);
std::string ipv6(std::string_view text);
std::string peer_ip(std::string_view text);

/// An address with or without a prefix length; host bits may be set.
std::string address(std::string_view text);
std::string address_v4(std::string_view text);
std::string address_v6(std::string_view text);
/// The same, with its prefix length written out.
std::string address_with_prefix(std::string_view text);

/// An address or CIDR without host bits.
std::string network(std::string_view text);
std::string network_v4(std::string_view text);
std::string network_v6(std::string_view text);

/// A network whose prefix length is written out.
std::string cidr(std::string_view text);
std::string cidr_v4(std::string_view text);
std::string cidr_v6(std::string_view text);

std::string selector(std::string_view text);
std::string pool_selector(std::string_view text);
/// Any but a rule's namespaceSelector and notSelector, which alone may use global().
std::string endpoint_selector(std::string_view text);
std::string namespace_selector(std::string_view text);
std::string regexp(std::string_view text);

std::string community(std::string_view text);
std::string filter_community(std::string_view text);

std::string interface_name(std::string_view text);
std::string interface_or_any(std::string_view text);
std::string interface_glob(std::string_view text);
std::string ignored_interface(std::string_view text);
std::string iptables_interface(std::string_view text);

/// These see a duration as it is stored, where 1500ms is 1.5s.
std::string felix_duration(std::string_view text);
std::string whole_duration(std::string_view text);
std::string health_timeout(std::string_view text);
std::string health_component(std::string_view text);
std::string conntrack_timeout(std::string_view text);
std::string feature_overrides(std::string_view text);
std::string feature_gates(std::string_view text);
std::string log_prefix(std::string_view text);
std::string log_rate(std::string_view text);
std::string metrics_host(std::string_view text);
std::string openstack_region(std::string_view text);
std::string port_range(std::string_view text);
std::string port_range_or_name(std::string_view text);
std::string port_name(std::string_view text);
std::string rule_port(std::string_view text);
std::string protocol(std::string_view text);
std::string ip_version(std::string_view text);
std::string http_path(std::string_view text);

/// For a number that Calico's validator takes for a list of CIDRs, whatever its value.
std::string crashes_calico(std::string_view text);

}  // namespace text_rule
}  // namespace tortie
