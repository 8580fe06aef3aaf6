#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tortie {

struct Address {
  /// 4 or 6.
  int family = 4;
  /// In network order. IPv4 uses the first four.
  std::array<uint8_t, 16> bytes{};

  /// The canonical spelling, as Go prints it.
  [[nodiscard]] std::string text() const;
  auto operator<=>(const Address&) const = default;
};

struct Network {
  /// As written: host bits are kept.
  Address address;
  int prefix = 0;

  [[nodiscard]] Network masked() const;
  [[nodiscard]] bool contains(const Network& other) const;
  [[nodiscard]] bool overlaps(const Network& other) const;
  [[nodiscard]] std::string text() const;
  auto operator<=>(const Network&) const = default;
};

/// A BGPPeer's peerIP.
struct PeerAddress {
  Address address;
  /// 0 when none is given.
  uint16_t port = 0;
};

std::optional<Address> parse_address(std::string_view text);
/// ADDRESS/PREFIX.
std::optional<Network> parse_network(std::string_view text);
/// The same, or a bare address as a network of one.
std::optional<Network> parse_network_or_address(std::string_view text);
/// IP, IPv4:PORT or [IPv6]:PORT.
std::optional<PeerAddress> parse_peer_address(std::string_view text);
/// Decimal or dotted (1.10).
std::optional<uint32_t> parse_as_number(std::string_view text);
bool is_mac_address(std::string_view text);

}  // namespace tortie
