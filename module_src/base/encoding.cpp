#include "base/encoding.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <cwchar>
#include <locale>

namespace tortie {
namespace {

const unsigned char* as_bytes(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

// The standard facet, because iconv needs loadable modules that a static executable lacks.
std::optional<std::string> from_utf16(std::string_view bytes, size_t high) {
  std::u16string units;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(as_bytes(bytes)[at + high] * 256 + as_bytes(bytes)[at + 1 - high]);
  }
  struct Converter : std::codecvt<char16_t, char8_t, std::mbstate_t> {};
  std::u8string text(units.size() * 3, u8'\0');
  std::mbstate_t state{};
  const char16_t* read = nullptr;
  char8_t* written = nullptr;
  const auto status = Converter().out(state, units.data(), units.data() + units.size(), read, text.data(),
                                      text.data() + text.size(), written);
  if (status != std::codecvt_base::ok || bytes.size() % 2 != 0) {
    return std::nullopt;
  }
  return std::string(text.data(), written);
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), as_bytes(bytes), static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string clean(text);
  std::erase_if(clean, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  clean.erase(clean.find_last_not_of('=') + 1);
  if (clean.size() % 4 == 1 || clean.find('=') != std::string::npos) {
    return std::nullopt;
  }
  for (char& c : clean) {
    c = c == '-' ? '+' : (c == '_' ? '/' : c);
  }
  const size_t size = clean.size() * 3 / 4;
  clean.append((4 - clean.size() % 4) % 4, '=');
  std::string bytes(clean.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), as_bytes(clean), static_cast<int>(clean.size())) <
      0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

std::optional<std::string> to_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return from_utf16(bytes.substr(2), bytes.front() == '\xff' ? 1 : 0);
  }
  return std::string(bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

std::string to_timestamp(std::time_t time) {
  std::tm parts{};
  std::array<char, 40> text{};
  if (gmtime_r(&time, &parts) == nullptr) {
    return "an impossible date";
  }
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

}  // namespace tortie
