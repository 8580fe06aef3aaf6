#include <string>

#include "calico/kinds/rules.hpp"
#include "calico/schema/field.hpp"
#include "calico/values/address.hpp"
#include "calico/values/scalars.hpp"
#include "calico/values/version.hpp"
#include "fuzz.hpp"

namespace {

using namespace tortie;

/// Every rule for text in the tables, regular expressions among them.
void run_rules(std::span<const Field> fields, std::string_view text) {
  for (const Field& field : fields) {
    if (field.rule != nullptr && field.rule != text_rule::selector && field.rule != text_rule::pool_selector) {
      field.rule(text);
    }
    run_rules(field.members, text);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = fuzz::as_text(data, size);
  if (const auto address = parse_address(text)) {
    fuzz::require(parse_address(address->text()) == address, "an address survives printing");
  }
  if (const auto network = parse_network_or_address(text)) {
    fuzz::require(parse_network(network->text()) == network, "a network survives printing");
    fuzz::require(network->masked().contains(*network), "a network holds its own address");
  }
  if (const auto duration = parse_duration(text)) {
    fuzz::require(parse_duration(format_duration(*duration)) == duration, "a duration survives printing");
  }
  if (const auto number = parse_as_number(text)) {
    fuzz::require(parse_as_number(std::to_string(*number)) == number, "an AS number survives printing");
  }
  if (const auto ports = parse_port_range(text)) {
    fuzz::require(ports->first <= ports->last, "a port range runs forwards");
  }
  if (const auto version = parse_version(text)) {
    fuzz::require(parse_version(std::string(text) + "-0.dev") == version, "a version ends at its first hyphen");
  }
  parse_peer_address(text);
  is_mac_address(text);
  text_rule::label_value(text);
  text_rule::annotation_key(text);
  for (const Kind& kind : all_kinds()) {
    run_rules(rules_of(kind).fields, text);
  }
  return 0;
}
