#include "calico/schema/normalise.hpp"

#include <fmt/format.h>

#include <cmath>

#include "calico/values/address.hpp"
#include "calico/values/scalars.hpp"

namespace tortie {
namespace {

Json zero_value_of(const Field& field) {
  if (field.is_list) {
    return Json::array();
  }
  switch (field.type) {
    case FieldType::boolean:
      return false;
    case FieldType::text:
      return "";
    case FieldType::duration:
      return "0s";
    case FieldType::object:
    case FieldType::text_map:
      return Json::object();
    default:
      return 0;
  }
}

std::string canonical_address(const std::string& text) {
  if (const auto network = parse_network(text)) {
    return network->text();
  }
  const auto peer = parse_peer_address(text);
  if (!peer) {
    return text;
  }
  std::string host = peer->address.text();
  if (peer->port == 0) {
    return host;
  }
  return peer->address.family == 4 ? fmt::format("{}:{}", host, peer->port) : fmt::format("[{}]:{}", host, peer->port);
}

Json normalised_text(const Field& field, const std::string& text, Addresses addresses) {
  switch (field.type) {
    case FieldType::as_number: {
      const auto number = parse_as_number(text);
      return number ? Json(*number) : Json(text);
    }
    case FieldType::duration: {
      const auto length = parse_duration(text);
      return length ? format_duration(*length) : text;
    }
    case FieldType::ports: {
      const auto range = parse_port_range(text);
      if (range && range->first == range->last) {
        return range->first;
      }
      return range ? fmt::format("{}:{}", range->first, range->last) : text;
    }
    case FieldType::dscp:
    case FieldType::protocol: {
      const auto number = parse_decimal(text, UINT8_MAX);
      return number ? Json(*number) : Json(text);
    }
    default:
      return field.is_address && addresses == Addresses::canonical ? canonical_address(text) : text;
  }
}

/// Calico holds it as a double, and prints a whole one without a fraction.
Json normalised_number(double number) {
  constexpr double integers_below = 9e18;
  return std::abs(number) < integers_below && std::trunc(number) == number ? Json(static_cast<int64_t>(number))
                                                                           : Json(number);
}

void normalise_item(const Field& field, Json& value, Addresses addresses) {
  if (value.is_string()) {
    value = normalised_text(field, value.get_ref<const std::string&>(), addresses);
  } else if (field.type == FieldType::number && value.is_number()) {
    value = normalised_number(value.get<double>());
  } else if (field.type == FieldType::object) {
    normalise_members(field.members, value, addresses);
  }
}

}  // namespace

void normalise_members(std::span<const Field> fields, Json& object, Addresses addresses) {
  if (!object.is_object()) {
    return;
  }
  for (const Field& field : fields) {
    const auto member = object.find(field.name);
    if (member != object.end() && !field.is_calico_owned) {
      if (!field.is_list) {
        normalise_item(field, *member, addresses);
      } else if (member->is_array()) {
        for (Json& item : *member) {
          normalise_item(field, item, addresses);
        }
      }
      const bool omitted =
          field.zero == ZeroValue::omitted && !member->is_number_float() && *member == zero_value_of(field);
      if (omitted || member->is_null()) {
        object.erase(member);
      }
    }
    if (field.zero == ZeroValue::implied && !object.contains(field.name)) {
      object[std::string(field.name)] = zero_value_of(field);
    }
  }
}

}  // namespace tortie
