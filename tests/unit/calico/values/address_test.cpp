#include "calico/values/address.hpp"

#include <doctest/doctest.h>

#include <utility>

using namespace tortie;

TEST_CASE("addresses print as Go prints them") {
  for (const auto& [written, printed] : {std::pair{"192.0.2.1", "192.0.2.1"},
                                         {"2001:DB8:0:0:0:0:0:01", "2001:db8::1"},
                                         {"::", "::"},
                                         {"::1:2", "::1:2"},
                                         {"1:0:2:3:4:5:6:7", "1:0:2:3:4:5:6:7"},
                                         {"1:0:0:2:0:0:3:4", "1::2:0:0:3:4"},
                                         {"1:0:0:2:0:0:0:0", "1:0:0:2::"},
                                         {"::ffff:192.0.2.1", "192.0.2.1"}}) {
    CHECK(parse_address(written).value().text() == printed);
  }
}

TEST_CASE("what Go refuses is no address") {
  for (const char* text : {"", "1.2.3", "1.2.3.04", "1.2.3.256", " 1.2.3.4", "1.2.3.4/32", "fe80::1%eth0", "1::2::3"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_address(text));
  }
  CHECK_FALSE(parse_address(std::string_view("1.2.3.4\0x", 9)));
}

TEST_CASE("a network keeps its host bits until it is masked") {
  const Network network = parse_network("10.1.255.3/17").value();
  CHECK(network.text() == "10.1.255.3/17");
  CHECK(network.masked().text() == "10.1.128.0/17");
  CHECK(parse_network("::ffff:10.0.0.0/104").value().text() == "10.0.0.0/8");
  CHECK(parse_network_or_address("2001:db8::1").value().prefix == 128);
  for (const char* text : {"10.0.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/+8", "::/129", "/8"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_network(text));
  }
}

TEST_CASE("networks overlap when one holds the other, and never across families") {
  const auto overlap = [](const char* a, const char* b) { return parse_network(a)->overlaps(*parse_network(b)); };
  CHECK(overlap("10.0.0.0/8", "10.200.0.0/16"));
  CHECK(overlap("10.200.0.0/16", "0.0.0.0/0"));
  CHECK_FALSE(overlap("10.0.0.0/17", "10.0.128.0/17"));
  CHECK_FALSE(overlap("0.0.0.0/0", "::/0"));
}

TEST_CASE("a peer's address may have a port") {
  CHECK(parse_peer_address("192.0.2.1").value().port == 0);
  CHECK(parse_peer_address("192.0.2.1:1790").value().port == 1790);
  CHECK(parse_peer_address("[2001:db8::1]:179").value().address.text() == "2001:db8::1");
  CHECK(parse_peer_address("2001:db8::1:179").value().port == 0);
  for (const char* text : {"192.0.2.1:0", "192.0.2.1:65536", "192.0.2.1:", "[2001:db8::1]", "router:179", "[:1"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_peer_address(text));
  }
}

TEST_CASE("an AS number is decimal or dotted") {
  CHECK(parse_as_number("4294967295") == 4294967295U);
  CHECK(parse_as_number("1.10") == 65546U);
  for (const char* text : {"", "4294967296", "-1", "1.65536", "1.", "1.2.3", "AS1"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_as_number(text));
  }
}

TEST_CASE("a MAC address has one of Go's forms") {
  CHECK(is_mac_address("66:aa:BB:00:11:22"));
  CHECK(is_mac_address("66-aa-bb-00-11-22-33-44"));
  CHECK(is_mac_address("66aa.bb00.1122"));
  for (const char* text : {"", "66:aa:bb:00:11", "66:aa-bb:00:11:22", "66:aa:bb:00:11:2g", "6:aa:bb:00:11:22"}) {
    CAPTURE(text);
    CHECK_FALSE(is_mac_address(text));
  }
}
