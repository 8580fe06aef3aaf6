#include "datastore/kubernetes/protobuf.hpp"

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>
#include <span>

#include "base/encoding.hpp"
#include "base/limits.hpp"

namespace tortie {
namespace {

enum class Wire { text, texts, text_map, time, message, messages };

struct WireField {
  uint32_t number;
  const char* name;
  Wire wire = Wire::text;
  const WireField* members = nullptr;
  size_t member_count = 0;
};

template <size_t Count>
constexpr WireField nested(uint32_t number, const char* name, Wire wire, const std::array<WireField, Count>& members) {
  return {number, name, wire, members.data(), Count};
}

constexpr std::array<WireField, 6> wire_metadata{{
    {1, "name"},
    {5, "uid"},
    {6, "resourceVersion"},
    {8, "creationTimestamp", Wire::time},
    {11, "labels", Wire::text_map},
    {12, "annotations", Wire::text_map},
}};
constexpr std::array<WireField, 2> wire_node_spec{{{1, "podCIDR"}, {7, "podCIDRs", Wire::texts}}};
constexpr std::array<WireField, 2> wire_address{{{1, "type"}, {2, "address"}}};
constexpr std::array wire_node_status{nested(5, "addresses", Wire::messages, wire_address)};
constexpr std::array wire_node{nested(1, "metadata", Wire::message, wire_metadata),
                               nested(2, "spec", Wire::message, wire_node_spec),
                               nested(3, "status", Wire::message, wire_node_status)};
constexpr std::array<WireField, 1> wire_list_metadata{{{3, "continue"}}};
constexpr std::array wire_node_list{nested(1, "metadata", Wire::message, wire_list_metadata),
                                    nested(2, "items", Wire::messages, wire_node)};
constexpr std::array<WireField, 3> wire_pod_metadata{
    {{1, "name"}, {3, "namespace"}, {12, "annotations", Wire::text_map}}};
constexpr std::array<WireField, 1> wire_pod_spec{{{10, "nodeName"}}};
constexpr std::array<WireField, 1> wire_pod_ip{{{1, "ip"}}};
constexpr std::array wire_pod_status{WireField{1, "phase"}, WireField{5, "hostIP"}, WireField{6, "podIP"},
                                     nested(12, "podIPs", Wire::messages, wire_pod_ip)};
constexpr std::array wire_pod{nested(1, "metadata", Wire::message, wire_pod_metadata),
                              nested(2, "spec", Wire::message, wire_pod_spec),
                              nested(3, "status", Wire::message, wire_pod_status)};
constexpr std::array wire_pod_list{nested(1, "metadata", Wire::message, wire_list_metadata),
                                   nested(2, "items", Wire::messages, wire_pod)};
constexpr std::array<WireField, 1> wire_status_details{{{1, "name"}}};
constexpr std::array wire_status{WireField{3, "message"}, WireField{4, "reason"},
                                 nested(5, "details", Wire::message, wire_status_details)};

/// The bytes of a length-delimited field, empty when it is absent.
std::string_view wire_bytes(std::string_view message, uint32_t number) {
  protozero::data_view found{"", 0};
  for (protozero::pbf_reader reader(message.data(), message.size());
       reader.next(number, protozero::pbf_wire_type::length_delimited);) {
    found = reader.get_view();
  }
  return {found.data(), found.size()};
}

class WireDecoder {
 public:
  explicit WireDecoder(const Origin& origin) : origin_(origin) {}

  Json message(std::string_view bytes, std::span<const WireField> fields) {
    Json object = Json::object();
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const auto field = std::ranges::find(fields, reader.tag(), &WireField::number);
      if (field == fields.end() || reader.wire_type() != protozero::pbf_wire_type::length_delimited) {
        reader.skip();
        continue;
      }
      if (++values_ > limits::values) {
        throw too_many_values(origin_);
      }
      // Kubernetes writes every field, even one that JSON would omit as empty.
      if (const protozero::data_view value = reader.get_view(); !value.empty()) {
        add(*field, {value.data(), value.size()}, object[field->name]);
      }
    }
    return object;
  }

 private:
  void add(const WireField& field, std::string_view bytes, Json& place) {
    switch (field.wire) {
      case Wire::text:
        place = bytes;
        break;
      case Wire::texts:
        place.emplace_back(bytes);
        break;
      case Wire::text_map:
        place[std::string(wire_bytes(bytes, 1))] = wire_bytes(bytes, 2);
        break;
      case Wire::time:
        if (protozero::pbf_reader time(bytes.data(), bytes.size()); time.next(1, protozero::pbf_wire_type::varint)) {
          place = to_timestamp(time.get_int64());
        }
        break;
      case Wire::message:
        place = message(bytes, {field.members, field.member_count});
        break;
      case Wire::messages:
        place.push_back(message(bytes, {field.members, field.member_count}));
        break;
    }
  }

  const Origin& origin_;
  size_t values_ = 0;
};

}  // namespace

Json from_kubernetes_protobuf(std::string_view body, const Origin& origin) {
  constexpr std::string_view magic("k8s\0", 4);
  const auto refusal = [&] {
    return Error(
        origin.error_kind,
        origin.name + " is truncated, or is not Kubernetes' protobuf. Check any proxy in front of the server.");
  };
  if (!body.starts_with(magic)) {
    throw refusal();
  }
  body.remove_prefix(magic.size());
  try {
    const std::string_view kind = wire_bytes(wire_bytes(body, 1), 2);
    const std::string_view content = wire_bytes(body, 2);
    // A body cut just after its type would otherwise read as an empty list.
    if (content.empty() || (kind != "NodeList" && kind != "PodList" && kind != "Status")) {
      throw refusal();
    }
    Json object = kind == "Status"
                      ? WireDecoder(origin).message(content, wire_status)
                      : WireDecoder(origin).message(content, kind == "PodList" ? wire_pod_list : wire_node_list);
    object["kind"] = kind;
    if (kind != "Status") {
      object.emplace("items", Json::array());
    }
    return object;
  } catch (const protozero::exception&) {
    throw refusal();
  }
}

}  // namespace tortie
