#include "calico/values/version.hpp"

#include "calico/values/scalars.hpp"

namespace tortie {

std::optional<Version> parse_version(std::string_view text) {
  const bool marked = text.starts_with('v');
  text.remove_prefix(marked ? 1 : 0);
  const auto parts = split_fields(text.substr(0, text.find('-')), '.');
  Version version{};
  // An abbreviated commit hash may be all digits, but has at least seven of them.
  if (parts.size() > version.size() || (!marked && parts.size() == 1 && parts[0].size() >= 7)) {
    return std::nullopt;
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    const auto number = parse_decimal(parts[i], UINT32_MAX);
    if (!number) {
      return std::nullopt;
    }
    version[i] = static_cast<uint32_t>(*number);
  }
  return version;
}

}  // namespace tortie
