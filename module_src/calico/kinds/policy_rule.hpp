#pragma once

// One rule of a Calico policy's `ingress` or `egress`.

#include <array>

#include "calico/schema/field.hpp"
#include "calico/schema/relations.hpp"

namespace tortie {
namespace row {

inline constexpr std::array service_match{
    text("name", text_rule::name).required().until(32),
    text("name", text_rule::name).required().longest(253).since(33),
    text("namespace", text_rule::name).until(32),
    text("namespace", text_rule::name).longest(253).since(33),
};

inline constexpr std::array service_account_match{text("names").set(), text("selector", text_rule::selector)};

inline constexpr std::array entity_rule{
    address("nets", text_rule::cidr).set().until(32),
    address("nets", text_rule::cidr).set().items(0, 256).since(33),
    address("notNets", text_rule::cidr).list().until(32),
    address("notNets", text_rule::cidr).set().items(0, 256).since(33),
    text("selector", text_rule::endpoint_selector).until(32),
    text("selector", text_rule::endpoint_selector).longest(1024).since(33),
    text("notSelector", text_rule::selector).until(32),
    text("notSelector", text_rule::selector).longest(1024).since(33),
    text("namespaceSelector", text_rule::namespace_selector).until(32),
    text("namespaceSelector", text_rule::namespace_selector).longest(1024).since(33),
    ports("ports", text_rule::rule_port).list().until(32),
    ports("ports", text_rule::rule_port).list().items(0, 50).since(33),
    ports("notPorts", text_rule::rule_port).list().until(32),
    ports("notPorts", text_rule::rule_port).list().items(0, 50).since(33),
    object("services", service_match),
    object("serviceAccounts", service_account_match),
};

inline constexpr std::array icmp_match{integer("type").between(0, 254), integer("code").between(0, 255)};

inline constexpr std::array http_path{
    text("exact", text_rule::http_path).until(31),
    text("exact", text_rule::http_path).longest(1024).since(32),
    text("prefix", text_rule::http_path).until(31),
    text("prefix", text_rule::http_path).longest(1024).since(32),
};

inline constexpr std::array http_match{
    text("methods").list().until(31),
    text("methods").list().items(0, 20).since(32),
    object("paths", http_path).list().until(31),
    object("paths", http_path).list().items(0, 20).since(32),
};

inline constexpr std::array rule_metadata{text_map("annotations", text_rule::annotation_key).omit_zero()};

inline constexpr std::array policy_rule{
    choice("action", "Allow Deny Log Pass").required(),
    of_type("ipVersion", FieldType::integer, text_rule::ip_version),
    protocol("protocol"),
    protocol("notProtocol"),
    object("icmp", icmp_match),
    object("notICMP", icmp_match),
    object("source", entity_rule),
    object("destination", entity_rule),
    object("http", http_match),
    object("metadata", rule_metadata),
};

}  // namespace row

/// Whether a normalised protocol is TCP, UDP or SCTP.
bool has_ports(const Json& protocol);

/// The checks within each rule of a policy's `spec`, and those that follow from a rule's direction.
void relate_policy_rules(const Relations& spec);

}  // namespace tortie
