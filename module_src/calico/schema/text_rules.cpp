#include "calico/schema/text_rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "calico/values/address.hpp"
#include "calico/values/regexp_syntax.hpp"
#include "calico/values/scalars.hpp"
#include "calico/values/selector.hpp"

namespace tortie::text_rule {
namespace {

constexpr size_t any_length = std::string_view::npos;

std::string unless(bool sound, std::string_view rule) { return std::string(sound ? "" : rule); }

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char c) { return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// From 1 to `longest` letters, digits and `others`.
bool is_word(std::string_view text, std::string_view others, size_t longest = any_length) {
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, [&](char c) {
    return is_alphanumeric(c) || contains(others, {&c, 1});
  });
}

std::string word(std::string_view text, std::string_view others, size_t longest) {
  return is_word(text, others, longest) ? "" : fmt::format("must be 1 to {} letters, digits or '{}'", longest, others);
}

bool is_bounded_word(std::string_view text, std::string_view others, size_t longest) {
  return is_word(text, others, longest) && is_alphanumeric(text.front()) && is_alphanumeric(text.back());
}

bool is_dns_label(std::string_view text) { return is_bounded_word(text, "-", any_length) && text == lower(text); }

enum class PrefixLength { optional, required };

/// `family` is 4, 6, or 0 for either.
std::string address_of_family(std::string_view text, int family, PrefixLength prefix) {
  const auto parsed = prefix == PrefixLength::required ? parse_network(text) : parse_network_or_address(text);
  if (parsed && (family == 0 || parsed->address.family == family)) {
    return "";
  }
  return fmt::format("must be {} {}, such as {}", family == 0 ? "an IP" : fmt::format("an IPv{}", family),
                     prefix == PrefixLength::required ? "network in CIDR form" : "address or CIDR",
                     family == 6 ? "2001:db8::/64" : "192.0.2.0/24");
}

std::string network_of_family(std::string_view text, int family, PrefixLength prefix) {
  if (std::string broken = address_of_family(text, family, prefix); !broken.empty()) {
    return broken;
  }
  const Network parsed = *parse_network_or_address(text);
  return parsed == parsed.masked() ? "" : "must not have host bits set: its network is " + parsed.masked().text();
}

/// NAME=VALUE pairs separated by commas, and perhaps ending in one.
bool is_setting_list(std::string_view text, bool (*is_value)(std::string_view)) {
  text.remove_suffix(text.ends_with(',') ? 1 : 0);
  return std::ranges::all_of(split_fields(text, ','), [&](std::string_view item) {
    const auto sides = split_fields(item, '=');
    return sides.size() == 2 && is_word(sides[0], "_") && is_value(sides[1]);
  });
}

}  // namespace

std::string name(std::string_view text) {
  return unless(std::ranges::all_of(split_fields(text, '.'), is_dns_label),
                "must be lower-case letters, digits, '-' and '.', with a letter or digit at each end and beside each "
                "'.'");
}

std::string object_name(std::string_view text) {
  return text.size() > 253 ? "must be at most 253 characters long" : name(text);
}

std::string short_name(std::string_view text) {
  return unless(text.size() <= 63 && is_dns_label(text),
                "must be at most 63 lower-case letters, digits and '-', with a letter or digit at each end");
}

std::string label_key(std::string_view text) {
  const size_t slash = text.find('/');
  const bool prefixed = slash != std::string_view::npos;
  return unless(is_bounded_word(text.substr(prefixed ? slash + 1 : 0), "-_.", 63) &&
                    (!prefixed || object_name(text.substr(0, slash)).empty()),
                "must be 1 to 63 letters, digits or '-_.' with a letter or digit at each end, after an optional "
                "lower-case DNS name and '/'");
}

std::string label_value(std::string_view text) {
  return unless(text.empty() || is_bounded_word(text, "-_.", 63),
                "must be at most 63 letters, digits or '-_.', with a letter or digit at each end");
}

std::string annotation_key(std::string_view text) {
  return text == "projectcalico.org/metadata" ? "is kept by Calico itself" : label_key(lower(text));
}

std::string ip(std::string_view text) { return unless(parse_address(text).has_value(), "must be an IP address"); }

