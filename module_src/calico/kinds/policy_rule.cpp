// After Calico's validateRule and validateEntityRule.

#include "calico/kinds/policy_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "calico/resource.hpp"
#include "calico/values/address.hpp"
#include "calico/values/scalars.hpp"

namespace tortie {
namespace {

constexpr int first_release_refusing_negated_everything = 29;
constexpr int first_release_with_bare_named_ports = 32;

bool is_named_port(const Json& port) { return port.is_string() && !parse_port_range(text_at(port, {})); }

void relate_ports(const Relations& rule, const Relations& side) {
  for (const char* field : {"ports", "notPorts"}) {
    const Json& ports = side.value(field);
    const bool need_none = !rule.has("protocol") && !rule.is_before(first_release_with_bare_named_ports) &&
                           std::ranges::all_of(ports, is_named_port);
    // A protocol that is none has been reported.
    const bool is_unknown =
        rule.value("protocol").is_string() && !text_rule::protocol(text_at(rule.object, {"protocol"})).empty();
    if (!need_none && !is_unknown && !has_ports(rule.value("protocol"))) {
      side.refuse(field, fmt::format("needs {} to be TCP, UDP or SCTP", member_path(rule.path, "protocol")));
    }
  }
}

void relate_icmp(const Relations& rule) {
  if (rule.value("protocol") != "ICMP" && rule.value("protocol") != "ICMPv6") {
    rule.refuse("icmp", fmt::format("needs {} to be ICMP or ICMPv6", member_path(rule.path, "protocol")), "protocol");
  }
  for (const char* field : {"icmp", "notICMP"}) {
    rule.member(field).needs("code", "type");
  }
  for (const char* field : {"protocol", "notProtocol"}) {
    const Json& protocol = rule.value(field);
    // v3.33's CRD knows the numbers too.
    const bool v4 = protocol == "ICMP" || (protocol == 1 && rule.is_since(33));
    const bool v6 = protocol == "ICMPv6" || (protocol == 58 && rule.is_since(33));
    if ((v4 || v6) && rule.value("ipVersion") != (v4 ? 4 : 6)) {
      rule.refuse("ipVersion", fmt::format("must be {} where {} is {}", v4 ? 4 : 6, field, v4 ? "ICMP" : "ICMPv6"),
                  field);
    }
  }
}

/// `family` is that of the rule so far, or 0.
void relate_nets(const Relations& side, std::string_view field, int& family) {
  for (const Relations& item : side.items(field)) {
    const auto network = parse_network(text_at(item.object, {}));
    if (!network) {
      continue;
    }
    if (family != 0 && family != network->address.family) {
      side.problems.bad_value(ProblemCode::conflicting_fields, item.path, item.object,
                              fmt::format("must be IPv{}, as the rule's ipVersion or first network is. Give each IP "
                                          "family a rule of its own",
                                          family));
    }
    family = family == 0 ? network->address.family : family;
    if (field == "notNets" && network->prefix == 0 && side.is_since(first_release_refusing_negated_everything)) {
      side.problems.bad_value(ProblemCode::bad_value, item.path, item.object,
                              "rules out every address, so that the rule could match nothing");
    }
  }
}

void relate_http(const Relations& rule) {
  if (rule.has("protocol") && rule.value("protocol") != "TCP") {
    rule.refuse("http", "may be set only where the protocol is TCP, by that name", "protocol");
  }
  if (rule.value("action") != "Allow") {
    rule.refuse("http", "may be set only where the action is Allow", "action");
  }
  const Relations http = rule.member("http");
  http.no_repeats("methods");
  for (const Relations& path : http.items("paths")) {
    if (path.object.is_object() && path.has("exact") == path.has("prefix")) {
      rule.problems.bad_value(ProblemCode::conflicting_fields, path.path, path.object,
                              "must hold exactly one of exact and prefix");
    }
  }
}

void relate_policy_rule(const Relations& rule) {
  int family = rule.value("ipVersion") == 4 ? 4 : 0;
  family = rule.value("ipVersion") == 6 ? 6 : family;
  for (const char* name : {"source", "destination"}) {
    const Relations side = rule.member(name);
    relate_ports(rule, side);
    relate_nets(side, "nets", family);
    relate_nets(side, "notNets", family);
    for (const char* field : {"namespaceSelector", "selector", "notSelector", "serviceAccounts", "nets", "notNets"}) {
      side.excludes(field, "services");
    }
  }
  for (const char* field : {"ports", "notPorts"}) {
    rule.member("destination").excludes(field, "services");
  }
  relate_icmp(rule);
  relate_http(rule);
  if (annotation_bytes(rule.object) > most_annotation_bytes) {
    rule.problems.add(ProblemCode::too_large, rule.path + ".metadata.annotations",
                      fmt::format("must hold at most {} bytes", most_annotation_bytes));
  }
}

}  // namespace

bool has_ports(const Json& protocol) {
  return protocol == "TCP" || protocol == "UDP" || protocol == "SCTP" || protocol == 6 || protocol == 17 ||
         protocol == 132;
}

void relate_policy_rules(const Relations& spec) {
  for (const Relations& rule : spec.items("ingress")) {
    relate_policy_rule(rule);
    rule.member("destination").refuse("services", "must not be the destination of an ingress rule");
  }
  for (const Relations& rule : spec.items("egress")) {
    relate_policy_rule(rule);
    rule.member("source").refuse("services", "must not be the source of an egress rule");
    rule.refuse("http", "must not be set in an egress rule");
  }
}

}  // namespace tortie
