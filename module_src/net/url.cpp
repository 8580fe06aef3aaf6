#include "net/url.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"

namespace tortie {
namespace {

/// Calico's installer wrote https://[10.0.0.1]:443 for years. Only IPv6 may have brackets.
std::string without_needless_brackets(std::string text) {
  const size_t open = text.find("://[");
  const size_t close = text.find(']');
  if (open != std::string::npos && close != std::string::npos && close > open && text.find(':', open + 4) > close) {
    text.erase(close, 1).erase(open + 3, 1);
  }
  return text;
}

/// An address, parsed by libcurl so that it means the same when libcurl dials it.
class UrlParts {
 public:
  UrlParts(std::string_view given, std::string_view default_scheme, const Origin& origin)
      : given_(trim(given)), origin_(origin) {
    const bool has_scheme = contains(given_, "://");
    if (has_control_characters(given_) || contains(given_, " ") || contains(given_, "\\")) {
      refuse("it contains white space, a control character or a backslash");
    }
    if (!has_scheme && contains(given_, "/")) {
      refuse("it has no scheme");
    }
    if (contains(given_, ":///")) {
      refuse("it has no host");
    }
    const std::string text =
        without_needless_brackets(has_scheme ? std::string(given_) : fmt::format("{}://{}", default_scheme, given_));
    if (curl_url_set(handle_.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK ||
        !has_sound_host() || get(CURLUPART_PORT) == "0" || given_.ends_with(':')) {
      refuse("its host or port is not valid");
    }
  }

  [[nodiscard]] std::string get(CURLUPart which, unsigned flags = 0) const {
    char* part = nullptr;
    curl_url_get(handle_.get(), which, &part, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(part, curl_free);
    return part == nullptr ? "" : part;
  }

  [[nodiscard]] Url url() const {
    Url url{lower(get(CURLUPART_SCHEME)), get(CURLUPART_HOST), get(CURLUPART_PORT), get(CURLUPART_PATH)};
    url.path.erase(url.path.find_last_not_of('/') + 1);
    return url;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    // A password comes before an @, a token after a ?, and a file's next line after a line break.
    const bool showable = given_.find_first_of("@?#\n") == std::string_view::npos;
    throw Error(origin_.error_kind, fmt::format("{}{} is malformed: {}. Write it as https://HOST:PORT.", origin_.name,
                                                showable ? " " + quote(given_) : "", why));
  }

 private:
  [[nodiscard]] bool has_sound_host() const {
    const std::string host = lower(get(CURLUPART_HOST));
    if (host.starts_with('[')) {
      return true;
    }
    // libcurl reads 10.1 and 010.0.0.1 as other addresses than a person would.
    if (host.find_first_not_of("0123456789.") == std::string::npos) {
      in_addr address{};
      return inet_pton(AF_INET, host.c_str(), &address) == 1 && contains(given_, host);
    }
    return host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos &&
           !contains(host, "..");
  }

  std::string_view given_;
  const Origin& origin_;
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

Url parse_url(std::string_view text, const Origin& origin) {
  const UrlParts parts(text, "https", origin);
  Url url = parts.url();
  if (url.scheme != "https" && url.scheme != "http") {
    parts.refuse("its scheme is neither https nor http");
  }
  if (text.find_first_of("@?#") != std::string_view::npos) {
    parts.refuse("it may hold no user, password, query or fragment");
  }
  if (text.find("://") != text.rfind("://")) {
    parts.refuse("it looks like several addresses in one");
  }
  return url;
}

Proxy parse_proxy(std::string_view text, const Origin& origin) {
  const UrlParts parts(text, "http", origin);
  const Url url = parts.url();
  constexpr std::array<std::string_view, 4> schemes{"http", "https", "socks5", "socks5h"};
  if (std::ranges::find(schemes, url.scheme) == schemes.end()) {
    parts.refuse("its scheme is not http, https or socks5");
  }
  std::string whole = parts.get(CURLUPART_URL);
  // For kubectl, socks5 leaves name resolution to the proxy. libcurl calls that socks5h.
  if (url.scheme == "socks5") {
    whole.insert(url.scheme.size(), "h");
  }
  return {whole, url.scheme + "://" + url.authority(), parts.get(CURLUPART_PASSWORD, CURLU_URLDECODE)};
}

std::string url_encode(std::string_view text) {
  if (text.empty()) {
    return "";
  }
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) {
    throw std::bad_alloc();
  }
  return encoded.get();
}

}  // namespace tortie