std::string ipv4(std::string_view text) {
  const auto parsed = parse_address(text);
  return unless(parsed && parsed->family == 4, "must be an IPv4 address");
}

std::string ipv6(std::string_view text) {
  const auto parsed = parse_address(text);
  return unless(parsed && parsed->family == 6, "must be an IPv6 address");
}

std::string peer_ip(std::string_view text) {
  return unless(parse_peer_address(text).has_value(), "must be an IP address, IPv4:PORT or [IPv6]:PORT");
}

std::string address(std::string_view text) { return address_of_family(text, 0, PrefixLength::optional); }
std::string address_v4(std::string_view text) { return address_of_family(text, 4, PrefixLength::optional); }
std::string address_v6(std::string_view text) { return address_of_family(text, 6, PrefixLength::optional); }
std::string address_with_prefix(std::string_view text) { return address_of_family(text, 0, PrefixLength::required); }
std::string network(std::string_view text) { return network_of_family(text, 0, PrefixLength::optional); }
std::string network_v4(std::string_view text) { return network_of_family(text, 4, PrefixLength::optional); }
std::string network_v6(std::string_view text) { return network_of_family(text, 6, PrefixLength::optional); }
std::string cidr(std::string_view text) { return network_of_family(text, 0, PrefixLength::required); }
std::string cidr_v4(std::string_view text) { return network_of_family(text, 4, PrefixLength::required); }
std::string cidr_v6(std::string_view text) { return network_of_family(text, 6, PrefixLength::required); }

std::string selector(std::string_view text) {
  const std::string error = selector_error(text);
  return error.empty() ? "" : "must be a valid selector: " + error;
}

std::string pool_selector(std::string_view text) {
  return contains(text, "global(") ? "must not use global(): a pool takes all()" : selector(text);
}

std::string endpoint_selector(std::string_view text) {
  // Calico looks for the text, and so finds it within a quoted value too.
  return contains(text, "global()") ? "must not use global(), which belongs in a rule's namespaceSelector"
                                    : selector(text);
}

std::string namespace_selector(std::string_view text) {
  std::string broken = selector(text);
  if (broken.empty() && contains(text, "global(")) {
    return unless(trim(text).starts_with("global(") && Selector(text).is_global(),
                  "must be global() alone, or not use it");
  }
  return broken;
}

std::string regexp(std::string_view text) {
  const std::string_view error = regexp_syntax_error(text);
  return error.empty() ? "" : fmt::format("must be a regular expression in Go's syntax: {}", error);
}

std::string community(std::string_view text) {
  const auto parts = split_fields(text, ':');
  const uint64_t largest = parts.size() == 2 ? UINT16_MAX : UINT32_MAX;
  const auto fits = [&](std::string_view part) { return parse_decimal(part, largest).has_value(); };
  return unless((parts.size() == 2 || parts.size() == 3) && std::ranges::all_of(parts, fits),
                "must be a BGP community: two 16-bit numbers (65000:100) or three 32-bit numbers (65000:1:2)");
}

std::string filter_community(std::string_view text) {
  const auto padded = [](std::string_view part) { return part.size() > 1 && part.front() == '0'; };
  return std::ranges::any_of(split_fields(text, ':'), padded) ? "must not have leading zeros" : community(text);
}

std::string interface_name(std::string_view text) { return word(text, "_.-", 15); }
std::string interface_or_any(std::string_view text) { return text == "*" ? "" : interface_name(text); }
std::string interface_glob(std::string_view text) { return word(text, "_.-*", 15); }
std::string iptables_interface(std::string_view text) { return word(text, "_.-:+", 15); }
std::string metrics_host(std::string_view text) { return word(text, "_.-:+", 64); }

std::string ignored_interface(std::string_view text) {
  return text == "*" ? "must not match every interface" : interface_glob(text);
}

std::string felix_duration(std::string_view text) {
  const auto length = parse_duration(text);
  return unless(length && (length->count() == 0 || *length >= std::chrono::milliseconds(1)),
                "must be 0s, or at least 1ms");
}

std::string whole_duration(std::string_view text) {
  // Calico's schema means to allow a fraction, but its pattern has a backslash too many.
  return contains(text, ".") ? "must be whole seconds, or whole milliseconds below 1s" : felix_duration(text);
}

