#include "datastore/kubernetes/protobuf.hpp"

#include <doctest/doctest.h>

#include <protozero/pbf_writer.hpp>

namespace tortie {
namespace {

std::string wire_field(uint32_t number, const std::string& bytes) {
  std::string encoded;
  protozero::pbf_writer(encoded).add_bytes(number, bytes);
  return encoded;
}

std::string wire_envelope(const std::string& kind, const std::string& content) {
  return std::string("k8s\0", 4) + wire_field(1, wire_field(2, kind)) + wire_field(2, content);
}

std::string wire_list_of_one_node() {
  const std::string label = wire_field(11, wire_field(1, "gpu") + wire_field(2, ""));
  const std::string metadata = wire_field(1, "n") + wire_field(5, "") + label + wire_field(17, "managed fields");
  const std::string address = wire_field(5, wire_field(1, "InternalIP") + wire_field(2, "192.0.2.1"));
  const std::string node = wire_field(1, metadata) + wire_field(3, address + wire_field(8, "an image"));
  return wire_envelope("NodeList", wire_field(1, wire_field(3, "next")) + wire_field(2, node));
}

Json from_wire(std::string_view body) { return from_kubernetes_protobuf(body, {"The reply", ErrorKind::protocol}); }

}  // namespace

TEST_CASE("a protobuf NodeList keeps only what Calico looks at, and omits what JSON would") {
  CHECK(from_wire(wire_list_of_one_node()) == Json::parse(R"({"kind": "NodeList", "metadata": {"continue": "next"},
      "items": [{"metadata": {"name": "n", "labels": {"gpu": ""}},
                 "status": {"addresses": [{"type": "InternalIP", "address": "192.0.2.1"}]}}]})"));
}

TEST_CASE("a protobuf list that is cut anywhere is refused, and never read as a shorter one") {
  const std::string whole = wire_list_of_one_node();
  for (size_t length = 0; length < whole.size(); ++length) {
    CHECK_THROWS_AS(from_wire(whole.substr(0, length)), Error);
  }
}

TEST_CASE("a protobuf Status keeps the server's words, and any other kind is refused") {
  CHECK(from_wire(wire_envelope("Status", wire_field(3, "nodes is forbidden")))["message"] == "nodes is forbidden");
  CHECK_THROWS_AS(from_wire(wire_envelope("SecretList", wire_field(2, "x"))), Error);
}

}  // namespace tortie
