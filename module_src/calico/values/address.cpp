#include "calico/values/address.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "calico/values/scalars.hpp"

namespace tortie {
namespace {

constexpr int address_bits(int family) { return family == 4 ? 32 : 128; }

/// Exactly as written: ::ffff:192.0.2.1 is still IPv6.
std::optional<Address> parse_literal_address(std::string_view text) {
  if (text.size() >= INET6_ADDRSTRLEN || text.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  Address address{.family = text.find(':') == std::string_view::npos ? 4 : 6};
  if (inet_pton(address.family == 4 ? AF_INET : AF_INET6, std::string(text).c_str(), address.bytes.data()) != 1) {
    return std::nullopt;
  }
  return address;
}

/// Go, and so Calico, takes ::ffff:192.0.2.1 for the IPv4 address in it.
Network unmapped(const Network& network) {
  constexpr Network mapped{{6, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}}, 96};
  if (!mapped.contains(network)) {
    return network;
  }
  Network inner{.prefix = network.prefix - mapped.prefix};
  std::copy_n(network.address.bytes.begin() + 12, 4, inner.address.bytes.begin());
  return inner;
}

}  // namespace

std::string Address::text() const {
  if (family == 4) {
    return fmt::format("{}.{}.{}.{}", bytes[0], bytes[1], bytes[2], bytes[3]);
  }
  // Not inet_ntop, which prints ::1:2 as ::0.1.0.2 where Go doesn't.
  std::array<unsigned, 8> groups{};
  size_t gap_start = 0;
  size_t gap_length = 0;
  size_t zeros = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    groups[i] = bytes[2 * i] * 256U + bytes[2 * i + 1];
    zeros = groups[i] == 0 ? zeros + 1 : 0;
    if (zeros > gap_length) {
      gap_length = zeros;
      gap_start = i + 1 - zeros;
    }
  }
  if (gap_length < 2) {
    return fmt::format("{:x}", fmt::join(groups, ":"));
  }
  return fmt::format("{:x}::{:x}", fmt::join(groups.begin(), groups.begin() + gap_start, ":"),
                     fmt::join(groups.begin() + gap_start + gap_length, groups.end(), ":"));
}

Network Network::masked() const {
  Network result = *this;
  int remaining = prefix;
  for (uint8_t& byte : result.address.bytes) {
    byte &= static_cast<uint8_t>(0xff00U >> std::clamp(remaining, 0, 8));
    remaining -= 8;
  }
  return result;
}

bool Network::contains(const Network& other) const {
  return prefix <= other.prefix && Network{other.address, prefix}.masked() == masked();
}

bool Network::overlaps(const Network& other) const { return contains(other) || other.contains(*this); }

std::string Network::text() const { return fmt::format("{}/{}", address.text(), prefix); }

std::optional<Address> parse_address(std::string_view text) {
  const auto address = parse_literal_address(text);
  return address ? std::optional(unmapped({*address, address_bits(address->family)}).address) : std::nullopt;
}

std::optional<Network> parse_network(std::string_view text) {
  const size_t slash = text.find('/');
  const auto address = slash == std::string_view::npos ? std::nullopt : parse_literal_address(text.substr(0, slash));
  if (!address) {
    return std::nullopt;
  }
  const auto prefix = parse_decimal(text.substr(slash + 1), static_cast<uint64_t>(address_bits(address->family)));
  return prefix ? std::optional(unmapped({*address, static_cast<int>(*prefix)})) : std::nullopt;
}

std::optional<Network> parse_network_or_address(std::string_view text) {
  const auto address = parse_address(text);
  return address ? Network{*address, address_bits(address->family)} : parse_network(text);
}

std::optional<PeerAddress> parse_peer_address(std::string_view text) {
  if (const auto address = parse_address(text)) {
    return PeerAddress{*address};
  }
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find(':') != std::string_view::npos) {
    return std::nullopt;
  }
  const auto address = parse_address(host);
  const uint64_t port = parse_decimal(text.substr(colon + 1), 65535).value_or(0);
  return address && port > 0 ? std::optional(PeerAddress{*address, static_cast<uint16_t>(port)}) : std::nullopt;
}

std::optional<uint32_t> parse_as_number(std::string_view text) {
  const size_t dot = text.find('.');
  if (dot == std::string_view::npos) {
    const auto plain = parse_decimal(text, UINT32_MAX);
    return plain ? std::optional(static_cast<uint32_t>(*plain)) : std::nullopt;
  }
  const auto high = parse_decimal(text.substr(0, dot), UINT16_MAX);
  const auto low = parse_decimal(text.substr(dot + 1), UINT16_MAX);
  return high && low ? std::optional(static_cast<uint32_t>(*high << 16U | *low)) : std::nullopt;
}

bool is_mac_address(std::string_view text) {
  // As Go's net.ParseMAC: 6, 8 or 20 bytes, in pairs of digits or, with dots, in fours.
  const size_t width = text.find_first_of(":-.");
  if (width == std::string_view::npos || width != (text[width] == '.' ? 4U : 2U)) {
    return false;
  }
  const auto groups = split_fields(text, text[width]);
  const size_t bytes = groups.size() * width / 2;
  return (bytes == 6 || bytes == 8 || bytes == 20) && std::ranges::all_of(groups, [&](std::string_view group) {
           return group.size() == width &&
                  std::ranges::all_of(group, [](unsigned char c) { return std::isxdigit(c) != 0; });
         });
}

}  // namespace tortie