std::string health_timeout(std::string_view text) { return unless(!text.starts_with('-'), "must not be negative"); }

std::string health_component(std::string_view text) {
  return unless(is_word(text, "_- "), "must be letters, digits, spaces, '_' and '-'");
}

std::string conntrack_timeout(std::string_view text) {
  // As loose as Calico's schema: numbers, each followed by at least one unit.
  bool sound = !text.empty();
  for (std::string_view rest = text; sound && !rest.empty();) {
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest.remove_prefix(number.size());
    const size_t unit = rest.starts_with("us") ? 2 : 1;
    sound = std::ranges::count(number, '.') <= 1 && (unit == 2 || rest.substr(0, 1).find_first_of("smh") == 0);
    rest.remove_prefix(sound ? unit : 0);
  }
  return unless(sound || text == "Auto", "must be Auto, or a duration in us, ms, s, m or h");
}

std::string feature_overrides(std::string_view text) {
  const auto is_value = [](std::string_view value) { return value.empty() || value == "true" || value == "false"; };
  return unless(is_setting_list(text, is_value), "must be NAME=true, NAME=false or NAME=, separated by commas");
}

std::string feature_gates(std::string_view text) {
  const auto is_value = [](std::string_view value) { return !value.empty() && !contains(value, "\n"); };
  // To Calico's schema, further commas are part of the value before them.
  std::string list(text);
  list.erase(std::unique(list.begin(), list.end(), [](char a, char b) { return a == ',' && b == ','; }), list.end());
  return unless(is_setting_list(list, is_value), "must be NAME=VALUE, separated by commas");
}

std::string log_prefix(std::string_view text) {
  return unless(is_word(text, "%: /_-"), "must be letters, digits, spaces and '%:/_-'");
}

std::string log_rate(std::string_view text) {
  const auto parts = split_fields(text, '/');
  const std::string_view unit = parts.back();
  return unless(parts.size() == 2 && !text.starts_with('0') && parse_decimal(parts[0], 9999) &&
                    (unit == "second" || unit == "minute" || unit == "hour" || unit == "day"),
                "must be 1 to 9999 followed by /second, /minute, /hour or /day");
}

std::string openstack_region(std::string_view text) {
  return unless(text.size() <= 46 && is_dns_label(text),
                "must be at most 46 lower-case letters, digits and '-', with a letter or digit at each end");
}

std::string port_range(std::string_view text) {
  const auto range = parse_port_range(text);
  return unless(range && range->first > 0, "must be a port from 1 to 65535, or a range such as 30000:32767");
}

std::string port_name(std::string_view text) {
  const bool named = is_dns_label(text) && text.size() <= 15 && !contains(text, "--") &&
                     text.find_first_not_of("0123456789-") != std::string_view::npos;
  return unless(named, "must be at most 15 lower-case letters, digits and single '-' between them, with a letter");
}

std::string port_range_or_name(std::string_view text) { return port_name(text).empty() ? "" : port_range(text); }

std::string rule_port(std::string_view text) {
  return unless(port_range_or_name(text).empty(),
                "must be a port from 1 to 65535, a range such as 30000:32767, or a port's name in lower case");
}

std::string protocol(std::string_view text) {
  const Strings names{"TCP", "UDP", "ICMP", "ICMPv6", "SCTP", "UDPLite"};
  if (std::ranges::count(names, text) > 0 || parse_decimal(text, UINT8_MAX).value_or(0) > 0) {
    return "";
  }
  return fmt::format("must be a number from 1 to 255, or one of {}.{}", join(names, ", "), did_you_mean(text, names));
}

std::string ip_version(std::string_view text) { return unless(text == "4" || text == "6", "must be 4 or 6"); }

std::string http_path(std::string_view text) {
  return unless(text.starts_with('/') && text.find_first_of("? #") == std::string_view::npos,
                "must begin with '/', and hold no '?', '#' or space");
}

std::string crashes_calico(std::string_view /*text*/) {
  return "must not be set: this release's validator crashes on the field, and calicoctl with it";
}

}  // namespace tortie::text_rule
